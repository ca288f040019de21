"""Any pseudo-Boolean solver that is a program: ``opb:roundingsat``, ``opb:clasp``."""

from pathlib import Path
from typing import ClassVar

from tilesat.cover.folding import cover_for
from tilesat.cover.placing import placements
from tilesat.encodings.linear import costs_of, linear_program
from tilesat.formats.opb import opb_text
from tilesat.model import Instance, Optimize, Question, Tiling, Untileable
from tilesat.solvers import Run, Setting
from tilesat.solvers.bases.cover import ANY_COVER
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver


class OpbSolver(ProgramSolver):
    """It reads the answer in the form of the Pseudo-Boolean Competition."""

    name = "opb"
    summary = "an outside pseudo-Boolean solver that reads OPB, such as opb:clasp"
    questions = frozenset({"solve", "optimize"})
    honours = ANY_COVER
    suffix, example = ".opb", "clasp"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        "short_header": Setting(False, "give only the two sizes, as is always done for clasp"),
    }

    def optimize(self, instance: Instance, question: Question, run: Run) -> Tiling | Untileable:
        short = self.settings["short_header"] or Path(self.program).name.startswith("clasp")
        with run.encoding():
            cover = placements(instance)
            costs = costs_of(cover, question) if isinstance(question, Optimize) else []
            program = linear_program(cover_for(cover, question))
            shuffle = self.shuffle(program.n_variables, run)
            objective = shuffle.terms(dict(enumerate(costs, 1)))
            text = opb_text(shuffle.program(program), objective, (), short)
        return self.packing(self.call([text], run), cover, shuffle, run, best=any(costs))

    solve = optimize


SOLVER = OpbSolver
