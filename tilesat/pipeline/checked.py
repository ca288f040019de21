"""No solver is believed: each tiling and each certificate is checked before it is passed on."""

from collections.abc import Mapping
from typing import Any

from tilesat.checking.tilings import fault_in
from tilesat.cover.named_cover import Problem
from tilesat.errors import WrongAnswer
from tilesat.model import Question, Tiling, Untileable
from tilesat.runtime import clock
from tilesat.runtime.run import Run


def checked(problem: Problem, tiling: Tiling, question: Question[Any]) -> Tiling:
    """Return the tiling if it is a proper answer to the question, or raise `WrongAnswer`."""
    fault = fault_in(problem, tiling, gaps=question.allows_gaps, maximal=question.wants_maximal)
    if fault:
        raise WrongAnswer(f"the solver gave a wrong tiling: {fault}")
    return tiling


def check_certificate(problem: Problem, certificate: Mapping[str, Any], run: Run) -> None:
    """Raise `WrongAnswer` unless the certificate shows that there is no tiling."""
    with clock.importing():
        from tilesat.checking.certificates import flaw_in

    with run.step("check"):
        if flaw := flaw_in(problem, certificate):
            raise WrongAnswer(f"the solver gave a wrong refutation: {flaw}")


def check_any_proof(problem: Problem, refutation: Untileable, run: Run) -> None:
    """Raise `WrongAnswer` if a refutation has an LRAT proof that does not hold."""
    if refutation.proof is None:
        return
    with clock.importing():
        from tilesat.checking.certificates import flaw_in_steps
        from tilesat.formats.lrat import batches_of

    with run.step("check"):
        if flaw := flaw_in_steps(problem, batches_of(refutation.proof)):
            raise WrongAnswer(f"the solver gave a wrong refutation: {flaw}")
