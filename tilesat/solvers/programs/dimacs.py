"""Any SAT solver that is a program: ``dimacs:cadical``, ``dimacs:/opt/mine,args=--seed=%seed``."""

from itertools import chain
from typing import ClassVar

from tilesat.cover.exact_cover import ExactCover
from tilesat.formats.dimacs import clause_lines, header_line
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver


class DimacsSolver(ProgramSolver, CnfSolver):
    """With ``result_file`` the answer is read from a file named last, as MiniSat wants."""

    name = "dimacs"
    summary = "an outside SAT solver that reads DIMACS, such as dimacs:cadical"
    questions = frozenset({"solve"})
    suffix = ".cnf"
    example = "cadical"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        **cnf_settings(),
        "result_file": Setting(
            "auto",
            "name an output file after the formula; auto does so for minisat and glucose",
            {"auto": "auto"}
            | dict.fromkeys(("on", "true", "1"), "on")
            | dict.fromkeys(("off", "false", "0"), "off"),
        ),
    }

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        cnf = self.cnf(cover, run)
        shuffle = self.shuffle(cnf.n_variables, run)
        text = chain([header_line(cnf)], clause_lines(shuffle.cnf(cnf)))
        output = self.call(text, run, self._usual_arguments())
        return self.solution_in(output, cover, shuffle, run, best=False)

    def _usual_arguments(self) -> list[str]:
        program = self.program_name.lower()
        choice = self.settings["result_file"]
        if choice == "auto" and program.startswith("glucose-syrup"):  # It writes no result file.
            return ["-model", "%input"]
        wants_file = choice == "auto" and program.startswith(("minisat", "glucose"))
        return ["%input", "%output"] if wants_file or choice == "on" else ["%input"]


SOLVER = DimacsSolver
