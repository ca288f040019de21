"""Any MIP solver that is a program: ``lpfile:glpsol``, ``lpfile:cbc``."""

import re
from pathlib import Path
from typing import ClassVar

from tilesat.encodings.folding import cover_for
from tilesat.encodings.linear import costs_of, linear_program
from tilesat.encodings.placing import placements
from tilesat.formats.lp import lp_text
from tilesat.model import Instance, Optimize, Question, Tiling, Untileable
from tilesat.solvers import Run
from tilesat.solvers.cover_solver import ANY_COVER
from tilesat.solvers.outside import PROGRAM_SETTINGS, Outside, tiling_of

#: How to make each known program write its solution.
_ARGUMENTS = {"glpsol": "--lp %input -o %output", "cbc": "%input solve solution %output"}
_OPTIMAL = re.compile(r"^(Status: +INTEGER OPTIMAL|Optimal)\b", re.MULTILINE)
_INFEASIBLE = re.compile(r"^(Status: +INTEGER EMPTY|Infeasible|Integer infeasible)", re.MULTILINE)
_VALUE = re.compile(r"\bx([0-9]{1,18}) +(?:\* +)?(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)(?!\S)")


class LpFile(Outside):
    """It reads the solution files of GLPK and CBC. A verdict rests on floating point."""

    name = "lpfile"
    summary = "an outside MIP solver that reads the LP format: lpfile:glpsol or lpfile:cbc"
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
            text = lp_text(program, dict(enumerate(costs, 1)), 0, False, ())
        usual = _ARGUMENTS.get(Path(self.program).name, "%input %output").split()
        outcome = self.call([text], run, [] if "%output" in self.settings["args"] else usual)
        if not outcome.status and _INFEASIBLE.search(outcome.answer):
            return self.refutation()
        if outcome.status or not _OPTIMAL.search(outcome.answer):
            raise self.failure(outcome, run)
        values = _VALUE.findall(outcome.answer)
        return tiling_of((int(x) for x, value in values if float(value) > 0.5), cover)

    solve = optimize


SOLVER = LpFile
