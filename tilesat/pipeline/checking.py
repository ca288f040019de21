"""The last step of an answer: a tiling is checked, and a refutation certified on request."""

from dataclasses import replace

from tilesat.encodings.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.errors import WrongAnswer
from tilesat.model import Instance, Question, Tiling, Untileable, fault_in
from tilesat.pipeline.job import Job
from tilesat.presolve.split import split
from tilesat.runtime import clock
from tilesat.solvers.cnf_solver import CnfSolver


def checked(instance: Instance, tiling: Tiling, question: Question) -> Tiling:
    """Return the tiling if it is a proper answer to the question, or raise `WrongAnswer`."""
    if fault := fault_in(instance, tiling, partial=question.partial, maximal=question.saturated):
        raise WrongAnswer(f"the solver gave a wrong tiling: {fault}")
    return tiling


def certified(job: Job, refutation: Untileable, forced: Tiling, wanted: bool) -> Untileable:
    """Finish a refutation that holds once ``forced`` is down, with a certificate if wanted."""
    instance, run = job.instance, job.run
    if wanted and refutation.certificate is None and "bare" not in instance.demands:
        with run.step("look for a short argument"):
            refutation, forced = _argument(instance.after(instance.placed)) or (refutation, forced)
    reason = refutation.reason
    if len(forced):
        tiles = (
            "the one placement that is"
            if len(forced) == 1
            else f"the {len(forced)} placements that are"
        )
        reason = f"Lay {tiles} the only way left to cover some cell. {reason}"
    if not wanted:
        return replace(refutation, reason=reason, certificate=None)
    with clock.importing():
        from tilesat.certificates import make, verify

    with run.step("certify"):
        if refutation.certificate is None:
            proved = make.by_drat(instance, _recipe(job))
            if isinstance(proved, Tiling):
                raise WrongAnswer("the instance was called untileable, but CaDiCaL tiles it")
            certificate = proved.certificate
        else:
            certificate = make.from_obstruction(refutation, forced)
            if flaw := verify.flaw_in(instance, certificate):
                raise WrongAnswer(f"the solver gave a wrong refutation: {flaw}")
    return replace(refutation, reason=reason, certificate=certificate)


def _recipe(job: Job) -> Recipe:
    """A proof is about the formulation that found the refutation, if that suits the whole board."""
    if isinstance(job.solver, CnfSolver):
        own = Recipe(job.solver.recipe.formulation, dominance=job.solver.recipe.dominance)
        if not own.why_not(job.rest):
            return own
    return Recipe()


def _argument(instance: Instance) -> tuple[Untileable, Tiling] | None:
    """Return a refutation far shorter than a DRAT proof, and the tiles that it assumes."""
    pieces = split(instance)
    if pieces.refutation:
        return pieces.refutation, pieces.forced
    with clock.importing():
        from tilesat.presolve.linear import by_weights

    refutation = by_weights(placements(instance))
    return (refutation, Tiling()) if refutation else None
