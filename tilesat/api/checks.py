"""Check answers: against the rules, and against each other."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tilesat.api.options import Limits, run_with
from tilesat.checking.certificates import flaw_in
from tilesat.errors import Declined, InputError, SolverError, TilesatError
from tilesat.files import StrPath
from tilesat.formats.answers import read_answer, tiling_from_json, with_proof
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.model import (
    Count,
    Counted,
    Crosscheck,
    Distinct,
    Goal,
    Instance,
    Optimal,
    Optimize,
    Question,
    Result,
    Step,
    Tiling,
    Unknown,
    Verdict,
    fault_in,
)
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.request import Request, perform_all
from tilesat.runtime import clock
from tilesat.solvers import registry
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy

_CROSSCHECK_SECONDS = 10.0


def crosscheck(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    solvers: Iterable[str | Solver | Strategy] | None = None,
    mod: int | None = None,
    distinct: Distinct | None = None,
    maximal: bool = False,
    weighted: bool = False,
    goal: Goal | None = None,
    rules: RulesLike = (),
    **limits: Unpack[Limits],
) -> Crosscheck:
    """Ask every solver for the count or, given a ``goal``, for the optimum, and compare.

    Each works without presolve, so that the answers are independent, and has ``timeout`` seconds
    (10 unless given) to itself.

    >>> crosscheck("4x4", "I2", solvers=["dlx", "profile"]).counts
    {'dlx': 36, 'profile': 36}
    """
    instance, run = load(board, pieces, rules=rules), replace(run_with(**limits), presolve=False)
    if limits.get("timeout") is None:
        run = replace(run, timeout=_CROSSCHECK_SECONDS)
    question: Question = Count(mod, weighted, maximal, distinct)
    if goal is not None:
        if question != Count():
            raise InputError("a goal cannot be combined with mod, distinct, maximal or weighted")
        question = Optimize(goal)
    strategies = {str(each): each for each in map(Strategy.of, solvers or _able(question))}
    requests = [
        Request(instance, question, s.solver, s.applied_to(run)) for s in strategies.values()
    ]
    counts: dict[str, int | None] = {}
    declined, cut_off, failed, steps = {}, {}, {}, []
    for name, (_, result, _) in zip(strategies, perform_all(requests, {}), strict=True):
        if isinstance(result, SolverError):
            failed[name] = str(result)
        elif isinstance(result, TilesatError):
            declined[name] = result.reason if isinstance(result, Declined) else str(result)
        else:
            steps.append(Step(name, result.seconds, result.status))
            if isinstance(result, Unknown):
                cut_off[name] = f"the {result.cause} limit"
            else:
                counts[name] = _figure(result)
    seconds = sum(step.seconds for step in steps)
    return Crosscheck(
        counts,
        declined,
        cut_off,
        failed,
        solver="crosscheck",
        seconds=seconds,
        steps=tuple(steps),
        instance=instance,
    )


def _able(question: Question) -> list[str]:
    kinds = {name: registry.find(name) for name in registry.names()}
    return [
        n for n, kind in kinds.items() if question.kind in kind.questions and not kind.delegates
    ]


def _figure(result: Result) -> int | None:
    if isinstance(result, Counted):
        return result.count
    return result.value if isinstance(result, Optimal) else None


def verify(
    board: BoardLike,
    answer: Result | Tiling | Mapping[str, Any] | StrPath,
    pieces: PiecesLike = None,
    *,
    rules: RulesLike = (),
) -> Verdict:
    """Check a tiling, or a certificate that there is none, without searching.

    ``answer`` is a result or a tiling; or, as a dictionary or in a file, what ``--json`` printed or
    a bare certificate. A proof in a file of its own is looked for beside the answer.

    >>> from tilesat import solve
    >>> verify("4x4", solve("4x4", certify=True)).status
    'valid'
    """
    instance = load(board, pieces, rules=rules)
    folder = Path()
    if isinstance(answer, Tiling):
        answer = {"tiling": answer.to_json()}
    elif isinstance(answer, Result):
        answer = answer.to_json()
    elif not isinstance(answer, Mapping):
        path = answer
        answer, folder = read_answer(path), Path(path).parent
    began = clock.now()
    fault, claim = _examine(instance, answer, folder)
    seconds = clock.now() - began
    return Verdict(not fault, fault or claim, solver="verify", seconds=seconds, instance=instance)


def _examine(instance: Instance, answer: Mapping[str, Any], folder: Path) -> tuple[str | None, str]:
    """Return the fault in an answer, if any, and what holds if there is none."""
    bare = "kind" in answer and not answer.keys() & {"status", "tiling"}
    if bare or answer.get("status", "untileable" * ("certificate" in answer)) == "untileable":
        certificate = answer if bare else answer.get("certificate")
        if not isinstance(certificate, Mapping):
            return "there is no certificate to check; `solve --certify` gives one", ""
        claim = f"the {certificate.get('kind')} certificate shows that there is no tiling"
        if "formulation" in certificate:
            claim += f", if formulation {certificate['formulation']} is right"
        return flaw_in(instance, with_proof(certificate, folder)), claim
    if "tiling" not in answer:
        raise InputError("the answer holds neither a tiling nor a certificate")
    tiling = tiling_from_json(answer["tiling"])
    if "goal" not in answer:
        return fault_in(instance, tiling), f"the {len(tiling)} pieces tile the board"
    question = Optimize(answer["goal"])
    fault = fault_in(instance, tiling, partial=question.partial, maximal=question.saturated)
    value = question.sign * question.total(instance, tiling)
    if not fault and value != answer.get("value"):
        fault = f"the packing has the value {value}, not {answer.get('value')}"
    return fault, f"the packing is proper and has the value {value}; that it is best is not checked"
