"""Who writes the proof of a refutation, and about which formula.

A solver that can write proofs has the method ``prove``. Everything else about them is decided here.
"""

from collections.abc import Mapping
from typing import Any

from tilesat.cover.named_cover import Problem
from tilesat.cover.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.errors import Declined, WrongAnswer
from tilesat.model import Instance, Prove, Tiling, Untileable, two_bars
from tilesat.runtime import clock
from tilesat.runtime.events import Credited
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import Solver, ask, refusal


def prover_for(solver: Solver, problem: Problem) -> Solver:
    """Return the solver that writes the certificate for a refutation by ``solver``.

    If ``solver`` has a formulation that suits the problem, the proof comes from that formulation.
    Its at-most-one encoding is not kept: every proof is about the pairwise encoding.
    """
    recipe = solver.formula_recipe()
    if recipe is None or recipe.why_not(problem):
        return registry.find("auto")()
    has_encodings = "encoding" in solver.settings
    if not has_encodings and not refusal(solver, problem, Prove()):
        return solver
    return registry.find("sat")(formulation=recipe.formulation, dominance=recipe.dominance)


def has_own_formula(solver: Solver, problem: Problem) -> bool:
    """Say whether a solver's DRAT proofs are about another formula than the plain CNF."""
    recipe = solver.formula_recipe()
    if recipe is None or recipe.why_not(problem):
        return False
    return recipe.dominance or not recipe.is_cover


def proof_certificate(problem: Problem, solver: Solver, run: Run) -> Mapping[str, Any]:
    """Refute again, with a proof, a whole problem that a solver has refuted without one."""
    with run.step("certify"):
        proved = ask(prover_for(solver, problem), problem, Prove(), run.without(Credited))
    if isinstance(proved, Tiling):
        raise called_untileable_wrongly()
    return certificate_of(proved)


def certificate_of(proved: Untileable) -> Mapping[str, Any]:
    """Return the certificate that holds a prover's proof, in whichever format that is."""
    with clock.importing():
        from tilesat.formats.certificates import of_lrat

    return of_lrat(proved.proof) if proved.proof else proved.certificate or {}


def extends_to_plain_cnf(problem: Problem, certificate: Mapping[str, Any]) -> bool:
    """Say whether a valid DRAT proof about the formulation ``height`` needs no trust in that.

    It does not if the proof can be made into one about the plain CNF, which the checker accepts.
    """
    with clock.importing():
        from tilesat.checking.certificates import flaw_in_steps
        from tilesat.encodings.formulations.height import Height
        from tilesat.formats.certificates import recipe_in
        from tilesat.formats.lrat import batches_of
        from tilesat.proving.heights import proof_from_drat

    recipe = recipe_in(certificate)
    is_just_height = type(recipe.formulation) is Height and recipe == Recipe(recipe.formulation)
    if not is_just_height or not isinstance(problem, Instance):
        return False
    if problem.rules or two_bars(problem.rest) is None:
        return False
    try:
        proof = proof_from_drat(placements(problem.rest), certificate["proof"])
    except (Declined, WrongAnswer):
        return False
    return flaw_in_steps(problem, batches_of(proof)) is None


def called_untileable_wrongly() -> WrongAnswer:
    """Return the error for a prover that has found a tiling."""
    return WrongAnswer("the instance was called untileable, but a SAT solver tiles it")
