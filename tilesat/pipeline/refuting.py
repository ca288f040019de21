"""Finish the refutation of an instance with a certificate."""

from dataclasses import replace

from tilesat.model import Tiling, Untileable
from tilesat.pipeline.checked import check_certificate
from tilesat.pipeline.job import Job
from tilesat.pipeline.proofs import proof_certificate
from tilesat.presolve.short_argument import in_words, short_argument
from tilesat.presolve.split import Part
from tilesat.runtime import clock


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


def in_whole(refutation: Untileable, part: Part, *, is_only_part: bool) -> Untileable:
    """Restate the refutation of a part in the coordinates of the whole board."""

    def moved(cell: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(x + shift for x, shift in zip(cell, part.offset, strict=True))

    if not is_only_part:
        first = list(moved(part.instance.board.cells[0]))
        refutation = replace(
            refutation, reason=f"The part with cell {first} has no tiling. {refutation.reason}"
        )
    if any(part.offset):
        obstruction = {moved(cell): weight for cell, weight in refutation.obstruction.items()}
        refutation = replace(refutation, obstruction=obstruction)
    return refutation
