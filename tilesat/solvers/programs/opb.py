"""Any pseudo-Boolean solver that is a program: ``opb:roundingsat``, ``opb:clasp``."""

from typing import ClassVar

from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.linear import linear_program
from tilesat.formats.opb import opb_text
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver


class OpbSolver(ProgramSolver):
    """It reads the answer in the form of the Pseudo-Boolean Competition."""

    name = "opb"
    summary = "an outside pseudo-Boolean solver that reads OPB, such as opb:clasp"
    questions = frozenset({"solve", "optimize"})
    takes_colours = True
    suffix = ".opb"
    example = "clasp"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        "short_header": Setting(False, "give only the two sizes, as is always done for clasp"),
    }

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        short_header = self.settings["short_header"] or self.program_name.startswith("clasp")
        with run.encoding():
            program = linear_program(cover)
            shuffle = self.shuffle(program.n_variables, run)
            objective = shuffle.terms(dict(enumerate(cover.costs, 1)))
            text = opb_text(shuffle.program(program), objective, (), short_header=short_header)
        output = self.call([text], run)
        return self.solution_in(output, cover, shuffle, run, best=any(cover.costs))


SOLVER = OpbSolver
