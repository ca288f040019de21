"""What a solver is handed: its limits, a listener for its events, and an executor."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tilesat.errors import BudgetSpent, LimitReached
from tilesat.runtime import clock, events
from tilesat.runtime.events import Event, Listener
from tilesat.runtime.executor import Executor
from tilesat.runtime.limits import Limits

E = TypeVar("E", bound=Event)

#: Told what is going on, and the share that is done if that is known.
Progress = Callable[[str, float | None], None]

COMPILING = "compiling a kernel; this happens once, and later runs load it from the cache"
#: The least seconds between two reports of progress.
_PROGRESS_INTERVAL = 0.1


@dataclass
class OpenStep:
    """A step that is under way. The solver may say how it ends."""

    outcome: str = "done"


@dataclass
class Run:
    """One run of a solver. Its methods are short ways to `report` the usual events."""

    limits: Limits = field(default_factory=Limits)
    executor: Executor = field(default_factory=Executor)
    report: Listener = events.ignore
    seed: int = 0
    _progress_shown_at: float = field(default=0.0, init=False, repr=False)

    @property
    def jobs(self) -> int:
        """The cores that the solver may use."""
        return self.executor.jobs

    @property
    def memory(self) -> float:
        """The bytes that the solver may use."""
        return self.limits.memory

    @property
    def conflicts(self) -> int | None:
        """The budget of conflicts, if there is one."""
        return self.limits.conflicts

    def with_jobs(self, jobs: int) -> Run:
        """Return the run on another number of cores."""
        return replace(self, executor=replace(self.executor, jobs=jobs))

    def with_memory(self, memory: float) -> Run:
        """Return the run with another limit on its bytes."""
        return replace(self, limits=replace(self.limits, memory=memory))

    def without(self, *kinds: type[Event]) -> Run:
        """Return a run for a part of the work, whose events of some kinds are dropped."""

        def report(event: Event) -> None:
            if not isinstance(event, kinds):
                self.report(event)

        return replace(self, report=report)

    def restating(self, kind: type[E], for_the_whole: Callable[[E], E]) -> Run:
        """Return a run for a part of the work, whose events of one kind are rewritten."""

        def report(event: Event) -> None:
            self.report(for_the_whole(event) if isinstance(event, kind) else event)

        return replace(self, report=report)

    def diverting(self, kind: type[E], listener: Callable[[E], None]) -> Run:
        """Return a run for a part of the work, whose events of one kind go to a listener alone."""

        def report(event: Event) -> None:
            if isinstance(event, kind):
                listener(event)
            else:
                self.report(event)

        return replace(self, report=report)

    def progress(self, text: str, done: float | None = None) -> None:
        """Say what is going on. It is cheap enough to call in a loop."""
        if self._is_progress_due():
            self.report(events.Progressed(text, done))

    def _is_progress_due(self) -> bool:
        now = clock.now()
        if now - self._progress_shown_at <= _PROGRESS_INTERVAL:
            return False
        self._progress_shown_at = now
        return True

    def record(self, **stats: float) -> None:
        """Add to the run's statistics. Names that start with ``peak`` keep their greatest value."""
        self.report(events.Measured(stats))

    def found(self, count: int, done: float | None = None) -> None:
        """Report a lower bound on the count. It is cheap enough to call for every solution."""
        # The first solution is never held back, since it shows that there is one.
        if count == 1 or self._is_progress_due():
            self.report(events.Found(count))
            self.report(events.Progressed(f"{count:,} found", done))

    def count(self, solutions: Iterable[object]) -> int:
        """Count solutions one by one, reporting the total on the way."""
        total = 0
        try:
            for _ in solutions:
                total += 1
                self.found(total)
        except (BudgetSpent, LimitReached):  # `found` may have held the latest total back.
            self.report(events.Found(total))
            raise
        return total

    def improved(self, solution: object) -> None:
        """Report the best solution so far."""
        self.report(events.Improved(solution))

    def bounded(self, cost: int) -> None:
        """Report that no solution costs less than ``cost``."""
        self.report(events.Bounded(cost))

    @contextlib.contextmanager
    def step(self, name: str) -> Iterator[OpenStep]:
        """Time a block as one step of the plan that ``--explain`` shows."""
        step = OpenStep()
        began = clock.now()
        self.report(events.StepBegan(name))
        try:
            yield step
        except Exception as error:
            step.outcome = str(error)
            raise
        finally:
            self.report(events.StepEnded(name, clock.now() - began, step.outcome))

    @contextlib.contextmanager
    def metering(self, name: str, total: Callable[[], int]) -> Iterator[None]:
        """Record a statistic as it grows, during a block that may never return to Python.

        A thread polls ``total``, so that the statistic survives a kill in the middle of a kernel.
        """
        recorded = total()
        block_has_ended = threading.Event()

        def update() -> None:
            nonlocal recorded
            now = total()
            growth = now - recorded
            recorded = now
            self.record(**{name: growth})

        def follow() -> None:
            while not block_has_ended.wait(_PROGRESS_INTERVAL):
                update()

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            block_has_ended.set()
            thread.join()
            update()

    @contextlib.contextmanager
    def encoding(self) -> Iterator[None]:
        """Time a block as part of the statistic ``encode_seconds``."""
        began = clock.now()
        yield
        self.record(encode_seconds=clock.now() - began)
