"""Any exact-cover program that behaves as Knuth's do: ``dlxfile:dlx1``, ``dlxfile:ssxcc``."""

import re
from typing import ClassVar, NamedTuple

from tilesat.cover.exact_cover import Placements
from tilesat.cover.placing import placements
from tilesat.formats.dlx import Problem, dlx_problem, dlx_text
from tilesat.model import Count, Instance, Solve, Tiling, Untileable
from tilesat.solvers import Run, Setting
from tilesat.solvers.bases.cover import ANY_COVER
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver, gave_up

_TOTAL = re.compile(r"^Altogether ([0-9]{1,30}) solution.*", re.MULTILINE)
_STATISTIC = re.compile(r"([0-9]{1,18}) (updates|nodes)\b")
_OPTION = re.compile(r"^ (.*?)(?: \([0-9]+ of [0-9]+\))?$", re.MULTILINE)
#: The argument that makes Knuth's programs stop after so many solutions.
_MOST_SOLUTIONS = re.compile(r"t\s*\+?([0-9]{1,30})")


class _Search(NamedTuple):
    """The programs print their total after a search that they gave up, too."""

    solutions: int
    is_complete: bool
    printed: str


class DlxFile(ProgramSolver):
    """The program reads standard input, and ends with "Altogether N solutions"."""

    name = "dlxfile"
    summary = "an outside exact-cover program that reads Knuth's DLX text, such as dlxfile:dlx1"
    questions = frozenset({"solve", "count"})
    honours = ANY_COVER
    suffix, example = ".dlx", "dlx1"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        "first": Setting("m1 t1", "the arguments that make it print one solution and stop"),
    }

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        cover = placements(instance)
        search = self._search(cover, run, self.words("first"))
        if not search.solutions:
            if not search.is_complete:
                raise gave_up()
            return Untileable(f"{self.program} found no exact cover.")
        options = dlx_problem(cover).options[: cover.n_options]
        number = {frozenset(items): at for at, items in enumerate(options) if items}
        chosen = (frozenset(line.split()) for line in _OPTION.findall(search.printed))
        return cover.tiling([number[items] for items in chosen if items in number])

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        search = self._search(placements(instance), run, [])
        if not search.is_complete:
            run.found(search.solutions)
            raise gave_up()
        return search.solutions

    def _search(self, cover: Placements, run: Run, more: list[str]) -> _Search:
        shuffle = self.shuffle(0, run)  # Items have names, so only their order changes.
        primary, secondary, options = dlx_problem(cover)
        problem = Problem(shuffle.reordered(primary), secondary, shuffle.reordered(options))
        output = self.call([dlx_text(problem)], run, more)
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
