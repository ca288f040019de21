"""Find a tiling by two bars with a `Walk` among the signed tilings. A failure proves nothing.

The walk starts from the signed tiling that is nearest to the most even fractional one.
"""

from typing import Any, ClassVar

import numpy as np

from tilesat.algorithms.flips import Walk
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.cover.signed import NO_OPTION, flipped, heights_between, option_grids, signed_tiling
from tilesat.errors import BudgetSpent
from tilesat.model import Array, Instance, Question, Solve, Tiling, Untileable, two_bars
from tilesat.presolve.centre import centre
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.heights import why_not_two_bars
from tilesat.solvers.contract import Solver

#: Progress is reported after so many sweeps.
_SWEEPS_PER_REPORT = 100


class Flips(Solver):
    """Tiles wide regions with two bars. It may give up."""

    name = "flips"
    summary = "two bars with holes: local search on the heights; tiles wide regions, or gives up"
    questions = frozenset({"solve"})
    defaults: ClassVar = {
        "sweeps": Setting(
            0, "give up after so many sweeps; 0 is 1,000 plus 1% of the area squared", least=0
        )
    }

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        return why_not_two_bars(instance)

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        bars = two_bars(instance)
        assert bars is not None
        with run.encoding():
            signed = signed_tiling(instance.board.grid > 0, bars)
            if signed is None:
                return Untileable("There is no tiling even if bars may be taken away.")
            cover = placements(instance)
            amounts, refutation = centre(cover, run.memory)
            if refutation:
                return refutation
            options = option_grids(cover)
            fractional = _on_grids(amounts, options)
            heights = heights_between(signed, fractional, bars)
            whole_heights = np.rint(heights).astype(np.int64)
            start = flipped(signed, whole_heights, bars)
            walk = Walk(start, options != NO_OPTION, bars.across, bars.down, run.seed)
        self._remove_faults(walk, cover, run)
        return cover.tiling(options[walk.signed() > 0])

    def _remove_faults(self, walk: Walk, cover: Placements, run: Run) -> None:
        budget = self.settings["sweeps"] or (1_000 + cover.n_items**2 // 100)
        fewest = walk.n_faults
        for sweep in range(1, budget + 1):
            walk.sweep()
            run.record(sweeps=1)
            if not walk.n_faults:
                return
            fewest = min(fewest, walk.n_faults)
            if sweep % _SWEEPS_PER_REPORT == 0:
                run.progress(f"flips: at best {fewest:,} faults")
        raise BudgetSpent(
            f"flips found no tiling in {budget:,} sweeps, and cannot tell whether there is one: "
            "try a complete solver, such as auto"
        )


def _on_grids(amounts: Array, options: Array) -> Array:
    """Return the amount of the bar that starts on each cell, and 0 where none fits."""
    grids = np.zeros(options.shape)
    fits = options != NO_OPTION
    grids[fits] = amounts[options[fits]]
    return grids


SOLVER = Flips
