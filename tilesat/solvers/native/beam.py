"""One packing of many pieces, by beam search with restarts. A failure proves nothing.

A packing is promising if its free region has a short perimeter, and if it has used the awkward
pieces: those with a long perimeter and few orientations. Each restart has a wider beam, another
direction, and other noise on how awkward the pieces are thought to be.
"""

import itertools
import math
from functools import cache
from typing import ClassVar

import numpy as np

from tilesat.algorithms.beam.search import beam_pass, bytes_per_place
from tilesat.algorithms.beam.tables import BeamTables, tables_of
from tilesat.checking.arguments import areas
from tilesat.cover.gaps import StrictCover, strict
from tilesat.cover.orders import along_diagonals, narrowest_reading
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.errors import BudgetSpent
from tilesat.model import Array, Instance, Piece, Solve, Tiling, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver

# A packing's score estimates the logarithm of the number of ways to finish it. It is the *worth*
# of the pieces used, less the costs below.

#: The cost of an edge between a piece and the free cells.
_EDGE = 0.75
#: The cost of a gap: an optional cell that is left uncovered.
_GAP = 2.5
#: A piece's worth for each edge of its perimeter.
_PERIMETER = 1.25
#: A piece's worth for each unit of the natural logarithm of its number of orientations.
_ORIENTATIONS = -0.6
#: The standard deviation of what a restart adds to each piece's worth.
_NOISE = 0.25
#: The packings in the first beam.
_FIRST_WIDTH = 100
#: Each beam is so many times wider than the last.
_WIDENING = 1.5
#: A cut-off region is measured up to this many times the largest piece.
_REGION_PIECES = 2
#: No region is measured beyond this area.
_REGION_AREA = 64


class BeamSolver(Solver):
    """Packs sets of pieces that are too large for a complete search. It may give up."""

    name = "beam"
    summary = "beam search, awkward pieces first: packs large sets of pieces, but may give up"
    questions = frozenset({"solve"})
    defaults: ClassVar = {
        "max_width": Setting(100_000, "give up after a beam of so many packings", least=1)
    }

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
        if any(least > most for _, least, most in cover.multiplicities):
            return Untileable("Some piece cannot be laid as often as it must be.")
        needs_a_piece = cover.required.any() or any(piece.least for piece in cover.pieces)
        if not needs_a_piece:
            return Tiling()
        if not cover.n_options:
            return Untileable("No piece fits anywhere.")
        return self._search_with_restarts(cover, run)

    def _search_with_restarts(self, cover: Placements, run: Run) -> Tiling:
        """Pass ever wider beams over the board until one finds a tiling, or raise `BudgetSpent`."""
        orders = _orders(cover)
        random = np.random.default_rng(run.seed)

        @cache
        def prepared(order: int) -> tuple[StrictCover, BeamTables]:
            with run.encoding():
                ordered = cover.reordered(orders[order])
                strict_cover = strict(ordered)
                return strict_cover, tables_of(ordered, strict_cover, _makeable(cover), run.memory)

        # A gap counts as one more kind of piece, after the others.
        ndim = cover.instance.board.ndim
        worth = np.array([*(_worth(piece, ndim) for piece in cover.pieces), -_GAP])
        gap_kind = len(cover.pieces)
        for restart in itertools.count():
            strict_cover, tables = prepared(restart % len(orders))
            # A beam may take half of the memory.
            widest = min(self.settings["max_width"], run.memory / 2 / bytes_per_place(tables))
            width = max(1, int(min(widest, _FIRST_WIDTH * _WIDENING**restart)))
            run.progress(f"a beam of {width:,} packings")
            # A gap's origin is -1, which picks the appended last entry.
            kinds = np.append(cover.kind, gap_kind)[strict_cover.origin]
            noisy_worth = worth + random.normal(0, _NOISE, len(worth))
            result = beam_pass(tables, noisy_worth[kinds], _EDGE, width)
            run.record(nodes=result.nodes, peak_width=width)
            if result.options is not None:
                return cover.tiling(strict_cover.original_options(result.options))
            if result.exhaustive or width >= int(widest):
                break
        raise BudgetSpent(
            f"beam found no tiling at a width of {width:,}, and cannot show that there is none: "
            "try a complete solver, such as auto"
        )


def _worth(piece: Piece, ndim: int) -> float:
    """Return what a packing gains by using a piece: the more awkward the piece, the more."""
    cells = set(piece.shape_in(ndim))
    joints = 0  # Pairs of adjacent cells. Each hides two of the 2 * ndim sides that a cell has.
    for cell in cells:
        for axis in range(ndim):
            neighbour = (*cell[:axis], cell[axis] + 1, *cell[axis + 1 :])
            if neighbour in cells:
                joints += 1
    perimeter = 2 * (ndim * piece.area - joints)
    return _PERIMETER * perimeter + _ORIENTATIONS * math.log(len(piece.orientations(ndim)))


def _orders(cover: Placements) -> list[Array]:
    """Return the orders of the cells that the restarts take in turn.

    Diagonals end in a corner, which is the easiest to fill. Rows have the shortest frontier.
    """
    rows = narrowest_reading(cover)
    down, up = along_diagonals(cover.cells)
    return [down, rows, up, down[::-1], rows[::-1], up[::-1]]


def _makeable(cover: Placements) -> Array:
    """Return a Boolean for each small area: whether a cut-off region of that area can be filled.

    With gaps, or with disconnected pieces that can reach into a region, no area is ruled out.
    """
    allows_gaps = not cover.required.all()
    if allows_gaps or not all(piece.connected for piece in cover.pieces):
        return np.ones(2, bool)
    limit = min(_REGION_PIECES * max(piece.area for piece in cover.pieces), _REGION_AREA)
    made = areas((piece.at_most() for piece in cover.pieces), limit)
    return np.array([(made >> area) & 1 for area in range(limit + 1)], bool)


SOLVER = BeamSolver
