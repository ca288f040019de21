"""The domino tilings of a flat region, by Kasteleyn's matrix: its determinant, and its inverse."""

import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from tilesat import limits
from tilesat.algorithms.kasteleyn.matrix import Blocks, Matrix, blocks_of_region
from tilesat.cover.placing import placements
from tilesat.model import (
    HOLE,
    Array,
    Backbone,
    Count,
    FindBackbone,
    FindMarginals,
    Instance,
    Marginals,
    Question,
    Sample,
    Tiling,
    Untileable,
)
from tilesat.runtime import clock
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver

#: The flat domino, and the upright one.
_DOMINOES = ((0, 0), (0, 1)), ((0, 0), (1, 0))
_NO_MATCHING = "The black cells cannot all be matched with white neighbours."


class DeterminantSolver(Solver):
    """Counts and samples the domino tilings of a flat region, holes and all, in polynomial time."""

    name = "determinant"
    summary = "Kasteleyn's matrix: counts and samples dominoes on flat regions in polynomial time"
    questions = frozenset({"count", "sample", "marginals", "backbone"})
    features = frozenset({"weighted"})

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        board = instance.board
        if board.ndim != 2 or board.wrap:
            return "it needs a flat board that is not wrapped"
        if len(board.optional_array):
            return "it takes no optional cells"
        if any(piece.shape_in(2) not in _DOMINOES for piece in instance.pieces):
            return "it takes only dominoes"
        if not all(piece.unlimited for piece in instance.pieces):
            return "it needs dominoes in unlimited supply"
        if math.prod(board.size) > limits.ceiling("cells"):
            return f"the {board.label} board is too large to build"
        return None

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        with clock.importing():
            from tilesat.algorithms.kasteleyn.counting import count_matchings

        weights = []  # For each direction, the number or total weight of the pieces that lie so.
        for kinds in _kinds_by_direction(instance):
            if question.weighted:
                weights.append(sum(instance.pieces[kind].weight for kind in kinds))
            else:
                weights.append(len(kinds))
        return count_matchings(instance.board.grid != HOLE, weights, question.mod, run)

    def marginals(
        self, instance: Instance, question: FindMarginals, run: Run
    ) -> Marginals | Untileable:
        with clock.importing():
            from tilesat.algorithms.kasteleyn.chances import chances_in

        dominoes = _Dominoes(instance)
        if dominoes.parts is None:
            return Untileable(_NO_MATCHING)
        chance = dominoes.table(dominoes.parts.forced, 1.0)
        for block in dominoes.parts.blocks:
            chance[block.upright, block.corner] = chances_in(block, dominoes.n_kinds, run)
        tiles, upright, corner = dominoes.placements()
        return Marginals(tiles, chance[upright, corner] / np.take(dominoes.n_kinds, upright))

    def backbone(
        self, instance: Instance, question: FindBackbone, run: Run
    ) -> Backbone | Untileable:
        dominoes = _Dominoes(instance)
        if dominoes.parts is None:
            return Untileable(_NO_MATCHING)
        forced, blocks = dominoes.parts
        is_forced = dominoes.table(forced, True)
        is_usable = dominoes.table(Matrix.join([forced, *blocks]), True)
        tiles, upright, corner = dominoes.placements()
        in_every = is_forced[upright, corner] & (np.take(dominoes.n_kinds, upright) == 1)
        return Backbone.among(tiles, in_every=in_every, in_any=is_usable[upright, corner])

    def sample(self, instance: Instance, question: Sample, run: Run) -> Iterator[Tiling]:
        with clock.importing():
            from tilesat.algorithms.kasteleyn.chances import random_tiling

        dominoes = _Dominoes(instance)
        if dominoes.parts is None:
            return
        blocks = list(dominoes.parts.blocks)
        source = np.random.default_rng(random.Random(str(question.seed)).getrandbits(64))
        for _ in range(question.n):
            laid = [random_tiling(block, dominoes.n_kinds, source, run) for block in blocks]
            yield dominoes.named(Matrix.join([dominoes.parts.forced, *laid]), source)


def _kinds_by_direction(instance: Instance) -> list[list[int]]:
    """Return the pieces that may lie flat, and those that may stand upright, by their indices."""
    return [
        [kind for kind, piece in enumerate(instance.pieces) if domino in piece.orientations(2)]
        for domino in _DOMINOES
    ]


class _Dominoes:
    """An instance as a matrix. An entry stands for all the pieces that may lie in its direction."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._kinds = _kinds_by_direction(instance)
        self.n_kinds = [len(kinds) for kinds in self._kinds]
        self.parts: Blocks | None = blocks_of_region(instance.board.grid != HOLE, self.n_kinds)

    def table(self, entries: Matrix, value: float) -> Array:
        """Return an array by direction and corner, with a value for some entries and else zero."""
        table = np.zeros((2, self._instance.board.grid.size), type(value))
        table[entries.upright, entries.corner] = value
        return table

    def placements(self) -> tuple[Tiling, Array, Array]:
        """Return all placements, with the direction and the corner of each."""
        tiles = placements(self._instance).all_tiles
        first, second = tiles.cells[0::2], tiles.cells[1::2]
        rows, columns = np.minimum(first, second).T
        upright = (first[:, 0] != second[:, 0]).astype(np.int64)
        return tiles, upright, rows * self._instance.board.size[1] + columns

    def named(self, entries: Matrix, source: np.random.Generator) -> Tiling:
        """Return some entries as tiles, each of a random piece among those that may lie so."""
        entries = entries.only(np.argsort(entries.corner))
        kind = np.zeros(len(entries.corner), np.int64)
        for upright, kinds in enumerate(self._kinds):
            lies_so = entries.upright == upright
            kind[lies_so] = source.choice(kinds, lies_so.sum())
        corners = np.column_stack(np.unravel_index(entries.corner, self._instance.board.size))
        cells = corners[:, None] + np.array(_DOMINOES)[entries.upright]
        names = [piece.name for piece in self._instance.pieces]
        return Tiling.from_arrays(names, kind, 2 * np.arange(len(kind) + 1), cells.reshape(-1, 2))


SOLVER = DeterminantSolver
