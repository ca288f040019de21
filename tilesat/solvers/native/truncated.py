"""Good packings by the profile DP, with each layer cut down to its states of least waste."""

from typing import ClassVar

from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.trace import Trace
from tilesat.algorithms.frontier.profile.truncated import TruncatedSweep
from tilesat.algorithms.frontier.profile.values import Costs
from tilesat.cover.asking import cover_for
from tilesat.cover.orders import along_short_side
from tilesat.cover.placing import placements
from tilesat.cover.sweep_placing import check_can_sweep
from tilesat.errors import BudgetSpent
from tilesat.model import RULES, Instance, Optimize, Tiling, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver

#: The first sweep keeps so many states, and each later one so many times as many.
_FIRST_WIDTH = 200
_GROWTH = 4


class Truncated(Solver):
    """Sweeps ever more widely, each time for a packing that beats the best so far."""

    name = "truncated"
    summary = "the profile DP with only its best states: good packings on boards too wide for it"
    questions = frozenset({"optimize"})
    features = frozenset({"maximal"})
    honours = RULES
    defaults: ClassVar = {
        "max_width": Setting(1_000_000, "give up after a sweep of so many states a layer", least=1)
    }

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = along_short_side(placements(instance))
            asked = cover_for(cover, question)
            check_can_sweep(asked)
            program = Program(asked)
        pieces = instance.pieces
        costs = Costs(program, [*map(question.cost, pieces)], [piece.area for piece in pieces])
        costs.cap = costs.most
        best = None
        most_width = self.settings["max_width"]
        width = min(_FIRST_WIDTH, most_width)
        while True:
            sweep = TruncatedSweep(program, costs, run, width)
            trace = Trace(sweep)
            if trace.result is not None:
                best = cover.tiling(trace.packings([trace.result])[0])
                run.improved(best)
                costs.cap = costs.waste(costs.cost(trace.result) - 1)
            if sweep.is_exact or costs.cap < 0:
                return self.exhausted() if best is None else best
            if width == most_width:
                raise BudgetSpent(f"sweeps of {width:,} states a layer prove no optimum")
            width = min(_GROWTH * width, most_width)


SOLVER = Truncated
