"""The last step of an answer: a tiling is checked, and a refutation certified on request."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tilesat.cover.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.errors import WrongAnswer
from tilesat.model import Instance, Question, Tiling, Untileable, fault_in, two_bars
from tilesat.model.questions import Certify
from tilesat.pipeline.job import Job
from tilesat.presolve.split import split
from tilesat.runtime import clock
from tilesat.solvers import registry
from tilesat.solvers.bases.cnf import CnfSolver
from tilesat.solvers.contract import ask

#: The LP's weights are the easier to read, but on more cells it takes longer than most refutations.
_LP_AREA = 1_000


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
            short = short_argument(instance.after(instance.placed), run.memory)
            refutation, forced = short or (refutation, forced)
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
        from tilesat.checking import certificates, make

    if refutation.certificate is None:
        with run.step("certify"):
            certificate = _proof(job)
    else:
        certificate = make.from_obstruction(refutation, forced)
    with run.step("check"):
        if flaw := certificates.flaw_in(instance, certificate):
            raise WrongAnswer(f"the solver gave a wrong refutation: {flaw}")
    return replace(refutation, reason=reason, certificate=certificate)


def _proof(job: Job) -> Mapping[str, Any]:
    """Refute the whole board again, with a proof: in the solver's formulation, if it has one."""
    from tilesat.checking.make import by_drat

    solver = job.solver
    if isinstance(solver, CnfSolver):
        own = Recipe(solver.recipe.formulation, dominance=solver.recipe.dominance)
        proved = by_drat(job.instance, Recipe() if own.why_not(job.rest) else own)
    else:
        prover = registry.find("auto")() if solver.refusal(job.rest, Certify()) else solver
        proved = ask(prover, job.rest, Certify(), job.run.relaying(answered=None))
    if isinstance(proved, Tiling):
        raise WrongAnswer("the instance was called untileable, but a SAT solver tiles it")
    return proved.certificate or {}


def short_argument(instance: Instance, memory: float) -> tuple[Untileable, Tiling] | None:
    """Return a refutation far shorter than a DRAT proof, and the tiles that it assumes."""
    pieces = split(instance)
    if pieces.refutation:
        return pieces.refutation, pieces.forced
    with clock.importing():
        from tilesat.presolve.centre import centre
        from tilesat.presolve.linear import by_weights

    cover, large = placements(instance), instance.board.area > _LP_AREA and two_bars(instance)
    refutation = centre(cover, memory)[1] if large else by_weights(cover)
    return (refutation, Tiling()) if refutation else None
