"""Check an answer that has been kept: a tiling, a best packing, a certificate or a proof."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilesat.api.decoding import read_model
from tilesat.api.folders import verify_folder
from tilesat.checking.certificates import flaw_in
from tilesat.checking.tilings import fault_in
from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError, WrongAnswer
from tilesat.files import StrPath
from tilesat.formats.answers import read_answer, tiling_from_json, with_proof
from tilesat.formats.dimacs import MODEL
from tilesat.formats.load import BoardLike, PiecesLike, as_folder, load, load_instance
from tilesat.model import Optimize, Result, Tiling, Verdict
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.proofs import extends_to_plain_cnf
from tilesat.runtime import clock
from tilesat.runtime.run import Progress


def verify(
    board: BoardLike,
    answer: Result | Tiling | Mapping[str, Any] | StrPath | None = None,
    pieces: PiecesLike = None,
    *,
    rules: RulesLike = (),
    progress: Progress | None = None,
) -> Verdict:
    """Check a tiling, or a certificate that there is none, without searching.

    ``answer`` is a result, a tiling, a dictionary or the path of a file. The last two hold what
    ``--json`` printed, or a certificate by itself. If a certificate names a file for its proof,
    that file is looked for beside the answer's file. The file may also be an LRAT proof about the
    plain CNF, or a model of that if its name ends in ``.model``.

    With no answer, ``board`` is a folder, and all the evidence that its manifest names is checked.

    >>> from tilesat import solve
    >>> verify("4x4", solve("4x4", certify=True)).status
    'valid'
    """
    if answer is None:
        folder = as_folder(board)
        if folder is None:
            raise InputError("name the answer to check, or else a folder that has a manifest")
        if pieces or rules:
            raise InputError(
                "a folder is checked as its manifest lists it: with no pieces or rules"
            )
        began = clock.now()
        verdict = verify_folder(folder, check_evidence, progress)
        return replace(verdict, solver="verify", seconds=clock.now() - began)
    problem = load(board, pieces, rules=rules)
    began = clock.now()
    verdict, _ = check_evidence(problem, answer)
    return replace(verdict, solver="verify", seconds=clock.now() - began, instance=problem)


def check_evidence(
    problem: Problem, answer: Result | Tiling | Mapping[str, Any] | StrPath
) -> tuple[Verdict, str]:
    """Return the verdict on an answer, and the status that the answer claims."""
    if isinstance(answer, str | os.PathLike) and Path(answer).suffix == MODEL:
        return _check_model(problem, answer), "tileable"
    document, folder = _as_json(answer)
    if _is_certificate(document):
        return _check_certificate(problem, document, folder), "untileable"
    if _is_refutation(document):
        return _check_certificate(problem, document.get("certificate"), folder), "untileable"
    if "tiling" not in document:
        raise InputError("the answer holds neither a tiling nor a certificate")
    if "goal" in document:
        return _check_packing(problem, document), "optimal"
    return _check_tiling(problem, document), "tileable"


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


def _check_model(problem: Problem, path: StrPath) -> Verdict:
    try:
        tiling = read_model(problem, path).tiling
    except WrongAnswer as fault:
        return Verdict(valid=False, reason=str(fault))
    return Verdict(valid=True, reason=f"the model's {len(tiling)} pieces tile the board")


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
