"""Two bars on a region with holes, in a window of heights that widens only where it must.

The narrowest window that holds a tiling is the quickest to search, and a tight region needs more
room in only a few places. So the window is assumed, and each of the solver's cores widens it.
"""

import math
from typing import Any, ClassVar

import numpy as np

from tilesat.algorithms.widening import turns_with_guesses
from tilesat.errors import BudgetSpent
from tilesat.model import Array, Instance, Question, Solve, Tiling, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.heights import NO_MODEL, Formulas, why_not_two_bars
from tilesat.solvers.contract import Solver

#: How far either side of the centre the window reaches at first.
_FIRST_WIDTH = 1.0
#: How far from the centre the heights have variables.
_SEEN_WIDTH = 2.0


class Widening(Solver):
    """Tiles tight regions with two bars. It refutes too, but more slowly than ``height``."""

    name = "widening"
    summary = "two bars with holes: CDCL in a window of heights that its cores widen; tiles well"
    questions = frozenset({"solve"})
    defaults: ClassVar = {
        "max_conflicts": Setting(0, "decline after about so many; 0 is no limit", least=0)
    }
    counts_conflicts = True

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        return why_not_two_bars(instance)

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        formulas = Formulas.of(instance, run)
        if isinstance(formulas, Untileable):
            return formulas
        cnf = formulas.free(_SEEN_WIDTH)
        budget = self.settings["max_conflicts"] or math.inf
        spent = 0
        for turn in turns_with_guesses(cnf, _first_window(formulas), run.seed):
            run.record(**turn.stats, widenings=int(bool(turn.core)))
            if turn.model is not None:
                return formulas.tiling(turn.model)
            spent += turn.stats["conflicts"]
            if spent >= budget and not turn.is_final:
                raise BudgetSpent(f"widening found no answer in {spent:,} conflicts")
        return Untileable(NO_MODEL)


def _first_window(formulas: Formulas) -> Array:
    """Return the literals that keep the heights in the first window, the outermost first."""
    height, value = formulas.heights.around(formulas.middle, _SEEN_WIDTH).thresholds()
    variables = formulas.cover.n_options + 1 + np.arange(len(height))
    # The variable "f >= t" draws a line between t - 1 and t.
    line_above_centre = value - 0.5 - formulas.middle[height]
    on_the_centres_side = np.where(line_above_centre > 0, -variables, variables)
    distance = np.abs(line_above_centre)
    outermost_first = np.argsort(-distance, kind="stable")
    is_outside = distance[outermost_first] > _FIRST_WIDTH
    return np.asarray(on_the_centres_side[outermost_first][is_outside])


SOLVER = Widening
