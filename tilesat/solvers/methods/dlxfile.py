"""Any exact-cover program that behaves as Knuth's do: ``dlxfile:dlx1``, ``dlxfile:ssxcc``."""

import re
from typing import ClassVar

from tilesat.encodings.cover import Placements
from tilesat.encodings.placing import placements
from tilesat.formats.dlx import dlx_problem, dlx_text
from tilesat.model import Count, Instance, Solve, Tiling, Untileable
from tilesat.solvers import Run, Setting
from tilesat.solvers.cover_solver import ANY_COVER
from tilesat.solvers.outside import PROGRAM_SETTINGS, Outside

_TOTAL = re.compile(r"^Altogether ([0-9]{1,30}) solution.*", re.MULTILINE)
_STATISTIC = re.compile(r"([0-9]{1,18}) (updates|nodes)\b")
_OPTION = re.compile(r"^ (.*?)(?: \([0-9]+ of [0-9]+\))?$", re.MULTILINE)


class DlxFile(Outside):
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
        total, printed = self._search(cover, run, self.words("first"))
        if not total:
            return Untileable(f"{self.program} found no exact cover.")
        options = dlx_problem(cover).options[: cover.n_options]
        number = {frozenset(items): at for at, items in enumerate(options) if items}
        chosen = (frozenset(line.split()) for line in _OPTION.findall(printed))
        return cover.tiling([number[items] for items in chosen if items in number])

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        return self._search(placements(instance), run, [])[0]

    def _search(self, cover: Placements, run: Run, more: list[str]) -> tuple[int, str]:
        outcome = self.call([dlx_text(cover)], run, more)
        # Knuth's programs return nothing from main, so in C89 any status but a signal is normal.
        if outcome.status < 0 or not (total := _TOTAL.search(outcome.answer)):
            raise self.failure(outcome, run)
        run.record(**{name: int(number) for number, name in _STATISTIC.findall(total[0])})
        return int(total[1]), outcome.answer


SOLVER = DlxFile
