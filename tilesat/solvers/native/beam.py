"""One packing of many pieces, by beam search with restarts. A failure proves nothing.

A packing is promising if its free region has a short perimeter, and if it has used the awkward
pieces: those with a long perimeter and few orientations. Each restart has a wider beam, another
direction, and other noise on how awkward the pieces are thought to be.
"""

import itertools
import math
from functools import cache, partial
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

#: Scores are like logarithms of the number of ways to finish. These are the cost of an edge between
#: a piece and the free cells, and of a gap; and a piece's worth for each edge of its perimeter, and
#: for each factor of e in its orientations.
_EDGE, _GAP, _PERIMETER, _ORIENTATIONS = 0.75, 2.5, 1.25, -0.6
_NOISE = 0.25
_FIRST_WIDTH, _WIDENING = 100, 1.5
#: A cut-off region is measured up to this many times the largest piece, and this area.
_REGION_PIECES, _REGION_AREA = 2, 64


class BeamSolver(Solver):
    """It finds a tiling, or declines."""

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
        if not (cover.required.any() or any(piece.least for piece in cover.pieces)):
            return Tiling()
        if not cover.n_options:
            return Untileable("No piece fits anywhere.")
        orders, random = _orders(cover), np.random.default_rng(run.seed)
        prepared = cache(partial(_prepared, cover, orders, run))
        worth = np.array([*(_worth(piece, instance.board.ndim) for piece in cover.pieces), -_GAP])
        for restart in itertools.count():
            rest, tables = prepared(restart % len(orders))
            most = min(self.settings["max_width"], run.memory / 2 / bytes_per_place(tables))
            width = max(1, int(min(most, _FIRST_WIDTH * _WIDENING**restart)))
            run.progress(f"a beam of {width:,} packings")
            kinds = np.append(cover.kind, len(cover.pieces))[rest.origin]
            shaken = worth + random.normal(0, _NOISE, len(worth))
            options, nodes, whole = beam_pass(tables, shaken[kinds], _EDGE, width)
            run.record(nodes=nodes, peak_width=width)
            if options is not None:
                return cover.tiling(rest.real(options))
            if whole or width >= int(most):
                break
        raise BudgetSpent(
            f"beam found no tiling at a width of {width:,}, and cannot show that there is none: "
            "try a complete solver, such as auto"
        )


def _worth(piece: Piece, ndim: int) -> float:
    cells = set(piece.shape_in(ndim))
    joints = sum((*c[:a], c[a] + 1, *c[a + 1 :]) in cells for c in cells for a in range(ndim))
    perimeter = 2 * (ndim * piece.area - joints)
    return _PERIMETER * perimeter + _ORIENTATIONS * math.log(len(piece.orientations(ndim)))


def _orders(cover: Placements) -> list[Array]:
    """Diagonals end in a corner, which is the easiest to fill. Rows have the shortest frontier."""
    rows = narrowest_reading(cover)
    down, up = along_diagonals(cover.cells)
    return [down, rows, up, down[::-1], rows[::-1], up[::-1]]


def _prepared(
    cover: Placements, orders: list[Array], run: Run, number: int
) -> tuple[StrictCover, BeamTables]:
    with run.encoding():
        rest = strict(ordered := cover.reordered(orders[number]))
        return rest, tables_of(ordered, rest, _makeable(cover), run.memory)


def _makeable(cover: Placements) -> Array:
    """Return which areas a region may have. Gaps, and pieces that reach across, allow any."""
    if not (cover.required.all() and all(piece.connected for piece in cover.pieces)):
        return np.ones(2, bool)
    limit = min(_REGION_PIECES * max(piece.area for piece in cover.pieces), _REGION_AREA)
    made = areas((piece.at_most() for piece in cover.pieces), limit)
    return np.array([made >> area & 1 for area in range(limit + 1)], bool)


SOLVER = BeamSolver
