"""How each question is answered: presolve, hand the parts to the solver, join, and check.

A new question registers one function with `answer`.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import singledispatch

from tilesat.errors import WrongAnswer
from tilesat.model import (
    Count,
    CountByLength,
    Counted,
    CountRoutes,
    Enumerate,
    FindRoute,
    Instance,
    Optimal,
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
from tilesat.pipeline import counting, symmetry
from tilesat.pipeline.checking import certified, checked
from tilesat.pipeline.job import Job
from tilesat.presolve.split import Part, Split
from tilesat.runtime import clock
from tilesat.runtime.run import Run


@singledispatch
def answer(question: Question, job: Job) -> Result | Iterator[Tiling]:
    """Return the result, or the tilings if the question ``streams``."""
    raise NotImplementedError


answer.register(Count, counting.count)


@answer.register
def _find(question: Solve | Optimize, job: Job) -> Result:
    """One packing of each part makes a packing of the whole."""
    split, instance = job.split(question), job.instance
    done, refutation = [instance.settled, split.forced], split.refutation
    memo: dict[Instance, Tiling | Untileable] = {}
    for part in split.parts:
        if part.instance not in memo:
            run = job.run.relaying(best=None, bound=None)
            if isinstance(question, Optimize) and part is split.parts[-1]:
                run = _completing(question, job, Tiling.join(done), part)
            memo[part.instance] = job.ask(part.instance, question, run)
        found = memo[part.instance]
        if isinstance(found, Untileable):
            refutation = _in_whole(found, part, alone=len(split.parts) == 1)
            break
        done.append(found.shifted(part.offset))
    if refutation:
        wanted = isinstance(question, Solve) and question.certify
        result = certified(job, refutation, split.forced, wanted)
        if isinstance(question, Solve) and question.core:
            return _with_core(job, result, refutation, split.forced)
        return result
    with job.run.step("check"):
        tiling = checked(instance, Tiling.join(done), question)
    if isinstance(question, Optimize):
        return Optimal(question.sign * question.total(instance, tiling), tiling, question.goal)
    return Tileable(tiling)


def _with_core(job: Job, result: Untileable, argument: Untileable, forced: Tiling) -> Untileable:
    """Add a core. The result is sent first, so that a limit cannot take it away."""
    with clock.importing():
        from tilesat.pipeline.cores import minimal_core

    job.run.send("refuted", result)
    with job.run.step("core"):
        core = minimal_core(job.rest, argument, forced, job.run)
    return replace(result, core=tuple(sorted(core)), core_minimal=True)


def _completing(question: Optimize, job: Job, done: Tiling, last: Part) -> Run:
    """Return a run in which news about the last part becomes news about the whole."""
    cost = question.total(job.instance, done)
    return job.run.relaying(
        best=lambda packing: Tiling.join([done, packing.shifted(last.offset)]),
        bound=lambda bound: cost + bound,
    )


@answer.register
def _prove(question: Prove, job: Job) -> Result:
    found: Tiling | Untileable = job.ask(job.rest, question)
    if isinstance(found, Untileable):
        return found
    return Tileable(checked(job.instance, Tiling.join([job.instance.settled, found]), question))


@answer.register
def _list(question: Enumerate, job: Job) -> Iterator[Tiling]:
    plain = Enumerate(None if question.distinct else question.limit)
    split = job.split(plain)
    tilings = _joined(
        job, split, _lazy_product([_stream(job, part, plain) for part in split.parts])
    )
    if question.distinct:
        tilings = filter(symmetry.representative_test(job.instance, question), tilings)
    return itertools.islice(tilings, question.limit)


@answer.register
def _sample(question: Sample, job: Job) -> Iterator[Tiling]:
    split = job.split(question)
    streams = [
        _stream(job, part, replace(question, seed=question.seed * len(split.parts) + number))
        for number, part in enumerate(split.parts)
    ]
    draws = zip(*streams, strict=False) if streams else itertools.repeat((), question.n)
    return _joined(job, split, draws)


def _stream(job: Job, part: Part, question: Question) -> Iterator[Tiling]:
    for tiling in job.ask(part.instance, question):
        yield tiling.shifted(part.offset)


def _joined(job: Job, split: Split, choices: Iterable[tuple[Tiling, ...]]) -> Iterator[Tiling]:
    for parts in () if split.refutation else choices:
        yield Tiling.join([job.instance.settled, split.forced, *parts])


@answer.register
def _series(question: CountByLength, job: Job) -> Series:
    found: Series = job.ask(job.instance, question)
    return found


@answer.register
def _count_routes(question: CountRoutes, job: Job) -> Counted:
    count = counting.whole(job.ask(job.instance, question))
    return Counted(Count(question.mod).reduced(count), question.mod)


@answer.register
def _find_route(question: FindRoute, job: Job) -> Result:
    if (route := job.ask(job.instance, question)) is None:
        return Unroutable("A complete sweep found no such route.")
    if fault := route_fault(route, question.spec):
        raise WrongAnswer(f"the solver gave a wrong route: {fault}")
    return Routed(route)


def _in_whole(refutation: Untileable, part: Part, alone: bool) -> Untileable:
    """Restate the refutation of a part in the coordinates of the whole board."""

    def moved(cell: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(x + shift for x, shift in zip(cell, part.offset, strict=True))

    if not alone:
        first = list(moved(part.instance.board.cells[0]))
        refutation = replace(
            refutation, reason=f"The part with cell {first} has no tiling. {refutation.reason}"
        )
    if any(part.offset):
        obstruction = {moved(cell): weight for cell, weight in refutation.obstruction.items()}
        refutation = replace(refutation, obstruction=obstruction)
    return refutation


def _lazy_product(streams: list[Iterator[Tiling]]) -> Iterator[tuple[Tiling, ...]]:
    """Yield every combination. Unlike ``itertools.product``, read no stream ahead of need.

    The last stream is read once and not stored, for it is usually the only one, and the longest.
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
