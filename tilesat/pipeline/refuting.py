"""Finish the refutation of an instance: in words, and on request with a certificate."""

from dataclasses import replace

from tilesat.cover.placing import placements
from tilesat.model import Instance, Tiling, Untileable, two_bars
from tilesat.pipeline.checked import check_certificate
from tilesat.pipeline.job import Job
from tilesat.pipeline.proofs import proof_certificate
from tilesat.presolve.split import split
from tilesat.runtime import clock

#: Both the LP and `centre` refute a board by weights on its cells. The LP's weights are easier to
#: read, but on more cells than this it is slower than most refutations, so two bars get `centre`.
_LP_AREA = 1_000


def in_words(refutation: Untileable, forced: Tiling) -> Untileable:
    """Return a refutation without its certificate, and with the ``forced`` tiles in its reason.

    The ``refutation`` that is given is about what is left once those tiles are down.
    """
    reason = refutation.reason
    if len(forced):
        tiles = (
            "one placement that is" if len(forced) == 1 else f"{len(forced)} placements that are"
        )
        reason = f"Lay the {tiles} the only way left to cover some cell. {reason}"
    return replace(refutation, reason=reason, certificate=None)


def certified(job: Job, refutation: Untileable, forced: Tiling) -> Untileable:
    """Like `in_words`, with a checked certificate: a short argument, or else a proof."""
    with clock.importing():
        from tilesat.formats.certificates import of_argument

    instance = job.instance
    if refutation.certificate is None:
        with job.run.step("look for a short argument"):
            if short := short_argument(instance.after(instance.placed), job.run.memory):
                refutation, forced = short
    if refutation.certificate is None:
        certificate = proof_certificate(job.rest, job.solver, job.run)
    else:
        certificate = of_argument(refutation, forced)
    check_certificate(instance, certificate, job.run)
    return replace(in_words(refutation, forced), certificate=certificate)


def short_argument(instance: Instance, memory: float) -> tuple[Untileable, Tiling] | None:
    """Look for a refutation far shorter than a DRAT proof: by presolve, or by weights on cells.

    Return it with the forced tiles that it assumes, or ``None`` if none is found.
    """
    presolved = split(instance)
    if presolved.refutation:
        return presolved.refutation, presolved.forced
    with clock.importing():
        from tilesat.presolve.centre import centre
        from tilesat.presolve.linear import by_weights

    cover = placements(instance)
    if instance.board.area > _LP_AREA and two_bars(instance):
        _, refutation = centre(cover, memory)
    else:
        refutation = by_weights(cover)
    return (refutation, Tiling()) if refutation else None
