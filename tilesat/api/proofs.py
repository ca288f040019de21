"""Write the proof of a refutation to a file, for an outside checker."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any, cast

from tilesat.api.options import Options, result_of
from tilesat.cover.named_cover import Problem
from tilesat.errors import LimitReached
from tilesat.files import StrPath, write_file
from tilesat.formats.lrat import drat_text, is_lrat_name, lrat_text
from tilesat.model import Instance, Prove, Unknown, Untileable
from tilesat.pipeline.proofs import called_untileable_wrongly, has_own_formula, prover_for
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy

#: The options of a refutation that hold for its proof too.
_KEPT_OPTIONS = ("timeout", "limit_by", "memory", "progress")


def write_proof(refutation: Untileable, path: StrPath, options: Mapping[str, Any]) -> list[str]:
    """Write a proof, and return the flags with which ``export`` writes its formula.

    A file named ``.lrat`` gets LRAT, about the plain CNF. Any other gets DRAT, about the
    formulation of the solver that refuted, or about the plain CNF if that solver has none. The
    problem is refuted again, unless the refutation's certificate is such a proof already.
    ``options`` are those that led to the refutation.
    """
    problem = cast(Problem, refutation.instance)
    rest = problem.rest if isinstance(problem, Instance) else problem
    refuter = Strategy.of(options.get("solver", "auto")).solver
    certificate = refutation.certificate or {}
    kind = "lrat" if is_lrat_name(path) else "drat"
    if certificate.get("kind") != kind and kind == "drat" and has_own_formula(refuter, rest):
        proved = _proved_anew(problem, Prove("drat"), prover_for(refuter, rest), options)
        certificate = proved.certificate or {}

    text: Iterable[str]
    if certificate.get("kind") == kind:
        text = (f"{line}\n" for line in certificate["proof"])
        flags = _export_flags(certificate)
    else:
        proof = _proved_anew(problem, Prove("lrat"), "auto", options).proof
        assert proof is not None
        text = lrat_text(proof) if kind == "lrat" else drat_text(proof)
        flags = []
    write_file(path, text, compress=True)
    return flags


def _proved_anew(
    problem: Problem, question: Prove, prover: str | Solver, options: Mapping[str, Any]
) -> Untileable:
    kept = {key: options[key] for key in _KEPT_OPTIONS if key in options}
    proved = result_of(problem, question, cast(Options, kept | {"solver": prover}))
    if isinstance(proved, Unknown):
        raise LimitReached(proved.cause)
    if not isinstance(proved, Untileable):
        raise called_untileable_wrongly()
    return proved


def _export_flags(certificate: Mapping[str, Any]) -> list[str]:
    flags = []
    if "formulation" in certificate:
        flags.append(f"--formulation {shlex.quote(certificate['formulation'])}")
    if certificate.get("dominance"):
        flags.append("--dominance")
    return flags
