"""Estimate a count, as the product of the counts and estimates of the parts that presolve leaves.

The parts' estimates are independent, so the errors of their logarithms add in squares. A part that
occurs several times is estimated once, and its error counts that many times.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from tilesat.errors import Declined
from tilesat.model import Counted, Estimate, Estimated, Instance
from tilesat.pipeline.counting import checked_count, weight_of_tiles
from tilesat.pipeline.job import Job
from tilesat.runtime.events import Approximated, Found

#: The relative error to which all parts but the last are estimated at first. From then on there is
#: an interval for the whole as soon as there is one for the last part.
_ROUGH_ERROR = 1.0


@dataclass
class _Product:
    """An exact ``factor``, times the answer for each part as often as it ``repeats``."""

    factor: int
    repeats: Counter[Instance]
    answers: dict[Instance, int | Estimated] = field(default_factory=dict)

    @property
    def exact_factor(self) -> int:
        """The product of all that is known exactly."""
        counts = (
            answer ** self.repeats[part]
            for part, answer in self.answers.items()
            if not isinstance(answer, Estimated)
        )
        return self.factor * math.prod(counts)

    @property
    def estimated_parts(self) -> list[Instance]:
        """The parts whose answers are estimates."""
        return [part for part, answer in self.answers.items() if isinstance(answer, Estimated)]

    def total(self) -> Counted | Estimated:
        """Return the product of the answers so far."""
        if not self.estimated_parts or not self.exact_factor:
            return Counted(self.exact_factor)
        log10 = math.log10(self.exact_factor)
        below = above = 0.0
        for part in self.estimated_parts:
            estimate = cast(Estimated, self.answers[part])
            low, high = estimate.interval
            log10 += self.repeats[part] * estimate.log10
            below = math.hypot(below, self.repeats[part] * (estimate.log10 - low))
            above = math.hypot(above, self.repeats[part] * (high - estimate.log10))
        return Estimated(log10, (log10 - below, log10 + above))

    def with_interim(self, part: Instance, interim: Approximated) -> Approximated:
        """Restate a part's interim estimate for the whole, unless its rough one is still closer."""
        latest = cast(Estimated | None, interim.result)
        rough = cast(Estimated | None, self.answers.get(part))
        estimates = [each for each in (latest, rough) if each is not None]
        if not estimates:
            return interim
        closest = min(estimates, key=lambda each: each.error)
        return Approximated(replace(self, answers=self.answers | {part: closest}).total())

    def with_bound(self, part: Instance, found: Found) -> Found:
        """Restate a part's lower bound for the whole. An estimated part has at least one tiling."""
        return Found(self.exact_factor * found.count ** self.repeats[part])


def estimate(question: Estimate, job: Job) -> Counted | Estimated:
    """Answer an estimate."""
    if question.weighted and any(piece.weight < 0 for piece in job.instance.pieces):
        raise Declined("negative weights may cancel, so only `count` takes them")
    split = job.split(question)
    if split.refutation:
        return Counted(0)
    laid = job.instance.settled.uses() + split.forced.uses()
    factor = weight_of_tiles(job.instance, laid) if question.weighted else 1
    product = _Product(factor, Counter(part.instance for part in split.parts))
    if not split.parts or not factor:
        return product.total()
    seeds = random.Random(str(question.seed))

    def answer_for(part: Instance, error: float, *, speaks_for_the_whole: bool) -> int | Estimated:
        run = job.run.without(Approximated, Found)
        if speaks_for_the_whole:
            run = job.run.restating(Approximated, partial(product.with_interim, part))
            run = run.restating(Found, partial(product.with_bound, part))
        if question.weighted:  # A bound on the number of tilings says nothing of their weights.
            run = run.without(Found)
        asked = replace(question, error=error, seed=seeds.getrandbits(64))
        return checked_estimate(job.ask(part, asked, run))

    *smaller, largest = product.repeats
    for part in smaller:
        rough = max(question.error, _ROUGH_ERROR)
        product.answers[part] = answer_for(part, rough, speaks_for_the_whole=False)
        if not product.exact_factor:
            return Counted(0)
    to_refine = [largest, *product.estimated_parts]
    for part in to_refine:
        log_error = math.log1p(question.error) / math.sqrt(len(to_refine))
        error = math.expm1(log_error / product.repeats[part])
        known = product.answers.get(part)
        if not isinstance(known, Estimated) or known.error > error:
            product.answers[part] = answer_for(part, error, speaks_for_the_whole=True)
        if not product.exact_factor:
            return Counted(0)
        if product.estimated_parts:
            job.run.report(Approximated(product.total()))
    return product.total()


def checked_estimate(answer: object) -> int | Estimated:
    """Return a solver's estimate, or its exact count as a whole number."""
    return answer if isinstance(answer, Estimated) else checked_count(answer)
