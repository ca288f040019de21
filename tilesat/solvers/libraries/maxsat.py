"""PySAT's core-guided MaxSAT solver RC2, on the CNF with the goal as soft clauses."""

from contextlib import closing
from typing import ClassVar

from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import WCNF

from tilesat.cover.folding import cover_for
from tilesat.encodings.linear import weighted
from tilesat.encodings.shuffling import Shuffle
from tilesat.model import Instance, Optimize, Question, Tiling, Untileable
from tilesat.solvers import Run, Setting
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

    def optimize(self, instance: Instance, question: Question, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = self.cover(instance)
            asked = cover_for(cover, question)
        goal = question if isinstance(question, Optimize) else None
        plain = weighted(self.cnf(asked, run), asked, goal)
        shuffle = Shuffle(plain.hard.n_variables, run.seed)
        hard, soft, offset = shuffle.weighted(plain)
        if hard.has_empty_clause:
            return self.exhausted()
        formula = WCNF()
        formula.hard, formula.nv = list(hard.clauses()), hard.n_variables
        for clause, weight in soft:
            formula.append(clause, weight)

        class Reporting(RC2Stratified if len(set(formula.wght)) > 1 else RC2):  # type: ignore[misc]
            def process_core(self) -> None:
                super().process_core()
                run.bounded(offset + self.cost)
                recorder.solved()

        tuning = {key: self.settings[key] for key in ("adapt", "exhaust")}
        with (
            Reporting(formula, solver="g4", minz=self.settings["minimize"], **tuning) as rc2,
            closing(Recorder(rc2.oracle, run)) as recorder,
        ):
            model = rc2.compute()
        if model is None:
            return self.exhausted()
        return cover.tiling([x - 1 for x in shuffle.restored(model) if 0 < x <= cover.n_options])

    solve = optimize


SOLVER = MaxSat
