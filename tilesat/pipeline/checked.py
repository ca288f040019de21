"""No solver is believed: each tiling and each certificate is checked before it is passed on."""

from collections.abc import Mapping
from typing import Any

from tilesat.checking.tilings import fault_in
from tilesat.cover.named_cover import Problem
from tilesat.errors import WrongAnswer
from tilesat.model import Prove, Question, Tiling, Untileable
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


def check_any_proof(
    problem: Problem, refutation: Untileable, question: Question[Any], run: Run
) -> None:
    """Raise `WrongAnswer` if an LRAT proof does not hold, or any proof that is to be measured."""
    if isinstance(question, Prove) and question.measured:
        _check_and_measure(problem, refutation, run)
    else:
        _check_any_lrat(problem, refutation, run)


def _check_and_measure(problem: Problem, refutation: Untileable, run: Run) -> None:
    """Check a proof, and record the time for that, its added clauses and its bytes as text."""
    with clock.importing():
        from tilesat.formats.lrat import lrat_text

    began = clock.now()
    if refutation.proof is not None:
        _check_any_lrat(problem, refutation, run)
        run.record(check_seconds=clock.now() - began)
        n_steps = refutation.proof.n_steps
        n_bytes = sum(map(len, lrat_text(refutation.proof)))
    else:
        certificate = refutation.certificate or {}
        if "proof" not in certificate:
            raise WrongAnswer("the solver was asked for a proof, and gave a refutation without one")
        check_certificate(problem, certificate, run)
        run.record(check_seconds=clock.now() - began)
        n_steps = sum(not line.startswith("d") for line in certificate["proof"])
        n_bytes = sum(len(line) + 1 for line in certificate["proof"])
    run.record(proof_steps=n_steps, proof_bytes=n_bytes)


def _check_any_lrat(problem: Problem, refutation: Untileable, run: Run) -> None:
    if refutation.proof is None:
        return
    with clock.importing():
        from tilesat.checking.certificates import flaw_in_steps
        from tilesat.formats.lrat import batches_of

    with run.step("check"):
        if flaw := flaw_in_steps(problem, batches_of(refutation.proof)):
            raise WrongAnswer(f"the solver gave a wrong refutation: {flaw}")
