"""Piece puzzles by bitboards: fill the first free cell, along the board's short side.

In space that leaves too many dead ends, so there it branches on the item with the `fewest` options.
To count, it breaks the symmetry with `pins`.
"""

from contextlib import suppress
from functools import cache, partial

import numpy as np

from tilesat.algorithms.search.bitboards import Tables
from tilesat.algorithms.search.bitsets import Fewest, suits
from tilesat.algorithms.search.shards import are_begun
from tilesat.algorithms.search.tree import Tree
from tilesat.cover.exact_cover import ExactCover, Placements
from tilesat.cover.gaps import StrictCover, strict
from tilesat.cover.orders import along_short_side
from tilesat.cover.pins import pins_of
from tilesat.cover.placing import placements
from tilesat.errors import Declined
from tilesat.model import Instance
from tilesat.solvers import Run
from tilesat.solvers.bases.search import SearchSolver

#: Searches with tables of their own cost some milliseconds each, so there are at most so many.
_MOST_APART = 200


class Bitboard(SearchSolver):
    """The fastest counter of puzzles in which each piece is used once."""

    name = "bitboard"
    summary = "search on bitboards, with symmetry broken; for piece puzzles"

    def cover(self, instance: Instance) -> Placements:
        return along_short_side(placements(instance))

    def tree(self, cover: ExactCover) -> Tree:
        return _search(strict(cover), cover)

    def trees(self, cover: ExactCover, run: Run) -> list[tuple[Tree, int]]:
        if not isinstance(cover, Placements):
            return super().trees(cover, run)
        whole = strict(cover)
        place = np.argsort(whole.origin)[len(whole.origin) - cover.n_options :]

        @cache
        def apart(most: int) -> list[tuple[Tree, int]]:
            pins = pins_of(cover, most)
            return [(_search(whole.after(place[[*p.options]]), cover), p.factor) for p in pins]

        if run.checkpoint or run.scheduler:  # A checkpoint may hold searches with one pin each.
            return apart(0 if are_begun(partial(apart, 0), run) else _MOST_APART)
        pins = pins_of(cover, cover.n_items**2 // 2)
        starts = [place[[*p.options]].tolist() for p in pins]
        with suppress(Declined):
            if all(map((tree := _search(whole, cover)).can_start_from, starts)):
                return [
                    (tree.starting_from(s), p.factor) for s, p in zip(starts, pins, strict=True)
                ]
        return apart(_MOST_APART)


def _search(rest: StrictCover, cover: ExactCover) -> Tree:
    solid = (
        isinstance(cover, Placements)
        and np.count_nonzero(np.array(cover.instance.board.size) > 1) > 2
    )
    return Fewest(rest) if solid and suits(rest) else Tables(rest)


SOLVER = Bitboard
