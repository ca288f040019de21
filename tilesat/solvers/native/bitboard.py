"""Piece puzzles by bitboards: fill the first free cell, along the board's short side.

In three dimensions that leaves too many dead ends, so there `Bitsets` branches on the item with the
fewest options. A count breaks the board's symmetry by pinning pieces: see `tilesat.cover.pins`.
"""

from functools import cache, partial

import numpy as np

from tilesat.algorithms.search.bitboards import Bitboards
from tilesat.algorithms.search.bitsets import Bitsets, suits
from tilesat.algorithms.search.shards import WeightedTree
from tilesat.algorithms.search.tree import Tree
from tilesat.cover.asking import Decodable
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import StrictCover, strict
from tilesat.cover.layout import with_pieces_and_order
from tilesat.cover.named_cover import Problem
from tilesat.cover.orders import along_short_side
from tilesat.cover.pins import pins_of
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.errors import Declined
from tilesat.model import Instance
from tilesat.runtime.executor import Executor
from tilesat.runtime.run import Run
from tilesat.solvers.bases.search import SearchSolver, are_begun

#: Searches with tables of their own cost some milliseconds each, so there are at most so many.
_MOST_SEPARATE_SEARCHES = 200


class Bitboard(SearchSolver):
    """The fastest counter of puzzles in which each piece is used once."""

    name = "bitboard"
    summary = "search on bitboards, with symmetry broken; for piece puzzles"

    def place(self, instance: Instance) -> Placements:
        return along_short_side(placements(instance))

    def cover_of(self, problem: Problem, run: Run) -> Decodable:
        if isinstance(problem, Instance):
            return super().cover_of(problem, run)
        # A stored count's parts are named after the order of the items, so that must not vary with
        # the rounding of another machine.
        if run.executor.checkpoint:
            return problem
        with run.encoding():
            return with_pieces_and_order(problem)

    def tree(self, cover: ExactCover) -> Tree:
        return _search(strict(cover), cover)

    def trees(self, cover: ExactCover, executor: Executor) -> list[WeightedTree]:
        if not isinstance(cover, Placements):  # Only a board has symmetries to break.
            return super().trees(cover, executor)
        pinned = _PinnedSearches(cover)
        if not executor.parts_travel:
            return pinned.sharing_tables() or pinned.with_own_tables(_MOST_SEPARATE_SEARCHES)
        one_pin_each = cache(partial(pinned.with_own_tables, most=0))
        if are_begun(one_pin_each, executor):  # Go on with a stored count that was split this way.
            return one_pin_each()
        return pinned.with_own_tables(_MOST_SEPARATE_SEARCHES)


class _PinnedSearches:
    """One search for each set of pins, made in either of two ways."""

    def __init__(self, cover: Placements) -> None:
        self.cover = cover
        self.whole = strict(cover)
        # The gaps have the origin -1, so they sort first and can be sliced off.
        gaps = len(self.whole.origin) - cover.n_options
        #: Each placement's number among the options of the strict cover.
        self.strict_option = np.argsort(self.whole.origin)[gaps:]

    def with_own_tables(self, most: int) -> list[WeightedTree]:
        """Return searches of what is left once the pins are laid. `pins_of` explains ``most``."""
        trees = []
        for pins in pins_of(self.cover, most):
            rest = self.whole.after(self.strict_option[list(pins.options)])
            trees.append(WeightedTree(_search(rest, self.cover), pins.factor))
        return trees

    def sharing_tables(self) -> list[WeightedTree] | None:
        """Return searches that start from the pins in one set of tables, if that can be done."""
        # These searches build no tables, so there may be more of them than of separate searches.
        # The formula is a rule of thumb, which affects the speed and never the count.
        most_searches = self.cover.n_items**2 // 2
        pin_sets = pins_of(self.cover, most_searches)
        starts = [self.strict_option[list(pins.options)].tolist() for pins in pin_sets]
        try:
            tree = _search(self.whole, self.cover)
        except Declined:
            return None
        if not all(map(tree.can_start_from, starts)):
            return None
        pairs = zip(starts, pin_sets, strict=True)
        return [WeightedTree(tree.starting_from(start), pins.factor) for start, pins in pairs]


def _search(rest: StrictCover, cover: ExactCover) -> Tree:
    """Return the search that suits ``rest``, which is all or part of ``cover``."""
    sides = cover.instance.board.size if isinstance(cover, Placements) else ()
    is_solid = sum(side > 1 for side in sides) > 2
    return Bitsets(rest) if is_solid and suits(rest) else Bitboards(rest)


SOLVER = Bitboard
