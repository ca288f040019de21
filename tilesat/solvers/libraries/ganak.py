"""Count with the model counter Ganak, on the same CNF that ``sat`` solves.

Models are projected onto the placements, so the encodings' own variables count nothing twice.
Ganak keys its component cache by hashes alone, so a count is right with high probability, and not
with certainty. Ganak is slow to find that there is no model, so a SAT solver is asked that first.
"""

from typing import Any

from pysat.solvers import Cadical195

from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.errors import missing_extra
from tilesat.model import Question
from tilesat.runtime.run import Run
from tilesat.solvers.bases.cnf import CnfSolver

try:
    import pyganak
except ImportError:
    pyganak = None


class Ganak(CnfSolver):
    """Counts with Ganak, if the package pyganak is installed."""

    name = "ganak"
    summary = "projected model counting by Ganak (probabilistic hashing; needs the extra ganak)"
    questions = frozenset({"count"})
    features = frozenset({"distinct", "maximal"})

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        if pyganak is None:
            return str(missing_extra("pyganak", "ganak"))
        return super().why_not(instance, question)

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        cnf = self.cnf(cover, run)
        clauses = list(cnf.clauses())
        if cnf.has_empty_clause:
            return 0
        with Cadical195(bootstrap_with=clauses) as decider, interruptible(decider):
            if not decider.solve():
                return 0
        if not cover.n_options:
            return 1
        counter = pyganak.Counter(seed=run.seed)
        counter.new_vars(cnf.n_variables)
        counter.add_clauses(clauses)
        counter.set_sampling_set(range(1, cover.n_options + 1))
        return int(counter.count())


SOLVER = Ganak
