"""PySAT's core-guided MaxSAT solver RC2, on the CNF with the goal as soft clauses."""

from contextlib import closing
from typing import ClassVar

from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import WCNF

from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.linear import Weighted, weighted
from tilesat.encodings.shuffling import Shuffle
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.libraries.sat.backends import Recorder


class MaxSat(CnfSolver):
    """It raises a lower bound until a packing meets it, so a run that is cut off has no packing."""

    name = "maxsat"
    summary = "core-guided MaxSAT (PySAT's RC2) on the CNF, with the goal as soft clauses"
    questions = frozenset({"solve", "optimize"})
    features = frozenset()
    counts_conflicts = True
    defaults: ClassVar = {
        **cnf_settings(),
        "adapt": Setting(True, "find soft clauses of which at most one can hold"),
        "exhaust": Setting(True, "raise the bound of each core as far as it goes"),
        "minimize": Setting(True, "shrink each core"),
    }

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        unshuffled = weighted(self.cnf(cover, run), cover)
        if unshuffled.hard.has_empty_clause:
            return self.exhausted()
        shuffle = Shuffle(unshuffled.hard.n_variables, run.seed)
        formula = _for_pysat(shuffle.weighted(unshuffled))
        has_unequal_weights = len(set(formula.wght)) > 1
        base = RC2Stratified if has_unequal_weights else RC2

        # RC2 raises its lower bound with each core: soft clauses that cannot all be satisfied.
        class Reporting(base):  # type: ignore[misc, valid-type]
            def process_core(self) -> None:
                super().process_core()
                run.bounded(unshuffled.offset + self.cost)
                recorder.solved()

        rc2 = Reporting(
            formula,
            solver="g4",
            adapt=self.settings["adapt"],
            exhaust=self.settings["exhaust"],
            minz=self.settings["minimize"],
        )
        with rc2, closing(Recorder(rc2.oracle, run)) as recorder, interruptible(rc2.oracle):
            model = rc2.compute()
        if model is None:
            return self.exhausted()
        return cover.options_in(shuffle.restored(model))


def _for_pysat(formula: Weighted) -> WCNF:
    wcnf = WCNF()
    wcnf.hard = list(formula.hard.clauses())
    wcnf.nv = formula.hard.n_variables
    for clause, weight in formula.soft:
        wcnf.append(clause, weight)
    return wcnf


SOLVER = MaxSat
