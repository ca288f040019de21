"""What a run reports while it works.

An event leaves its process at once, so whatever has been reported survives the run being killed.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Event:
    """Base of the events."""

    #: Whether the event is still passed on in the grace period after a time limit.
    counts_after_limit: ClassVar[bool] = False


Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """Drop an event."""


# How the work goes.


@dataclass(frozen=True)
class Progressed(Event):
    """What is going on, and the share that is done if that is known."""

    text: str
    done: float | None = None


@dataclass(frozen=True)
class Measured(Event):
    """Amounts to add to the statistics. A name that starts with ``peak`` keeps its maximum."""

    counts_after_limit = True
    stats: Mapping[str, float]


@dataclass(frozen=True)
class StepBegan(Event):
    """A timed part of the run has begun."""

    name: str


@dataclass(frozen=True)
class StepEnded(Event):
    """A timed part of the run has ended."""

    name: str
    seconds: float
    outcome: str


@dataclass(frozen=True)
class Credited(Event):
    """A solver has a part in the answer."""

    solver: str


# What has been found so far.


@dataclass(frozen=True)
class Found(Event):
    """There are at least so many solutions."""

    count: int


@dataclass(frozen=True)
class Improved(Event):
    """The best solution so far."""

    counts_after_limit = True
    solution: object


@dataclass(frozen=True)
class Bounded(Event):
    """No solution costs less than this."""

    counts_after_limit = True
    cost: int


@dataclass(frozen=True)
class Approximated(Event):
    """The result if a limit ends the run now, or ``None`` to take the last one back."""

    result: object


@dataclass(frozen=True)
class Streamed(Event):
    """The next solution of a stream."""

    solution: object


# What happens to the process.


@dataclass(frozen=True)
class StartUpBegan(Event):
    """`clock` stops, for loading or compiling. It has left out so many CPU seconds until now."""

    cpu_left_out: float


@dataclass(frozen=True)
class StartUpEnded(Event):
    """`clock` goes on. It has left out so many CPU seconds in all."""

    cpu_left_out: float


@dataclass(frozen=True)
class Compiling(Event):
    """A kernel is not in the cache, and is being compiled."""


@dataclass(frozen=True)
class Loaded(Event):
    """A library or a kernel has been loaded. ``again`` repeats that in a process about to fork."""

    again: Callable[[], object]


@dataclass(frozen=True)
class MadeScratch(Event):
    """The work has made a temporary folder, which the worker's parent removes at a kill."""

    folder: str


@dataclass(frozen=True)
class WorkerStarted(Event):
    """A server has forked a worker."""

    pid: int
