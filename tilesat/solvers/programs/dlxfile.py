"""Any exact-cover program that behaves as Knuth's do: ``dlxfile:dlx1``, ``dlxfile:ssxcc``."""

import re
from typing import ClassVar, NamedTuple, cast

import numpy as np

from tilesat.cover.asking import Decodable
from tilesat.cover.exact_cover import ExactCover
from tilesat.formats.dlx import DlxProblem, dlx_problem, dlx_text
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver, gave_up

_TOTAL = re.compile(r"^Altogether ([0-9]{1,30}) solution.*", re.MULTILINE)
_STATISTIC = re.compile(r"([0-9]{1,18}) (updates|nodes)\b")
#: An option of a printed solution: a space, its items, and perhaps "(3 of 7)".
_OPTION = re.compile(r"^ (.*?)(?: \([0-9]+ of [0-9]+\))?$", re.MULTILINE)
#: The argument that makes Knuth's programs stop after so many solutions.
_MOST_SOLUTIONS = re.compile(r"t\s*\+?([0-9]{1,30})")


class _Search(NamedTuple):
    """What a program found. It prints a total even if it gave up, hence ``is_complete``."""

    solutions: int
    is_complete: bool
    printed: str


class DlxFile(ProgramSolver):
    """The program reads standard input, and ends with "Altogether N solutions"."""

    name = "dlxfile"
    summary = "an outside exact-cover program that reads Knuth's DLX text, such as dlxfile:dlx1"
    questions = frozenset({"solve", "count"})
    suffix = ".dlx"
    example = "dlx1"
    takes_colours = True
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        "first": Setting("m1 t1", "the arguments that make it print one solution and stop"),
    }

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        problem = dlx_problem(cast(Decodable, cover))  # No question that it declares folds a cover.
        search = self._search(problem, run, self.words("first"))
        if not search.solutions:
            if not search.is_complete:
                raise gave_up()
            return Untileable(f"{self.program} found no exact cover.")
        # A solution is printed as the item names of its options. Any after the cover's own were
        # added for the DLX text, and are passed over.
        own_options = problem.options[: cover.n_options]
        option_with = {frozenset(items): at for at, items in enumerate(own_options) if items}
        printed = (frozenset(line.split()) for line in _OPTION.findall(search.printed))
        return np.array([option_with[items] for items in printed if items in option_with], np.int64)

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        search = self._search(dlx_problem(cast(Decodable, cover)), run, [])
        if not search.is_complete:
            run.found(search.solutions)
            raise gave_up()
        return search.solutions

    def _search(self, problem: DlxProblem, run: Run, more: list[str]) -> _Search:
        shuffle = self.shuffle(0, run)  # Items have names, so only their order changes.
        primary, secondary, options = problem
        shuffled = DlxProblem(shuffle.reordered(primary), secondary, shuffle.reordered(options))
        output = self.call([dlx_text(shuffled)], run, more)
        total = _TOTAL.search(output.answer)
        # Knuth's programs return nothing from main, so in C89 any status but a signal is normal.
        if output.status < 0 or total is None:
            raise self.failure(output, run)
        run.record(**{name: int(number) for number, name in _STATISTIC.findall(total[0])})
        solutions = int(total[1])
        limits = map(_MOST_SOLUTIONS.match, [*self.arguments, *more])
        had_enough = solutions > 0 and any(solutions >= int(each[1]) for each in limits if each)
        timed_out = "TIMEOUT" in output.printed
        return _Search(solutions, not had_enough and not timed_out, output.answer)


SOLVER = DlxFile
