"""Estimate the size of a search tree by random probes, as Knuth did in 1975.

A probe walks from the root to a leaf, and takes a random branch at each node. The product of the
numbers of branches on its way to a level is, on average, the number of nodes at that level. The
rare deep probes carry much of that average, so a small sample tends to be too low.

Sets of options are Python's integers, so no kernel is loaded for a search that will not be made.
"""

from collections.abc import Callable
from random import Random

from tilesat.cover.gaps import NONE, StrictCover, primary_items
from tilesat.model.arrays import as_lists

#: The probes of one estimate look at about so many items in all, which takes some milliseconds.
_LOOKS = 20_000
_MOST_PROBES = 150
#: With more pairs of an item and an option, even one probe is slow.
_MOST_PAIRS = 30_000_000
#: A probe ends here, where no search could follow.
_ENDLESS = 1e30

#: Given the options that fit and the uncovered items in order, returns the item to branch on.
_Rule = Callable[[int, dict[int, None]], int]


def can_probe(n_items: int, n_options: int) -> bool:
    """Say whether a cover is small enough for a `Prober`."""
    return n_items * n_options <= _MOST_PAIRS


class Prober:
    """Probes the search trees of one cover. Colours and lower bounds above 1 are left out."""

    def __init__(self, cover: StrictCover) -> None:
        self._cover = cover
        self._random = Random(0)
        self._looks = 0
        self._items_of = as_lists(cover.start, cover.items)
        self._multiplicity = cover.multiplicity.tolist()
        self._amount = cover.amount.tolist()
        #: The options that hold each item. Multiplicity ``m`` is the item ``n_items + m``.
        self._holders = [0] * (cover.n_items + len(cover.most))
        for option, items in enumerate(self._items_of):
            for item in items:
                self._holders[item] |= 1 << option
            if self._multiplicity[option] != NONE:
                self._holders[cover.n_items + self._multiplicity[option]] |= 1 << option

    def nodes_by_first_item(self) -> float:
        """Estimate the nodes of the search that fills the first free item."""
        everything = (1 << len(self._items_of)) - 1
        return self._mean(self._first_item, list(range(self._cover.n_items)), everything)

    def nodes_by_fewest_options(self) -> float:
        """Estimate the nodes of the search that branches on an item with the fewest options."""
        is_primary, is_kept = primary_items(self._cover)
        is_primary[self._cover.n_items :] &= self._cover.most == 1
        options = sum(1 << option for option in is_kept.nonzero()[0].tolist())
        return self._mean(self._item_with_fewest, is_primary.nonzero()[0].tolist(), options)

    def _first_item(self, fitting: int, uncovered: dict[int, None]) -> int:
        self._looks += 5  # Choosing an option costs about as much as that.
        return next(iter(uncovered))

    def _item_with_fewest(self, fitting: int, uncovered: dict[int, None]) -> int:
        self._looks += len(uncovered)
        return min(uncovered, key=lambda item: (fitting & self._holders[item]).bit_count())

    def _mean(self, rule: _Rule, items: list[int], options: int) -> float:
        self._looks = 0
        estimates: list[float] = []
        while self._looks < _LOOKS and len(estimates) < _MOST_PROBES:
            estimates.append(self._probe(rule, items, options))
        return sum(estimates) / len(estimates)

    def _probe(self, rule: _Rule, items: list[int], fitting: int) -> float:
        uncovered = dict.fromkeys(items)
        left = self._cover.most.tolist()
        nodes = at_this_level = 1.0
        while uncovered and nodes < _ENDLESS:
            branches = fitting & self._holders[rule(fitting, uncovered)]
            if not branches:
                break
            at_this_level *= branches.bit_count()
            nodes += at_this_level
            option = self._random_member(branches)
            covered = self._items_of[option]
            if (multiplicity := self._multiplicity[option]) != NONE:
                left[multiplicity] -= self._amount[option]
                if left[multiplicity] <= 0:
                    covered = [*covered, self._cover.n_items + multiplicity]
            for item in covered:
                fitting &= ~self._holders[item]
                uncovered.pop(item, None)
        return nodes

    def _random_member(self, options: int) -> int:
        for _ in range(self._random.randrange(options.bit_count())):
            options &= options - 1
        return (options & -options).bit_length() - 1
