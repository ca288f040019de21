"""Check an answer that has been kept: a tiling, a best packing or a certificate."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilesat.checking.certificates import flaw_in
from tilesat.checking.tilings import fault_in
from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError
from tilesat.files import StrPath
from tilesat.formats.answers import read_answer, tiling_from_json, with_proof
from tilesat.formats.load import BoardLike, PiecesLike, load, load_instance
from tilesat.model import Optimize, Result, Tiling, Verdict
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.proofs import extends_to_plain_cnf
from tilesat.runtime import clock


def verify(
    board: BoardLike,
    answer: Result | Tiling | Mapping[str, Any] | StrPath,
    pieces: PiecesLike = None,
    *,
    rules: RulesLike = (),
) -> Verdict:
    """Check a tiling, or a certificate that there is none, without searching.

    ``answer`` is a result, a tiling, a dictionary or the path of a file. The last two hold what
    ``--json`` printed, or a certificate by itself, and the file may also be an LRAT proof. If a
    certificate names a file for its proof, that file is looked for beside the answer's file.

    >>> from tilesat import solve
    >>> verify("4x4", solve("4x4", certify=True)).status
    'valid'
    """
    problem = load(board, pieces, rules=rules)
    document, folder = _as_json(answer)
    began = clock.now()
    verdict = _check(problem, document, folder)
    return replace(verdict, solver="verify", seconds=clock.now() - began, instance=problem)


def _as_json(
    answer: Result | Tiling | Mapping[str, Any] | StrPath,
) -> tuple[Mapping[str, Any], Path]:
    """Return an answer as parsed JSON, and the folder in which any proof's file is looked for."""
    if isinstance(answer, Tiling):
        return {"tiling": answer.to_json()}, Path()
    if isinstance(answer, Result):
        return answer.to_json(), Path()
    if isinstance(answer, Mapping):
        return answer, Path()
    folder = Path(answer).parent
    return read_answer(answer), folder


def _check(problem: Problem, answer: Mapping[str, Any], folder: Path) -> Verdict:
    if _is_certificate(answer):
        return _check_certificate(problem, answer, folder)
    if _is_refutation(answer):
        return _check_certificate(problem, answer.get("certificate"), folder)
    if "tiling" not in answer:
        raise InputError("the answer holds neither a tiling nor a certificate")
    if "goal" in answer:
        return _check_packing(problem, answer)
    return _check_tiling(problem, answer)


def _is_certificate(answer: Mapping[str, Any]) -> bool:
    """Say whether an answer is a certificate by itself, with no result around it."""
    return "kind" in answer and "status" not in answer and "tiling" not in answer


def _is_refutation(answer: Mapping[str, Any]) -> bool:
    """Say whether an answer claims that there is no tiling."""
    if "status" in answer:
        return bool(answer["status"] == "untileable")
    return "certificate" in answer


def _verdict(fault: str | None, claim: str) -> Verdict:
    """Return a verdict that gives the fault, or else the claim that has been confirmed."""
    return Verdict(valid=not fault, reason=fault or claim)


def _check_certificate(problem: Problem, certificate: object, folder: Path) -> Verdict:
    if not isinstance(certificate, Mapping):
        reason = "there is no certificate to check; `solve --certify` gives one"
        return Verdict(valid=False, reason=reason)
    claim = f"the {certificate.get('kind')} certificate shows that there is no tiling"
    whole = with_proof(certificate, folder)
    if flaw := flaw_in(problem, whole):
        return Verdict(valid=False, reason=flaw)
    names_formulation = whole["kind"] == "drat" and "formulation" in whole
    if names_formulation and not extends_to_plain_cnf(problem, whole):
        claim += f", if formulation {whole['formulation']} is right"
    return Verdict(valid=True, reason=claim)


def _check_tiling(problem: Problem, answer: Mapping[str, Any]) -> Verdict:
    tiling = tiling_from_json(answer["tiling"])
    return _verdict(fault_in(problem, tiling), f"the {len(tiling)} pieces tile the board")


def _check_packing(problem: Problem, answer: Mapping[str, Any]) -> Verdict:
    """Check that an optimisation's packing is proper, and has the value that it states."""
    tiling = tiling_from_json(answer["tiling"])
    goal = Optimize(answer["goal"])
    instance = load_instance(problem, to=goal.verb)
    fault = fault_in(instance, tiling, gaps=goal.allows_gaps, maximal=goal.wants_maximal)
    value = goal.sign * goal.total(instance, tiling)
    if not fault and value != answer.get("value"):
        fault = f"the packing has the value {value}, not {answer.get('value')}"
    claim = f"the packing is proper and has the value {value}; that it is best is not checked"
    return _verdict(fault, claim)
