"""Presolve's colouring arguments as a solver of their own, so that they can be measured."""

from tilesat.cover.placing import placements
from tilesat.errors import Declined
from tilesat.model import Instance, Solve, Untileable
from tilesat.presolve.colouring import by_colouring
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class Colouring(Solver):
    """Shows by a colouring that there is no tiling, or declines. It never finds a tiling."""

    name = "colouring"
    summary = "refutes by colouring the diagonals"
    questions = frozenset({"solve"})

    def solve(self, instance: Instance, question: Solve, run: Run) -> Untileable:
        if refutation := by_colouring(placements(instance)):
            return refutation
        raise Declined("no colouring of the diagonals rules a tiling out")


SOLVER = Colouring
