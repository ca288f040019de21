"""Piece puzzles by bitboards: fill the first free cell, along the board's short side.

In space that leaves too many dead ends, so there it branches on the item with the `fewest` options.

To count, symmetry is broken on a piece that is used exactly once. The symmetries that keep that
piece sort its placements into orbits, and all placements of one orbit lie in equally many tilings.
So one placement of each is tried, and its count multiplied by the size of the orbit.
"""

import numpy as np

from tilesat.algorithms.search.bitboards import Tables
from tilesat.algorithms.search.bitsets import Fewest, suits
from tilesat.algorithms.search.tree import Tree
from tilesat.encodings.cover import ExactCover, Placements
from tilesat.encodings.folding import option_images
from tilesat.encodings.orders import along_short_side
from tilesat.encodings.placing import placements
from tilesat.encodings.strict import StrictCover, strict
from tilesat.model import Instance
from tilesat.model.symmetry import symmetries
from tilesat.solvers.search_solver import SearchSolver

#: Each pinned placement has tables of its own, so many of them cost more than they save.
_MOST_PINS = 200


class Bitboard(SearchSolver):
    """The fastest counter of puzzles in which each piece is used once."""

    name = "bitboard"
    summary = "search on bitboards, with symmetry broken; for piece puzzles"

    def cover(self, instance: Instance) -> Placements:
        return along_short_side(placements(instance))

    def tree(self, cover: ExactCover) -> Tree:
        return _search(strict(cover), cover)

    def trees(self, cover: ExactCover) -> list[tuple[Tree, int]]:
        pins = _pins(cover) if isinstance(cover, Placements) else {}
        if not pins:
            return super().trees(cover)
        whole = strict(cover)
        place = np.argsort(whole.origin)[-cover.n_options :]
        return [(_search(whole.after(place[option]), cover), size) for option, size in pins.items()]


def _search(rest: StrictCover, cover: ExactCover) -> Tree:
    solid = (
        isinstance(cover, Placements)
        and np.count_nonzero(np.array(cover.instance.board.size) > 1) > 2
    )
    return Fewest(rest) if solid and suits(rest) else Tables(rest)


def _pins(cover: Placements) -> dict[int, int]:
    """Return one placement from each orbit, with the orbit's size, for the best piece to pin.

    That is the piece with the fewest placements. Of each orbit, the one met first in the sweep is
    taken, as it prunes soonest.
    """
    once = [t.kind for t in cover.multiplicities if t.least == t.most == 1]
    if not once:
        return {}
    kind = min(once, key=lambda kind: int(np.count_nonzero(cover.kind == kind)))
    group = [each for each in symmetries(cover.instance) if each.pieces[kind] == kind]
    own = np.flatnonzero(cover.kind == kind)
    if len(group) == 1 or len(own) > _MOST_PINS * len(group):
        return {}
    earliness = np.add.reduceat(cover.items, cover.start[:-1])
    orbits = {
        frozenset(row)
        for row in np.transpose([option_images(cover, g, own) for g in group]).tolist()
    }
    return dict(
        sorted((min(sorted(orbit), key=earliness.__getitem__), len(orbit)) for orbit in orbits)
    )


SOLVER = Bitboard
