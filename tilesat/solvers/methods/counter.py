"""Any exact model counter that is a program: ``counter:ganak``, ``counter:clasp,args=0 -q``."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from typing import ClassVar

from tilesat.encodings.cover import ExactCover
from tilesat.errors import Declined
from tilesat.formats.dimacs import clause_lines, header_line
from tilesat.solvers import Run
from tilesat.solvers.cnf_solver import CnfSolver, cnf_settings
from tilesat.solvers.outside import PROGRAM_SETTINGS, Outside

#: The forms of the Model Counting Competition, old and new; of d4; of sharpSAT; and of clasp.
_COUNT = re.compile(
    r"^(?:c s exact arb int|s p?mc|s|# solutions\s*\n|c Models *:) *([0-9]+) *$", re.MULTILINE
)
#: It has two models on the variable that is shown, and seven on all.
_PROBE = "c t pmc\np cnf 3 1\nc p show 1 0\n1 2 3 0\n"


class Counter(Outside, CnfSolver):
    """Where an encoding has variables of its own, the program must project them away."""

    name = "counter"
    summary = "an outside model counter that reads DIMACS, such as counter:ganak"
    questions = frozenset({"count"})
    features = frozenset({"distinct", "maximal"})
    suffix, example = ".cnf", "ganak"
    defaults: ClassVar = {**PROGRAM_SETTINGS, **cnf_settings()}

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        cnf, shown = self.cnf(cover, run), range(1, cover.n_options + 1)
        head = ["c t mc\n", header_line(cnf)]
        if cnf.n_variables > cover.n_options:
            if self._count([_PROBE], Run()) != 2:
                raise Declined(f"{self.program} does not project, and this formula needs that")
            head = ["c t pmc\n", head[1], " ".join(map(str, ["c p show", *shown, "0\n"]))]
        return self._count(chain(head, clause_lines(cnf)), run)

    def _count(self, text: Iterable[str], run: Run) -> int:
        outcome = self.call(text, run)
        counts = {int(Decimal(digits)) for digits in _COUNT.findall(outcome.answer)}
        counts |= {0} if re.search(r"^s UNSATISFIABLE", outcome.answer, re.MULTILINE) else set()
        if len(counts) != 1 or outcome.status not in (0, 10, 20, 30):
            raise self.failure(outcome, run)
        return counts.pop()


SOLVER = Counter
