"""A run's options, and its channel for progress and statistics."""

from __future__ import annotations

import contextlib
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from tilesat import limits
from tilesat.arguments import of_type, positive, switch, text, whole
from tilesat.runtime import clock

#: Told what is going on, and the share that is done if that is known.
Progress = Callable[[str, float | None], None]

COMPILING = "compiling a kernel; this happens once, and later runs load it from the cache"
_PROGRESS_INTERVAL = 0.1


@dataclass
class Note:
    """Lets a step say how it ended."""

    outcome: str = "done"


@dataclass
class Run:
    """One run of a solver: every option that it has, from the public function to the kernel.

    Whatever is reported here is sent at once, so it survives the run being killed.
    """

    jobs: int = 1
    seed: int = 0
    #: Bytes that may be used.
    memory: float = math.inf
    #: A file in which a long search keeps its finished parts.
    checkpoint: str | None = None
    #: The address of a Dask scheduler that takes those parts.
    scheduler: str | None = None
    send: clock.Send = clock.ignore
    _: KW_ONLY
    #: Seconds that may be used: by the wall clock, or ``by_cpu``.
    timeout: float = math.inf
    by_cpu: bool = False
    #: The run is cut off once it has recorded more ``conflicts`` than this.
    conflicts: int | None = None
    presolve: bool = True
    #: Shows the progress, in the caller's process.
    show: Progress | None = None
    #: False in the caller's process, where a race must not be held.
    may_fork: bool = True
    _shown_at: float = field(default=0.0, init=False, repr=False)

    def __post_init__(self) -> None:
        self.jobs, self.seed = whole(self.jobs, "jobs", least=1), whole(self.seed, "seed", least=0)
        limits.enforce("jobs", self.jobs, "the number of jobs")
        self.timeout, self.memory = (
            positive(self.timeout, "timeout"),
            positive(self.memory, "memory"),
        )
        self.presolve = switch(self.presolve, "presolve")
        for name in ("checkpoint", "scheduler"):
            text(getattr(self, name) or "", name)
        for name, function in ("send", self.send), ("progress", self.show):
            of_type(function, Callable | None, name, "a function")

    def progress(self, text: str, done: float | None = None) -> None:
        """Say what is going on. It is cheap enough to call in a loop."""
        if self._due():
            self.send("progress", (text, done))

    def _due(self) -> bool:
        due = clock.now() - self._shown_at > _PROGRESS_INTERVAL
        if due:
            self._shown_at = clock.now()
        return due

    def record(self, **stats: float) -> None:
        """Add to the run's statistics. Names that start with ``peak`` keep their greatest value."""
        self.send("stats", stats)

    def found(self, count: int, done: float | None = None) -> None:
        """Report a lower bound on the count. It is cheap enough to call for every solution."""
        if count == 1 or self._due():
            self.send("at_least", count)
            self.send("progress", (f"{count:,} found", done))

    def count(self, solutions: Iterable[object]) -> int:
        """Count solutions one by one, reporting the total on the way."""
        total = 0
        for _ in solutions:
            total += 1
            self.found(total)
        return total

    def improved(self, fill: object) -> None:
        """Report the best solution so far."""
        self.send("best", fill)

    def bounded(self, cost: int) -> None:
        """Report that no solution costs less than ``cost``."""
        self.send("bound", cost)

    def relaying(self, **changes: Callable[[Any], Any] | None) -> Run:
        """Return a run for a part of the work, whose events are changed, or dropped by ``None``."""

        def send(event: str, value: Any) -> None:
            if event not in changes:
                self.send(event, value)
            elif change := changes[event]:
                self.send(event, change(value))

        return replace(self, send=send)

    @contextlib.contextmanager
    def step(self, name: str) -> Iterator[Note]:
        """Time a block as one step of the plan that ``--explain`` shows."""
        note, began = Note(), clock.now()
        self.send("begin", name)
        try:
            yield note
        except Exception as error:
            note.outcome = str(error)
            raise
        finally:
            self.send("step", (name, round(clock.now() - began, 6), note.outcome))

    @contextlib.contextmanager
    def metering(self, name: str, total: Callable[[], int]) -> Iterator[None]:
        """Record a statistic as it grows, during a block that may never return to Python."""
        sent, over = total(), threading.Event()

        def update() -> None:
            nonlocal sent
            before, sent = sent, total()
            self.record(**{name: sent - before})

        def follow() -> None:
            while not over.wait(_PROGRESS_INTERVAL):
                update()

        (thread := threading.Thread(target=follow, daemon=True)).start()
        try:
            yield
        finally:
            over.set()
            thread.join()
            update()

    @contextlib.contextmanager
    def encoding(self) -> Iterator[None]:
        """Time a block as part of the statistic ``encode_seconds``."""
        began = clock.now()
        yield
        self.record(encode_seconds=clock.now() - began)
