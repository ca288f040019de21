"""An exact cover in which every item must be covered, as the searches and the sweep want it.

An optional item gets one more option, a *gap*, that holds it alone. Then each solution is found
exactly once by branching on items. If the pieces that must be used leave room for only so many
gaps, that becomes a multiplicity too.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from tilesat.cover.colours import Colours
from tilesat.cover.exact_cover import ExactCover
from tilesat.model.arrays import Array, owners, starts_of, take_rows

#: The ``origin`` of a gap, and the ``multiplicity`` of an option that counts towards none.
NONE = -1


@dataclass(frozen=True, eq=False)
class StrictCover:
    """An exact cover whose items are all required.

    Option ``j`` holds ``items[start[j]:start[j + 1]]``, and is option ``origin[j]`` of the original
    cover. It adds ``amount[j]`` to count number ``m = multiplicity[j]``, which must end up from
    ``least[m]`` to ``most[m]``. Options are sorted by their first item.
    """

    n_items: int
    start: Array
    items: Array
    origin: Array
    multiplicity: Array
    amount: Array
    least: Array
    most: Array
    colours: Colours | None = None

    @property
    def first(self) -> Array:
        """The options whose first item is ``i`` are those in ``range(first[i], first[i + 1])``."""
        return starts_of(np.bincount(self.items[self.start[:-1]], minlength=self.n_items))

    @property
    def affordable(self) -> Array:
        """Whether each option, taken alone, is within its multiplicity."""
        # The index NONE finds the last entry, which every amount is within.
        most = np.append(self.most, self.amount.max(initial=0))
        within: Array = self.amount <= most[self.multiplicity]
        return within

    def select(self, options: Array) -> StrictCover:
        """Return the cover with these options alone, in this order."""
        start, items = take_rows(self.start, self.items, options)
        return replace(
            self,
            start=start,
            items=items,
            origin=self.origin[options],
            multiplicity=self.multiplicity[options],
            amount=self.amount[options],
            colours=self.colours.of_options(options) if self.colours else None,
        )

    def after(self, options: Array) -> StrictCover:
        """Return what is left once some options are chosen. Its items are renumbered from 0."""
        if not len(options):
            return self
        gone = np.zeros(self.n_items, bool)
        _, covered = take_rows(self.start, self.items, options)
        gone[covered] = True
        # Shape (multiplicities, chosen options): whether the option counts towards that one.
        counted = np.arange(len(self.most))[:, None] == self.multiplicity[options]
        spent = counted @ self.amount[options]
        least = np.maximum(self.least - spent, 0)
        most = self.most - spent
        fits = replace(self, most=most).affordable
        fits[owners(self.start)[gone[self.items]]] = False
        rest = self.select(np.flatnonzero(fits))
        items = (np.cumsum(~gone) - 1)[rest.items]
        return replace(rest, n_items=int((~gone).sum()), items=items, least=least, most=most)

    def original_options(self, options: Array) -> Array:
        """Return the original cover's options for some of these, without the gaps."""
        origins: Array = self.origin[options]
        return origins.compress(origins != NONE)


def strict(cover: ExactCover) -> StrictCover:
    """Return the strict form of a cover. The cover's own multiplicities come first, in order."""
    gaps = np.flatnonzero(~cover.required)
    lengths = np.diff(cover.start)
    multiplicity_of = np.full(len(cover.supplies), NONE)
    bounds = []
    items_owed = 0  # A lower bound on the items covered by the pieces that must be used.
    for number, (kind, least, most) in enumerate(cover.multiplicities):
        multiplicity_of[kind] = number
        bounds.append((least, most))
        own = cover.kind == kind
        if own.any():
            items_owed += int((least * lengths[own] // cover.amount[own]).min())
    most_gaps = max(0, cover.n_items - items_owed)
    gap_multiplicity = NONE
    if most_gaps < len(gaps):
        gap_multiplicity = len(bounds)
        bounds.append((0, most_gaps))
    least_each, most_each = np.array(bounds, np.int64).reshape(-1, 2).T.copy()
    unsorted = StrictCover(
        n_items=cover.n_items,
        start=starts_of(np.append(lengths, np.ones_like(gaps))),
        items=np.append(cover.items, gaps),
        origin=np.append(np.arange(cover.n_options), np.full_like(gaps, NONE)),
        multiplicity=np.append(multiplicity_of[cover.kind], np.full_like(gaps, gap_multiplicity)),
        amount=np.append(cover.amount, np.ones_like(gaps)),
        least=least_each,
        most=most_each,
        colours=cover.colours,  # The gaps come last, and so give none.
    )
    first_items = unsorted.items[unsorted.start[:-1]]
    return unsorted.select(np.argsort(first_items, kind="stable"))


def primary_items(cover: StrictCover) -> tuple[Array, Array]:
    """Return which items, and then multiplicities, a search must branch on, and its options.

    An optional cell needs neither that nor its gap, if every real option has a required item.
    """
    is_gap = cover.origin == NONE
    is_required = np.append(np.ones(cover.n_items, bool), cover.least > 0)
    with_gaps = is_required.copy()
    is_required[cover.items[cover.start[:-1][is_gap]]] = False
    has_required = np.bincount(owners(cover.start), is_required[cover.items], len(is_gap)) > 0
    has_required |= np.append(cover.least > 0, False)[cover.multiplicity]
    gaps_are_counted = (cover.multiplicity[is_gap] != NONE).any()
    if (has_required | is_gap).all() and not gaps_are_counted:
        return is_required, ~is_gap
    return with_gaps, np.ones(len(is_gap), bool)
