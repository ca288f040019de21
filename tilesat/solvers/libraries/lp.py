"""The linear relaxation as a solver of its own, so that it can be raced and measured."""

from tilesat.cover.placing import placements
from tilesat.errors import Declined
from tilesat.model import Instance, Solve, Untileable
from tilesat.presolve.linear import by_weights
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class Lp(Solver):
    """It refutes, or declines: a feasible relaxation proves nothing."""

    name = "lp"
    summary = "refutes by whole-number cell weights from the linear relaxation"
    questions = frozenset({"solve"})

    def solve(self, instance: Instance, question: Solve, run: Run) -> Untileable:
        if refutation := by_weights(placements(instance)):
            return refutation
        raise Declined("the linear relaxation is feasible, which settles nothing")


SOLVER = Lp
