"""Any exact model counter that is a program: ``counter:ganak``, ``counter:clasp,args=0 -q``."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from typing import ClassVar

from tilesat.cover.exact_cover import ExactCover
from tilesat.errors import Declined
from tilesat.formats.dimacs import clause_lines, header_line
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.bases.program import PROGRAM_SETTINGS, ProgramSolver

#: Counts that are stated to be exact: in the Model Counting Competition's form, or in clasp's.
#: clasp puts a plus after an incomplete count, which this does not match.
_EXACT = re.compile(r"^(?:c s exact arb int|c Models *:) *([0-9]+) *$", re.MULTILINE)
#: The forms of d4 and sharpSAT, and the competition's old one, in which ApproxMC gives estimates.
_UNQUALIFIED = re.compile(r"^(?:s p?mc|s|# solutions\s*\n) *([0-9]+) *$", re.MULTILINE)
_APPROXIMATE = re.compile(r"^c s approx\b", re.MULTILINE)
_UNSATISFIABLE = re.compile(r"^s UNSATISFIABLE", re.MULTILINE)
#: A formula that tests for projection: it has two models on the variable shown, and seven on all.
_PROBE = "c t pmc\np cnf 3 1\nc p show 1 0\n1 2 3 0\n"


class Counter(ProgramSolver, CnfSolver):
    """Where an encoding has variables of its own, the program must project them away."""

    name = "counter"
    summary = "an outside model counter that reads DIMACS, such as counter:ganak"
    questions = frozenset({"count"})
    features = frozenset({"distinct", "maximal"})
    suffix = ".cnf"
    example = "ganak"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        **cnf_settings(),
        "exact": Setting(False, "take its counts for exact, although it does not say so"),
    }

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        cnf = self.cnf(cover, run)
        shuffle = self.shuffle(cnf.n_variables, run)
        # The line "c t" names the task: mc is model counting, and pmc projected model counting.
        head = ["c t mc\n", header_line(cnf)]
        if cnf.n_variables > cover.n_options:
            if self._count([_PROBE], Run()) != 2:
                raise Declined(f"{self.program} does not project, and this formula needs that")
            shown = sorted(shuffle.literals(range(1, cover.n_options + 1)))
            head = ["c t pmc\n", header_line(cnf), " ".join(map(str, ["c p show", *shown, "0\n"]))]
        return self._count(chain(head, clause_lines(shuffle.cnf(cnf))), run)

    def _count(self, text: Iterable[str], run: Run) -> int:
        output = self.call(text, run)
        if _APPROXIMATE.search(output.answer):
            raise Declined(f"{self.program} gave an estimate, and no exact count")
        exact = _numbers(_EXACT, output.answer)
        if _UNSATISFIABLE.search(output.answer):
            exact.add(0)
        counts = exact | _numbers(_UNQUALIFIED, output.answer)
        if len(counts) != 1 or output.status not in (0, 10, 20, 30):
            raise self.failure(output, run)
        if not exact and not self.settings["exact"]:
            raise Declined(
                f"{self.program} does not say that its count is exact; "
                "add exact=on if you know that it is no estimate"
            )
        return counts.pop()


def _numbers(pattern: re.Pattern[str], text: str) -> set[int]:
    # Decimal avoids Python's limit on the digits of a string that int() reads.
    return {int(Decimal(digits)) for digits in pattern.findall(text)}


SOLVER = Counter
