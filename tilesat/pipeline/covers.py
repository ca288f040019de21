"""How a question about an exact cover without a board is answered. There is no presolve."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from tilesat.cover.named_cover import NamedCover
from tilesat.errors import InputError
from tilesat.model import (
    Count,
    Counted,
    Enumerate,
    Estimate,
    Estimated,
    Prove,
    Question,
    Result,
    Sample,
    Solve,
    Tileable,
    Tiling,
    Untileable,
)
from tilesat.pipeline.checked import check_any_proof, check_certificate, checked
from tilesat.pipeline.counting import checked_count
from tilesat.pipeline.estimating import checked_estimate
from tilesat.pipeline.job import credit
from tilesat.pipeline.proofs import proof_certificate
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver, ask


def answer_about_cover(
    cover: NamedCover, question: Question[Any], solver: Solver, run: Run
) -> Result | Iterator[Tiling]:
    """Return the result, or the solutions if the question is for a stream of them."""
    credit(solver, run)
    found = ask(solver, cover, question, run)
    match question:
        case Count():
            return Counted(question.reduced(checked_count(found)), question.mod)
        case Estimate():
            estimate = checked_estimate(found)
            return estimate if isinstance(estimate, Estimated) else Counted(estimate)
        case Enumerate():
            return itertools.islice(found, question.limit)
        case Sample():
            return cast(Iterator[Tiling], found)
    if not isinstance(found, Untileable):
        return Tileable(checked(cover, found, question))
    if isinstance(question, Solve) and question.certify:
        certificate = proof_certificate(cover, solver, run)
        check_certificate(cover, certificate, run)
        return replace(found, certificate=certificate)
    check_any_proof(cover, found, question, run)
    return found


def check_needs_no_board(question: Question[Any]) -> None:
    """Refuse a question that is about a board or its pieces."""
    if not isinstance(question, Solve | Prove | Count | Estimate | Enumerate | Sample):
        raise InputError(f"an exact cover has no board, which it takes to {question.verb}")
    flags = set(question.features)
    if isinstance(question, Enumerate) and question.distinct:
        flags.add("distinct")
    if isinstance(question, Solve) and question.core:
        flags.add("core")
    if flags:
        raise InputError(f"an exact cover has no board and no pieces, which --{min(flags)} needs")
