"""Finish the refutation of an instance with a certificate."""

from dataclasses import replace

from tilesat.model import Tiling, Untileable
from tilesat.pipeline.checked import check_certificate
from tilesat.pipeline.job import Job
from tilesat.pipeline.proofs import proof_certificate
from tilesat.presolve.short_argument import in_words, short_argument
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
