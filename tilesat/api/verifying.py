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
from tilesat.model import (
    Optimize,
    Result,
    Tiling,
    Verdict,
)
from tilesat.model.named_rules import RulesLike
from tilesat.runtime import clock


def verify(
    board: BoardLike,
    answer: Result | Tiling | Mapping[str, Any] | StrPath,
    pieces: PiecesLike = None,
    *,
    rules: RulesLike = (),
) -> Verdict:
    """Check a tiling, or a certificate that there is none, without searching.

    ``answer`` is a result or a tiling; or, as a dictionary or in a file, what ``--json`` printed or
    a certificate by itself. A proof in a file of its own is looked for beside the answer.

    >>> from tilesat import solve
    >>> verify("4x4", solve("4x4", certify=True)).status
    'valid'
    """
    problem = load(board, pieces, rules=rules)
    folder = Path()
    if isinstance(answer, Tiling):
        answer = {"tiling": answer.to_json()}
    elif isinstance(answer, Result):
        answer = answer.to_json()
    elif not isinstance(answer, Mapping):
        folder = Path(answer).parent
        answer = read_answer(answer)
    began = clock.now()
    if _is_certificate(answer):
        verdict = _on_certificate(problem, answer, folder)
    elif _is_refutation(answer):
        verdict = _on_certificate(problem, answer.get("certificate"), folder)
    elif "tiling" in answer:
        verdict = _on_tiling(problem, answer)
    else:
        raise InputError("the answer holds neither a tiling nor a certificate")
    return replace(verdict, solver="verify", seconds=clock.now() - began, instance=problem)


def _is_certificate(answer: Mapping[str, Any]) -> bool:
    return "kind" in answer and "status" not in answer and "tiling" not in answer


def _is_refutation(answer: Mapping[str, Any]) -> bool:
    if "status" in answer:
        return bool(answer["status"] == "untileable")
    return "certificate" in answer


def _verdict(fault: str | None, claim: str) -> Verdict:
    return Verdict(valid=not fault, reason=fault or claim)


def _on_certificate(problem: Problem, certificate: object, folder: Path) -> Verdict:
    if not isinstance(certificate, Mapping):
        reason = "there is no certificate to check; `solve --certify` gives one"
        return Verdict(valid=False, reason=reason)
    claim = f"the {certificate.get('kind')} certificate shows that there is no tiling"
    if "formulation" in certificate:
        claim += f", if formulation {certificate['formulation']} is right"
    return _verdict(flaw_in(problem, with_proof(certificate, folder)), claim)


def _on_tiling(problem: Problem, answer: Mapping[str, Any]) -> Verdict:
    tiling = tiling_from_json(answer["tiling"])
    if "goal" not in answer:
        return _verdict(fault_in(problem, tiling), f"the {len(tiling)} pieces tile the board")
    goal = Optimize(answer["goal"])
    instance = load_instance(problem, to=goal.verb)
    fault = fault_in(instance, tiling, gaps=goal.allows_gaps, maximal=goal.wants_maximal)
    value = goal.sign * goal.total(instance, tiling)
    if not fault and value != answer.get("value"):
        fault = f"the packing has the value {value}, not {answer.get('value')}"
    claim = f"the packing is proper and has the value {value}; that it is best is not checked"
    return _verdict(fault, claim)
