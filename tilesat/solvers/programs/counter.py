"""Any model counter that is a program: ``counter:ganak``, ``counter:clasp,args=0 -q``.

An approximate one, such as ``counter:approxmc``, serves estimates and never counts.
"""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from typing import ClassVar, NamedTuple

from tilesat.cover.asking import cover_for
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined
from tilesat.formats.dimacs import clause_lines, header_line
from tilesat.model import Estimate, Estimated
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
_APPROXIMATE_COUNT = re.compile(r"^c s approx arb int *([0-9]+) *$", re.MULTILINE)
#: How ApproxMC and Ganak are given their tolerance.
_EPSILON = re.compile(r"--epsilon[ =]+([0-9]*\.?[0-9]+(?:e-?[0-9]+)?)")
#: The chance that an estimate may miss its tolerance.
_DELTA = 0.05
_UNSATISFIABLE = re.compile(r"^s UNSATISFIABLE", re.MULTILINE)
#: A formula that tests for projection: it has two models on the variable shown, and seven on all.
_PROBE = "c t pmc\np cnf 3 1\nc p show 1 0\n1 2 3 0\n"


class _Claim(NamedTuple):
    """A program's count, whether it says that this is exact, and whether it says otherwise."""

    models: int
    is_exact: bool
    is_approximate: bool


class Counter(ProgramSolver, CnfSolver):
    """Where an encoding has variables of its own, the program must project them away."""

    name = "counter"
    summary = "an outside model counter that reads DIMACS, such as counter:ganak"
    questions = frozenset({"count", "estimate"})
    features = frozenset({"distinct", "maximal"})
    suffix = ".cnf"
    example = "ganak"
    defaults: ClassVar = {
        **PROGRAM_SETTINGS,
        **cnf_settings(),
        "exact": Setting(False, "take its counts for exact, although it does not say so"),
        "epsilon": Setting(0.8, "the tolerance of its estimates, unless args has it", least=0),
    }

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        claim = self._claim_about(cover, run)
        if claim.is_approximate:
            raise Declined(f"{self.program} gave an estimate, and no exact count; see `estimate`")
        if not claim.is_exact:
            raise Declined(
                f"{self.program} does not say that its count is exact; "
                "add exact=on if you know that it is no estimate"
            )
        return claim.models

    def estimate(self, instance: Problem, question: Estimate, run: Run) -> int | Estimated:
        epsilon = self.settings["epsilon"]
        flags = []
        if given := _EPSILON.search(self.settings["args"]):
            epsilon = float(given[1])
        elif self.program_name.startswith("approxmc"):
            epsilon = question.error
            flags = ["--epsilon", str(epsilon)]
        if self.program_name.startswith("approxmc") and "--delta" not in self.settings["args"]:
            flags += ["--delta", str(_DELTA)]
        claim = self._claim_about(cover_for(self.cover_of(instance, run), question), run, flags)
        if claim.is_exact or claim.models == 0:  # No factor of 1 + epsilon leads from 0 to more.
            return claim.models
        log10 = math.log10(claim.models)
        margin = math.log10(1 + epsilon)
        return Estimated(log10, (log10 - margin, log10 + margin))

    def _claim_about(self, cover: ExactCover, run: Run, flags: Iterable[str] = ()) -> _Claim:
        cnf = self.cnf(cover, run)
        shuffle = self.shuffle(cnf.n_variables, run)
        # The line "c t" names the task: mc is model counting, and pmc projected model counting.
        head = ["c t mc\n", header_line(cnf)]
        if cnf.n_variables > cover.n_options:
            if self._claim([_PROBE], Run()).models != 2:
                raise Declined(f"{self.program} does not project, and this formula needs that")
            shown = sorted(shuffle.literals(range(1, cover.n_options + 1)))
            head = ["c t pmc\n", header_line(cnf), " ".join(map(str, ["c p show", *shown, "0\n"]))]
        return self._claim(chain(head, clause_lines(shuffle.cnf(cnf))), run, flags)

    def _claim(self, text: Iterable[str], run: Run, flags: Iterable[str] = ()) -> _Claim:
        output = self.call(text, run, last=[*flags, "%input"])
        exact = _numbers(_EXACT, output.answer)
        if _UNSATISFIABLE.search(output.answer):
            exact.add(0)
        others = _numbers(_UNQUALIFIED, output.answer) | _numbers(_APPROXIMATE_COUNT, output.answer)
        counts = exact | others
        if len(counts) != 1 or output.status not in (0, 10, 20, 30):
            raise self.failure(output, run)
        is_approximate = bool(_APPROXIMATE.search(output.answer))
        is_exact = not is_approximate and (bool(exact) or self.settings["exact"])
        return _Claim(counts.pop(), is_exact, is_approximate)


def _numbers(pattern: re.Pattern[str], text: str) -> set[int]:
    # Decimal avoids Python's limit on the digits of a string that int() reads.
    return {int(Decimal(digits)) for digits in pattern.findall(text)}


SOLVER = Counter
