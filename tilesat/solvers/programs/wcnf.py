"""Any MaxSAT solver that is a program: ``wcnf:clasp``, ``wcnf:rc2.py,args=-vv``."""

from typing import ClassVar

from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.linear import weighted
from tilesat.formats.wcnf import wcnf_text
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver


class WcnfSolver(ProgramSolver, CnfSolver):
    """It reads the answer in either form that the MaxSAT Evaluation has had."""

    name = "wcnf"
    summary = "an outside MaxSAT solver that reads WCNF, such as wcnf:clasp"
    questions = frozenset({"solve", "optimize"})
    suffix = ".wcnf"
    example = "clasp"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        **cnf_settings(),
        "header": Setting(True, "write the line p wcnf; off gives the form of 2022"),
    }

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        formula = weighted(self.cnf(cover, run), cover)
        if formula.hard.has_empty_clause:
            return self.exhausted()
        run.bounded(formula.offset)
        shuffle = self.shuffle(formula.hard.n_variables, run)
        text = wcnf_text(shuffle.weighted(formula), (), header=self.settings["header"])
        output = self.call([text], run)
        return self.solution_in(output, cover, shuffle, run, best=bool(formula.soft))


SOLVER = WcnfSolver
