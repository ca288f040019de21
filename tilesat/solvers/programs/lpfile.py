"""Any MIP solver that is a program: ``lpfile:glpsol``, ``lpfile:cbc``, ``lpfile:highs``."""

import math
import re

from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.linear import linear_program
from tilesat.formats.lp import lp_text
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.solvers.bases.program import (
    ProgramOutput,
    ProgramSolver,
    gave_up,
)

#: How to make each known program write its solution.
_ARGUMENTS = {
    "glpsol": "--lp %input -o %output",
    "cbc": "%input solve solution %output",
    "highs": "%input --solution_file %output",
}
#: Unless it is told otherwise, HiGHS calls a value optimal that is within 0.01% of its bound,
#: and writes a log into the user's folder.
_HIGHS_OPTIONS = "mip_rel_gap = 0\nlog_file = %options.log\n"

# What the solution files say. Each pattern has the words of GLPK, then CBC, then HiGHS.
_PROVED_BEST = re.compile(r"^Status: +INTEGER OPTIMAL|^Optimal - objective", re.MULTILINE)
_FEASIBLE = re.compile(
    r"^Status: +INTEGER (NON-)?OPTIMAL"
    r"|^(Optimal( \(within gap tolerance\))?|Stopped on [\w -]+?) - objective"
    r"|^# Primal solution values\nFeasible",
    re.MULTILINE,
)
_INFEASIBLE = re.compile(r"^Status: +INTEGER EMPTY|^(Integer i|I)nfeasible", re.MULTILINE)
_STOPPED = re.compile(r"^Stopped on |^\w+ limit reached$", re.MULTILINE)
#: A variable's number and its value. GLPK puts a star between them for an integer variable.
_VALUE = re.compile(r"\bx([0-9]{1,18}) +(?:\* +)?(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)(?!\S)")

# What the programs print.
_HIGHS_BOUND = re.compile(r"^ *Dual bound +(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)$", re.MULTILINE)
#: CBC's time limit, which may be shortened, as an argument or in its log.
_CBC_TIME_LIMIT = re.compile(
    r"(?:^|\s)-{0,2}(?:sec(?:o|on|ond|onds)?|timel\w*)[ =](?:was|[0-9.])", re.I
)
#: The floating-point error allowed for in a printed bound.
_TOLERANCE = 1e-3
#: The programs' tolerances are relative, and hide a difference of 1 in a larger cost.
_GREATEST_COST = 10**6


class LpFile(ProgramSolver):
    """It reads the solution files of GLPK, CBC and HiGHS. A verdict rests on floating point."""

    name = "lpfile"
    summary = "an outside MIP solver that reads the LP format: lpfile:glpsol, cbc or highs"
    questions = frozenset({"solve", "optimize"})
    takes_colours = True
    suffix = ".lp"
    example = "glpsol"

    def greatest_cost(self) -> float:
        return _GREATEST_COST

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        with run.encoding():
            program = linear_program(cover)
            shuffle = self.shuffle(program.n_variables, run)
            objective = shuffle.terms(dict(enumerate(cover.costs, 1)))
            text = lp_text(shuffle.program(program), objective, 0, maximize=False, comments=())
        output = self.call([text], run, self._usual_arguments(), options=_HIGHS_OPTIONS)

        values = _VALUE.findall(output.answer)
        any_solution_will_do = not any(cover.costs)
        has_solution = _FEASIBLE.search(output.answer) and (values or any_solution_will_do)
        is_proved_best = _PROVED_BEST.search(output.answer) is not None
        if output.status < 0 or not (has_solution or is_proved_best):
            return self._without_solution(output, run)
        true_variables = (int(variable) for variable, value in values if float(value) > 0.5)
        options = cover.options_in(shuffle.restored(true_variables))
        if any_solution_will_do or is_proved_best:
            return options

        run.improved(options)
        # HiGHS's word "Optimal" is not relied on. Its solution is best if it meets its dual bound.
        if bound := _HIGHS_BOUND.search(output.printed):
            least = math.ceil(float(bound[1]) - _TOLERANCE)  # Every cost is a whole number.
            if least >= sum(cover.costs[option] for option in options):
                return options
            run.bounded(least)
        raise gave_up()

    def _usual_arguments(self) -> list[str]:
        program = self.program_name
        given = self.settings["args"]
        usual = [] if "%output" in given else _ARGUMENTS.get(program, "%input %output").split()
        if program == "highs" and "--options_file" not in given:
            usual += ["--options_file", "%options"]
        return usual

    def _without_solution(self, output: ProgramOutput, run: Run) -> Untileable:
        """Return the program's refutation, if it is one that can be believed."""
        had_time_limit = _CBC_TIME_LIMIT.search(f"{self.settings['args']}\n{output.printed}")
        # CBC can say this when its time runs out during its preprocessing.
        may_be_out_of_time = had_time_limit and output.answer.startswith("Integer infeasible")
        if output.status >= 0 and (may_be_out_of_time or _STOPPED.search(output.answer)):
            raise gave_up()
        if output.status or not _INFEASIBLE.search(output.answer):
            raise self.failure(output, run)
        return self.refutation()


SOLVER = LpFile
