"""How each question about an instance is answered: presolve, ask about the parts, join, and check.

A new question registers one function with `answer`. Listed and sampled tilings are not checked
here, but one by one in `Request.__call__`, as they are sent.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import singledispatch
from typing import Any

from tilesat.errors import WrongAnswer
from tilesat.model import (
    Count,
    CountByLength,
    Counted,
    CountRoutes,
    Enumerate,
    Estimate,
    FindBackbone,
    FindMarginals,
    FindRoute,
    Instance,
    NearlyUniform,
    Optimize,
    Prove,
    Question,
    Result,
    Sample,
    Series,
    Solve,
    Tileable,
    Tiling,
    Untileable,
)
from tilesat.model.route import Routed, Unroutable, route_fault
from tilesat.pipeline import counting, estimating, marginals, optimizing, symmetry
from tilesat.pipeline.checked import check_any_proof, checked
from tilesat.pipeline.events import CoreShrunk
from tilesat.pipeline.job import Job
from tilesat.pipeline.refuting import certified, in_whole
from tilesat.presolve.short_argument import in_words
from tilesat.presolve.split import Part, Split
from tilesat.runtime import clock
from tilesat.runtime.events import Bounded, Improved


@singledispatch
def answer(question: Question[Any], job: Job) -> Result | Iterator[Tiling]:
    """Return the result, or the tilings if the question is for a stream of them."""
    raise NotImplementedError(f"pipeline/dispatch.py has no function for {question.kind}")


answer.register(Count, counting.count)
answer.register(Estimate, estimating.estimate)
answer.register(Optimize, optimizing.optimize)
answer.register(FindMarginals, marginals.marginals)
answer.register(FindBackbone, marginals.backbone)


@answer.register
def _find(question: Solve, job: Job) -> Result:
    """Find a tiling, by joining one from each part."""
    split = job.split(question)
    if split.refutation:
        return _refuted(job, question, split.refutation, split.forced)
    tilings = [job.instance.settled, split.forced]
    known: dict[Instance, Tiling | Untileable] = {}  # Equal parts are solved once.
    for part in split.parts:
        if part.instance not in known:
            run = job.run.without(Improved, Bounded)
            known[part.instance] = job.ask(part.instance, question, run)
        found = known[part.instance]
        if isinstance(found, Untileable):
            refutation = in_whole(found, part, is_only_part=len(split.parts) == 1)
            return _refuted(job, question, refutation, split.forced)
        tilings.append(found.shifted(part.offset))
    with job.run.step("check"):
        return Tileable(checked(job.instance, Tiling.join(tilings), question))


def _refuted(job: Job, question: Solve, refutation: Untileable, forced: Tiling) -> Untileable:
    """Add any certificate and core to a refutation of what is left after the ``forced`` tiles."""
    result = (
        certified(job, refutation, forced) if question.certify else in_words(refutation, forced)
    )
    if not question.core:
        return result
    with clock.importing():
        from tilesat.pipeline.cores import shrinking_cores

    with job.run.step("core"):
        for core in shrinking_cores(job.rest, refutation, forced, job.run):
            job.run.report(CoreShrunk(result, frozenset(core)))
    # At least one core is always yielded, and the last is minimal.
    return replace(result, core=tuple(sorted(core)), core_minimal=True)


@answer.register
def _prove(question: Prove, job: Job) -> Result:
    found = job.ask(job.rest, question)
    if isinstance(found, Untileable):
        check_any_proof(job.instance, found, question, job.run)
        return found
    return Tileable(checked(job.instance, Tiling.join([job.instance.settled, found]), question))


@answer.register
def _list(question: Enumerate, job: Job) -> Iterator[Tiling]:
    # With `distinct` most tilings are filtered out below, so the solver gets no limit.
    plain = Enumerate(None if question.distinct else question.limit)
    split = job.split(plain)
    streams = [_stream(job, part, plain) for part in split.parts]
    tilings = _joined(job, split, _lazy_product(streams))
    if question.distinct:
        tilings = filter(symmetry.representative_test(job.instance, question), tilings)
    return itertools.islice(tilings, question.limit)


@answer.register
def _sample(question: Sample, job: Job) -> Iterator[Tiling]:
    """Draw from each part independently, which makes the joined tilings uniform too."""
    split = job.split(question)
    # Each pair of a seed and a part gets a seed of its own, so that equal parts do not draw alike.
    streams = [
        _stream(job, part, replace(question, seed=question.seed * len(split.parts) + number))
        for number, part in enumerate(split.parts)
    ]
    # If presolve has left no part, each draw is just the tiles that are down already.
    draws = zip(*streams, strict=False) if streams else itertools.repeat((), question.n)
    return _joined(job, split, draws)


def _stream(job: Job, part: Part, question: Enumerate | Sample) -> Iterator[Tiling]:
    for tiling in job.ask(part.instance, question):
        yield _as_uniform_as([tiling], tiling.shifted(part.offset))


def _joined(job: Job, split: Split, choices: Iterable[tuple[Tiling, ...]]) -> Iterator[Tiling]:
    """Yield a tiling of the whole board for each choice of one tiling from each part."""
    if split.refutation:
        return
    for parts in choices:
        yield _as_uniform_as(parts, Tiling.join([job.instance.settled, split.forced, *parts]))


def _as_uniform_as(sources: Iterable[Tiling], tiling: Tiling) -> Tiling:
    """Return a tiling that is made of independent draws. Their distances from uniform add up."""
    distances = [source.distance for source in sources if isinstance(source, NearlyUniform)]
    return NearlyUniform(tiling, min(1.0, sum(distances))) if distances else tiling


@answer.register
def _series(question: CountByLength, job: Job) -> Series:
    return job.ask(job.instance, question)


@answer.register
def _count_routes(question: CountRoutes, job: Job) -> Counted:
    count = counting.checked_count(job.ask(job.instance, question))
    if question.mod is not None:
        count %= question.mod
    return Counted(count, question.mod)


@answer.register
def _find_route(question: FindRoute, job: Job) -> Result:
    route = job.ask(job.instance, question)
    if route is None:
        return Unroutable("A complete sweep found no such route.")
    if fault := route_fault(route, question.spec):
        raise WrongAnswer(f"the solver gave a wrong route: {fault}")
    return Routed(route)


def _lazy_product(streams: list[Iterator[Tiling]]) -> Iterator[tuple[Tiling, ...]]:
    """Yield every combination. Unlike ``itertools.product``, read no stream ahead of need.

    The first tiling of each stream makes the first combination. Then the streams are read to their
    ends in turn. Each new tiling is combined with every choice from the earlier streams, which are
    stored by then, and with the first tiling of each later stream. So a combination comes exactly
    once: in the turn of the last stream from which it has a tiling other than the first.

    The last stream is not stored, for it is usually the only one, and is of the largest part.
    """
    firsts = [next(stream, None) for stream in streams]
    if any(first is None for first in firsts):
        return
    seen = [[first] for first in firsts if first is not None]
    yield tuple(own[0] for own in seen)
    for at, stream in enumerate(streams):
        later = tuple(own[0] for own in seen[at + 1 :])
        for tiling in stream:
            for earlier in itertools.product(*seen[:at]):
                yield (*earlier, tiling, *later)
            if at + 1 < len(streams):
                seen[at].append(tiling)
