"""Count the domino tilings of a flat region by Kasteleyn's determinant."""

import math
from typing import Any

from tilesat import limits
from tilesat.algorithms.kasteleyn import count_matchings
from tilesat.model import HOLE, Count, Instance, Question
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver

#: The flat domino, and the upright one.
_DOMINOES = ((0, 0), (0, 1)), ((0, 0), (1, 0))


class DeterminantSolver(Solver):
    """Counts the domino tilings of a flat region, holes and all, in polynomial time."""

    name = "determinant"
    summary = "Kasteleyn's determinant: counts dominoes on flat regions in polynomial time"
    questions = frozenset({"count"})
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
        weights = []  # For each direction, the number or total weight of the pieces that lie so.
        for domino in _DOMINOES:
            pieces = [piece for piece in instance.pieces if domino in piece.orientations(2)]
            if question.weighted:
                weights.append(sum(piece.weight for piece in pieces))
            else:
                weights.append(len(pieces))
        return count_matchings(instance.board.grid != HOLE, weights, question.mod, run)


SOLVER = DeterminantSolver
