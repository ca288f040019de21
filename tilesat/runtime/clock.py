"""A clock that stands still during start-up: while libraries load and kernels compile.

In the caller's process each thread has its own, so that one run's start-up does not stop another's
time. In a worker all threads share one.
"""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

#: Takes the name of an event, and its value.
Send = Callable[[str, Any], None]


def ignore(event: str, value: Any) -> None:
    """Drop an event."""


class _Stopwatch:
    def __init__(self) -> None:
        self.lock, self.depth = threading.RLock(), 0
        self.paused_at, self.lost = (0.0, 0.0), [0.0, 0.0]
        self.send: Send = ignore

    def read(self) -> tuple[float, float]:
        return self.paused_at if self.depth else (time.perf_counter(), time.process_time())


class _PerThread(threading.local, _Stopwatch):
    def __init__(self) -> None:
        _Stopwatch.__init__(self)


_watch: _Stopwatch = _PerThread()
#: Two threads that import parts of one library can each be handed it half made.
_importing = threading.RLock()


def now() -> float:
    """Return wall-clock seconds from some fixed moment, start-up left out."""
    return _watch.read()[0] - _watch.lost[0]


def cpu() -> float:
    """Return this process's CPU seconds from some fixed moment, start-up left out."""
    return _watch.read()[1] - _watch.lost[1]


def discount(cpu_seconds: float) -> None:
    """Leave a child's start-up out of the CPU time that this process will be charged."""
    _watch.lost[1] += cpu_seconds


def announce(event: str, value: Any = None) -> None:
    """Tell whoever listens about the start-up.

    The events are ``pause`` and ``resume``, with the CPU seconds left out so far; ``compile``; and
    ``warm``, with a function that repeats a piece of start-up in a process that will fork.
    """
    _watch.send(event, value)


@contextlib.contextmanager
def listening(send: Send) -> Iterator[None]:
    """Pass on what is announced during a block."""
    previous, _watch.send = _watch.send, send
    try:
        yield
    finally:
        _watch.send = previous


def restart() -> None:
    """Give a process that has just been forked a new clock, which all its threads share."""
    global _watch, _importing
    _watch, _importing = _Stopwatch(), threading.RLock()


@contextlib.contextmanager
def startup() -> Iterator[None]:
    """Keep a block out of all reported times. Blocks may nest."""
    watch = _watch
    with watch.lock:
        watch.paused_at = watch.read()
        watch.depth += 1
        if watch.depth == 1:
            announce("pause", watch.lost[1])
    try:
        yield
    finally:
        with watch.lock:
            watch.depth -= 1
            if watch.depth == 0:
                for which, reading in enumerate(watch.read()):
                    watch.lost[which] += reading - watch.paused_at[which]
                announce("resume", watch.lost[1])


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Import libraries as part of the start-up. Later workers will find them loaded."""
    with startup(), _importing:
        before = len(sys.modules)
        yield
        if len(sys.modules) > before:
            announce("warm", partial(_import_all, list(sys.modules)[before:]))


def _import_all(names: list[str]) -> None:
    for name in reversed(names):  # A module is listed after those that it imports.
        if name not in sys.modules:
            with contextlib.suppress(ImportError):
                import_module(name)
