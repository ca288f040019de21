"""Run a task in a worker, and hold it to its limits from outside."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from tilesat import clock
from tilesat.errors import InputError, LimitReached
from tilesat.model.arguments import settle, whole
from tilesat.model.results import Result, Unknown
from tilesat.solvers.run import Journal, Progress, Run
from tilesat.solvers.worker import Send, Worker

R = TypeVar("R", bound=Result)
T = TypeVar("T")

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Resources:
    """What a run may use: ``timeout`` in seconds, ``memory`` in GB, and ``jobs`` cores.

    Without ``memory`` a run may take 85% of the machine's.
    """

    timeout: float | None = None
    memory: float | None = None
    jobs: int = 1
    seed: int = 0
    checkpoint: str | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for name in ("timeout", "memory", "jobs"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and float(value) > 0):
                raise InputError(f"{name} must be a number above zero, not {value!r}")
        settle(self, jobs=whole(self.jobs, "jobs"))

    @property
    def unlimited(self) -> bool:
        """Whether nothing was asked for that takes a worker."""
        return not (self.timeout or self.memory or self.checkpoint or self.scheduler)

    @property
    def memory_bytes(self) -> float:
        """The memory limit in force."""
        if self.memory is not None:
            return self.memory * 1e9
        machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        with contextlib.suppress(OSError, ValueError):
            machine = min(machine, int(Path("/sys/fs/cgroup/memory.max").read_text()))
        return 0.85 * machine


def supervised(
    task: Callable[[Run], R], resources: Resources, journal: Journal | None = None
) -> R | Unknown:
    """Return the task's result with its times and statistics, or `Unknown` if a limit ends it."""
    journal = journal or Journal(resources.progress)

    def timed(run: Run) -> R:
        began = clock.now()
        result = task(run)
        return replace(result, seconds=clock.now() - began)

    result: R | Unknown
    with _start(timed, resources) as worker:
        try:
            [result] = _watch(worker, resources, journal)
        except LimitReached as limit:
            result = Unknown(limit.cause, seconds=worker.elapsed)
            journal.cut_off(worker.elapsed)
    usage = {"cpu_seconds": worker.cpu_seconds, "peak_memory": worker.peak_memory}
    return replace(result, stats=journal.stats | usage, steps=tuple(journal.steps))


def unsupervised(task: Callable[[Run], R], resources: Resources, journal: Journal) -> R | Unknown:
    """Like `supervised`, but in this process, which saves a small job some milliseconds."""
    run = Run(resources.jobs, resources.seed, resources.memory_bytes, send=journal.receive)
    began, cpu = clock.now(), clock.cpu()
    result: R | Unknown
    previous, clock.listener = clock.listener, lambda event: journal.receive(event, None)
    try:
        result = task(run)
    except MemoryError:
        result = Unknown("memory")
    finally:
        clock.listener = previous
    stats = journal.stats | {"cpu_seconds": clock.cpu() - cpu}
    return replace(result, seconds=clock.now() - began, stats=stats, steps=tuple(journal.steps))


def streamed(task: Callable[[Run], Iterable[T]], resources: Resources) -> Generator[T, None, None]:
    """Yield what the task yields, and raise `LimitReached` if a limit ends it early."""

    def feed(run: Run) -> None:
        for item in task(run):
            run.send("item", item)

    with _start(feed, resources) as worker:
        for item in _watch(worker, resources, Journal(resources.progress)):
            if item is not None:
                yield item


def _start(task: Callable[[Run], Any], resources: Resources) -> Worker:
    def serve(send: Send) -> Any:
        where = resources.checkpoint, resources.scheduler
        return task(Run(resources.jobs, resources.seed, resources.memory_bytes, *where, send=send))

    return Worker(serve)


def _watch(worker: Worker, resources: Resources, journal: Journal) -> Generator[Any, None, None]:
    """Yield the worker's items, and then its return value."""
    timeout, memory = resources.timeout or math.inf, resources.memory_bytes
    next_poll = _POLL_SECONDS
    while True:
        wait = _POLL_SECONDS if worker.starting_up else min(next_poll, timeout) - worker.elapsed
        try:
            events = list(worker.events(max(0.0, wait)))
        except MemoryError:
            raise LimitReached("memory") from None
        for event, value in events:
            if event in ("item", "done"):
                yield value
                if event == "done":
                    return
            else:
                journal.receive(event, value, worker.elapsed)
        if worker.elapsed >= timeout:
            raise LimitReached("time")
        if worker.elapsed >= next_poll:
            next_poll = worker.elapsed + _POLL_SECONDS
            if worker.memory() > memory:
                raise LimitReached("memory")
