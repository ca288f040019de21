"""Any MaxSAT solver that is a program: ``wcnf:clasp``, ``wcnf:rc2.py,args=-vv``."""

from typing import ClassVar

from tilesat.cover.folding import cover_for
from tilesat.cover.placing import placements
from tilesat.encodings.linear import weighted
from tilesat.formats.wcnf import wcnf_text
from tilesat.model import Instance, Optimize, Question, Tiling, Untileable
from tilesat.solvers import Run, Setting
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver


class WcnfSolver(ProgramSolver, CnfSolver):
    """It reads the answer in either form that the MaxSAT Evaluation has had."""

    name = "wcnf"
    summary = "an outside MaxSAT solver that reads WCNF, such as wcnf:clasp"
    questions = frozenset({"solve", "optimize"})
    suffix, example = ".wcnf", "clasp"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        **cnf_settings(),
        "header": Setting(True, "write the line p wcnf; off gives the form of 2022"),
    }

    def optimize(self, instance: Instance, question: Question, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
            asked = cover_for(cover, question)
        goal = question if isinstance(question, Optimize) else None
        formula = weighted(self.cnf(asked, run), asked, goal)
        if formula.hard.has_empty_clause:
            return self.exhausted()
        run.bounded(formula.offset)
        shuffle = self.shuffle(formula.hard.n_variables, run)
        text = wcnf_text(shuffle.weighted(formula), (), self.settings["header"])
        return self.packing(self.call([text], run), cover, shuffle, run, best=bool(formula.soft))

    solve = optimize


SOLVER = WcnfSolver
