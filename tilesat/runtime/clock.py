"""A clock that stands still during start-up: while libraries load and kernels compile.

In the caller's process each thread has its own clock, so that one run's start-up does not stop
another's time. In a worker all threads share one clock.
"""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module

from tilesat.runtime.events import Event, Listener, Loaded, StartUpBegan, StartUpEnded, ignore


class _Stopwatch:
    """The state of one clock."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        #: How many blocks of start-up are open, one inside the other.
        self.depth = 0
        #: The system's clocks as they read when the outermost block began.
        self.wall_at_stop = 0.0
        self.cpu_at_stop = 0.0
        #: The seconds of start-up so far, without any block that is still open.
        self.wall_left_out = 0.0
        self.cpu_left_out = 0.0
        self.listener: Listener = ignore


class _PerThread(threading.local, _Stopwatch):
    """A stopwatch of which each thread sees its own copy."""

    def __init__(self) -> None:
        _Stopwatch.__init__(self)


_watch: _Stopwatch = _PerThread()
#: Without this lock, two threads that import parts of one library can each get it half initialised.
_importing = threading.RLock()


def now() -> float:
    """Return wall-clock seconds from some fixed moment, start-up left out."""
    reading = _watch.wall_at_stop if _watch.depth else time.perf_counter()
    return reading - _watch.wall_left_out


def cpu() -> float:
    """Return this process's CPU seconds from some fixed moment, start-up left out."""
    reading = _watch.cpu_at_stop if _watch.depth else time.process_time()
    return reading - _watch.cpu_left_out


def discount(cpu_seconds: float) -> None:
    """Leave a child's start-up out of the CPU time that this process will be charged."""
    _watch.cpu_left_out += cpu_seconds


def announce(event: Event) -> None:
    """Report an event of the start-up, from code that has no `Run` at hand."""
    _watch.listener(event)


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Pass on what is announced during a block."""
    previous = _watch.listener
    _watch.listener = listener
    try:
        yield
    finally:
        _watch.listener = previous


def restart() -> None:
    """Give a process that has just been forked a new clock, which all its threads share."""
    global _watch, _importing
    _watch = _Stopwatch()
    _importing = threading.RLock()


@contextlib.contextmanager
def startup() -> Iterator[None]:
    """Keep a block out of all reported times. Blocks may nest."""
    watch = _watch
    with watch.lock:
        if watch.depth == 0:
            watch.wall_at_stop = time.perf_counter()
            watch.cpu_at_stop = time.process_time()
            announce(StartUpBegan(watch.cpu_left_out))
        watch.depth += 1
    try:
        yield
    finally:
        with watch.lock:
            watch.depth -= 1
            if watch.depth == 0:
                watch.wall_left_out += time.perf_counter() - watch.wall_at_stop
                watch.cpu_left_out += time.process_time() - watch.cpu_at_stop
                announce(StartUpEnded(watch.cpu_left_out))


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Import libraries as part of the start-up. Later workers will find them loaded."""
    with startup(), _importing:
        loaded_before = len(sys.modules)
        yield
        if len(sys.modules) > loaded_before:
            new_modules = list(sys.modules)[loaded_before:]  # A dict keeps the order of insertion.
            announce(Loaded(partial(_import_all, new_modules)))


def _import_all(names: list[str]) -> None:
    # A module is listed after those that it imports. So going backwards meets the outermost
    # modules first, and they import the others in the order that they need.
    for name in reversed(names):
        if name not in sys.modules:
            with contextlib.suppress(ImportError):
                import_module(name)
