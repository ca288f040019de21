"""Colours on secondary items, as in Knuth's Algorithm C: options share an item in one colour."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from tilesat.model.arrays import Array, starts_of, take_rows, transpose


@dataclass(frozen=True, eq=False)
class Colours:
    """Option ``j`` gives the colours ``given[start[j]:start[j + 1]]``, each to another item.

    A colour's number tells its item too: coloured item ``i`` has those from ``first[i]`` up to
    ``first[i + 1]``. The chosen options must not give one item two colours. An option that names
    such an item without a colour gives it an ``exclusive`` one, which it shares with no other.
    """

    start: Array
    given: Array
    first: Array
    exclusive: Array

    @property
    def n_colours(self) -> int:
        """The number of colours, over all items."""
        return len(self.exclusive)

    @property
    def item(self) -> Array:
        """The item of each colour."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    @property
    def by_colour(self) -> tuple[Array, Array]:
        """The options that give each colour, as ``(start, flat)``."""
        return transpose(self.start, self.given, self.n_colours)

    def of_options(self, options: Array) -> Colours:
        """Return the colours of some options, in that order. A number past the last gives none."""
        n_options = len(self.start) - 1
        with_an_empty_row = np.append(self.start, self.start[-1])
        start, given = take_rows(with_an_empty_row, self.given, np.minimum(options, n_options))
        return replace(self, start=start, given=given)

    def agree(self, options: Array) -> bool:
        """Say whether some options can be chosen together, as far as their colours go."""
        times_given = np.bincount(self.of_options(options).given, minlength=self.n_colours)
        claims = np.where(self.exclusive, times_given, times_given > 0)
        return bool((np.bincount(self.item, claims) <= 1).all())


def colours_of(by_option: list[list[tuple[int, str]]]) -> Colours:
    """Return the colours that some options give, as pairs of an item and a name or ``""``."""
    pairs = sorted({pair for own in by_option for pair in own})
    number_of = {pair: number for number, pair in enumerate(pairs)}
    _, colours_by_item = np.unique([item for item, _ in pairs], return_counts=True)
    return Colours(
        start=starts_of(np.array([len(own) for own in by_option], np.int64)),
        given=np.array([number_of[pair] for own in by_option for pair in own], np.int64),
        first=starts_of(colours_by_item),
        exclusive=np.array([not name for _, name in pairs], bool),
    )
