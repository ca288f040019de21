"""In the caller's process: have requests done, here or in workers, and make results of them."""

import math
import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

from tilesat.errors import LimitReached, TilesatError
from tilesat.model import Result, Tiling
from tilesat.pipeline.journal import Journal, limit_that_ended
from tilesat.pipeline.request import Request
from tilesat.pipeline.timeline import Timelines
from tilesat.runtime import clock, command
from tilesat.runtime.events import Streamed
from tilesat.runtime.launch import launch
from tilesat.runtime.messages import Terms
from tilesat.runtime.race import NeedsWorker
from tilesat.runtime.run import Progress
from tilesat.runtime.server_link import Ending
from tilesat.runtime.usage import own_peak


def perform(request: Request, show: Progress | None = None) -> Result:
    """Answer a request: in a worker, unless it is small and has no limit."""
    if _is_small_and_unlimited(request):
        executor = replace(request.run.executor, may_fork=False)
        with suppress(NeedsWorker):  # If it comes to a race, start again in a worker.
            return perform_here(replace(request, run=replace(request.run, executor=executor)), show)
    journal = Journal(show)
    *_, ending = _in_a_worker(request, journal)
    return journal.result(request, cast(Ending, ending))


def _is_small_and_unlimited(request: Request) -> bool:
    run = request.run
    if run.limits.need_a_watcher or run.executor.parts_travel or request.is_foreign:
        return False
    return not request.solver.needs_worker(request.problem, request.question)


def perform_here(request: Request, show: Progress | None = None) -> Result:
    """Answer a request in this thread, with no limit but the memory that the solver heeds."""
    journal = Journal(show)
    began = clock.now()
    began_with_start_up = time.perf_counter()
    cpu_before = clock.cpu()
    value = None
    error = None
    try:
        with clock.listening(journal.receive):
            value = request(journal.receive)
    except MemoryError as out_of_memory:
        error = out_of_memory
    ending = Ending(
        value,
        error,
        seconds=clock.now() - began,
        elapsed=time.perf_counter() - began_with_start_up,
        cpu_seconds=clock.cpu() - cpu_before,
        peak_memory=own_peak(),
    )
    return journal.result(request, ending)


def stream(request: Request, show: Progress | None = None) -> Generator[Tiling, None, None]:
    """Yield tilings as the worker finds them. Closing the generator kills the worker."""
    with closing(_in_a_worker(request, Journal(show))) as items:
        for item in items:
            if isinstance(item, Tiling):
                yield item
            elif cause := limit_that_ended(item):
                raise LimitReached(cause)


def _in_a_worker(request: Request, journal: Journal) -> Generator[Tiling | Ending, None, None]:
    """Yield the tilings that a worker streams, and last its `Ending`. The rest is journalled."""
    limits = request.run.limits
    wall_seconds = math.inf if limits.by_cpu else limits.timeout
    task = request.task(Terms(deadline=command.deadline(wall_seconds)))
    with closing(launch([task])) as all_news:
        for _, content, seconds in all_news:
            if isinstance(content, Ending):
                yield content
            elif isinstance(content, Streamed):
                yield cast(Tiling, content.solution)
            else:
                journal.receive(content, seconds)


class Performed(NamedTuple):
    """A request's index, its result or error, and the seconds that it took, start-up included."""

    number: int
    outcome: Result | TilesatError
    elapsed: float
    timelines: Timelines


def perform_all(
    requests: Sequence[Request], terms: Terms, show: Progress | None = None, **launching: Any
) -> Generator[Performed, None, None]:
    """Do some requests in workers, and yield each as it ends. ``launching`` goes to `launch`."""
    journals: dict[int, Journal] = {}
    tasks = [request.task(terms) for request in requests]
    with closing(launch(tasks, **launching)) as all_news:
        for number, content, seconds in all_news:
            journal = journals.setdefault(number, Journal(show))
            if not isinstance(content, Ending):
                journal.receive(content, seconds)
                continue
            del journals[number]
            outcome: Result | TilesatError
            timelines: Timelines = {}
            try:
                outcome = journal.result(requests[number], content)
                timelines = journal.timelines(requests[number])
            except TilesatError as error:
                outcome = error
            yield Performed(number, outcome, content.elapsed, timelines)
