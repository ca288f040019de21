"""Any MIP solver that is a program: ``lpfile:glpsol``, ``lpfile:cbc``, ``lpfile:highs``."""

import math
import re
from pathlib import Path
from typing import ClassVar

from tilesat.cover.folding import cover_for
from tilesat.cover.placing import placements
from tilesat.encodings.linear import costs_of, linear_program
from tilesat.formats.lp import lp_text
from tilesat.model import Instance, Optimize, Question, Tiling, Untileable
from tilesat.solvers import Run
from tilesat.solvers.bases.cover import ANY_COVER
from tilesat.solvers.bases.program import (
    PROGRAM_SETTINGS,
    ProgramOutput,
    ProgramSolver,
    gave_up,
    tiling_of,
)

#: How to make each known program write its solution.
_ARGUMENTS = {
    "glpsol": "--lp %input -o %output",
    "cbc": "%input solve solution %output",
    "highs": "%input --solution_file %output",
}
#: Unless it is told otherwise, HiGHS calls a value optimal that is within 0.01% of its bound.
_HIGHS_OPTIONS = "mip_rel_gap = 0\n"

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
_VALUE = re.compile(r"\bx([0-9]{1,18}) +(?:\* +)?(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)(?!\S)")

# What the programs print.
_HIGHS_BOUND = re.compile(r"^ *Dual bound +(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)$", re.MULTILINE)
#: CBC's time limit, which may be shortened, as an argument or in its log.
_CBC_TIME_LIMIT = re.compile(
    r"(?:^|\s)-{0,2}(?:sec(?:o|on|ond|onds)?|timel\w*)[ =](?:was|[0-9.])", re.I
)
_TOLERANCE = 1e-3


class LpFile(ProgramSolver):
    """It reads the solution files of GLPK, CBC and HiGHS. A verdict rests on floating point."""

    name = "lpfile"
    summary = "an outside MIP solver that reads the LP format: lpfile:glpsol, cbc or highs"
    questions = frozenset({"solve", "optimize"})
    honours = ANY_COVER
    suffix, example = ".lp", "glpsol"
    defaults: ClassVar = PROGRAM_SETTINGS
    #: Their tolerances are relative, and hide a difference of 1 in a larger cost.
    greatest_cost = 10**6

    def optimize(self, instance: Instance, question: Question, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
            costs = costs_of(cover, question) if isinstance(question, Optimize) else []
            program = linear_program(cover_for(cover, question))
            shuffle = self.shuffle(program.n_variables, run)
            objective = shuffle.terms(dict(enumerate(costs, 1)))
            text = lp_text(shuffle.program(program), objective, 0, False, ())
        output = self.call([text], run, self._usual_arguments(), options=_HIGHS_OPTIONS)
        values = _VALUE.findall(output.answer)
        has_solution = _FEASIBLE.search(output.answer) and (values or not any(costs))
        is_proved_best = _PROVED_BEST.search(output.answer) is not None
        if output.status < 0 or not (has_solution or is_proved_best):
            return self._without_solution(output, run)
        chosen = shuffle.restored(int(x) for x, value in values if float(value) > 0.5)
        packing = tiling_of(chosen, cover)
        if not isinstance(question, Optimize) or not any(costs) or is_proved_best:
            return packing
        run.improved(packing)
        if bound := _HIGHS_BOUND.search(output.printed):
            least = math.ceil(float(bound[1]) - _TOLERANCE)  # Every cost is a whole number.
            if least >= question.total(instance, packing):
                return packing
            run.bounded(least)
        raise gave_up()

    solve = optimize

    def _usual_arguments(self) -> list[str]:
        program, given = Path(self.program).name, self.settings["args"]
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
