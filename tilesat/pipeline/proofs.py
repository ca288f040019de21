"""Who writes the proof of a refutation, and about which formula.

A solver that can write proofs has the method ``prove``. Everything else about them is decided here.
"""

from collections.abc import Mapping
from typing import Any

from tilesat.cover.named_cover import Problem
from tilesat.encodings.recipe import Recipe
from tilesat.errors import WrongAnswer
from tilesat.model import Prove, Tiling
from tilesat.runtime.events import Credited
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import Solver, ask, refusal


def prover_for(solver: Solver, problem: Problem) -> Solver:
    """Return the solver that writes the proof for a refutation by ``solver``.

    If ``solver`` has a formulation that suits the problem, the proof is about that formulation.
    Its at-most-one encoding is not kept: every proof is about the pairwise encoding.
    """
    recipe = solver.formula_recipe()
    if recipe is None or recipe.why_not(problem):
        return registry.find("auto")()
    has_encodings = "encoding" in solver.settings
    if not has_encodings and not refusal(solver, problem, Prove()):
        return solver
    return registry.find("sat")(formulation=recipe.formulation, dominance=recipe.dominance)


def proof_certificate(problem: Problem, solver: Solver, run: Run) -> Mapping[str, Any]:
    """Refute again, with a proof, a whole problem that a solver has refuted without one."""
    with run.step("certify"):
        prover = prover_for(solver, problem)
        proved = ask(prover, problem, Prove(any_formulation=True), run.without(Credited))
    if isinstance(proved, Tiling):
        raise called_untileable_wrongly()
    return proved.certificate or {}


def is_proof_for(solver: Solver, certificate: Mapping[str, Any]) -> bool:
    """Say whether a certificate is a proof about the formulation that a solver works on."""
    formulation = (solver.formula_recipe() or Recipe()).formulation
    is_about_it = certificate.get("formulation", "cover") == str(formulation)
    return certificate.get("kind") == "drat" and is_about_it


def called_untileable_wrongly() -> WrongAnswer:
    """Return the error for a prover that has found a tiling."""
    return WrongAnswer("the instance was called untileable, but a SAT solver tiles it")
