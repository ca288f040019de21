"""A short probe by CaDiCaL, on the plain CNF."""

from typing import ClassVar

from pysat.solvers import Cadical195

from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.named_cover import Problem
from tilesat.cover.placing import cover_of
from tilesat.encodings.recipe import Recipe
from tilesat.experiments.instance_features.feature import Feature
from tilesat.runtime.run import Run

_CONFLICTS = 1000


class CdclProbe(Feature):
    name = "cdcl"
    needs_board = False
    meanings: ClassVar = {
        "cdcl_conflicts": "the conflicts until CaDiCaL answers, or else 1,000",
        "cdcl_decisions": "its decisions for each conflict",
        "cdcl_propagations": "its propagations for each conflict",
    }

    def measure(self, instance: Problem, run: Run) -> dict[str, float]:
        cnf = Recipe().cnf(cover_of(instance))
        if cnf.has_empty_clause:
            return dict.fromkeys(self.meanings, 0)
        with Cadical195(bootstrap_with=cnf.clauses()) as cadical, interruptible(cadical):
            cadical.conf_budget(_CONFLICTS)
            cadical.solve_limited()
            stats = cadical.accum_stats()
        conflicts = max(1, stats["conflicts"])
        return {
            "cdcl_conflicts": min(stats["conflicts"], _CONFLICTS),
            "cdcl_decisions": stats["decisions"] / conflicts,
            "cdcl_propagations": stats["propagations"] / conflicts,
        }


FEATURE = CdclProbe
