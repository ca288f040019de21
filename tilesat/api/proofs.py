"""Write the proof of a refutation to a file, for an outside checker."""

from collections.abc import Mapping
from typing import Any, Unpack, cast

from tilesat.api.options import Options, RunOptions, result_of
from tilesat.cover.named_cover import Problem
from tilesat.errors import LimitReached
from tilesat.files import StrPath, write_file
from tilesat.model import Instance, Prove, Unknown, Untileable
from tilesat.pipeline.proofs import called_untileable_wrongly, is_proof_for, prover_for
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy


def write_proof(
    refutation: Untileable,
    path: StrPath,
    solver: str | Solver | Strategy,
    **options: Unpack[RunOptions],
) -> list[str]:
    """Write a DRAT proof, and return the flags with which ``export`` writes its formula.

    The proof is about the formulation of the ``solver`` that refuted, or about the plain one if
    that solver has none. The problem is refuted again, unless the refutation's certificate is such
    a proof already.
    """
    refuter = Strategy.of(solver).solver
    certificate = refutation.certificate or {}
    if not is_proof_for(refuter, certificate):
        certificate = _proved_anew(cast(Problem, refutation.instance), refuter, options)
    write_file(path, "".join(f"{line}\n" for line in certificate["proof"]))
    flags = [
        f"--{key} {certificate[key]}" for key in ("encoding", "formulation") if key in certificate
    ]
    if certificate.get("dominance"):
        flags.append("--dominance")
    return flags


def _proved_anew(problem: Problem, refuter: Solver, options: RunOptions) -> Mapping[str, Any]:
    rest = problem.rest if isinstance(problem, Instance) else problem
    with_prover = cast(Options, {**options, "solver": prover_for(refuter, rest)})
    proved = result_of(problem, Prove(), with_prover)
    if isinstance(proved, Unknown):
        raise LimitReached(proved.cause)
    if not isinstance(proved, Untileable):
        raise called_untileable_wrongly()
    return proved.certificate or {}
