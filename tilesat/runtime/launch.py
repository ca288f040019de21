"""The one launcher: it hands tasks to servers, from any thread of the caller's process.

A caller with one thread is forked to make a server, which then has the libraries that the caller
has loaded. A caller with more, be they Python's or a library's, is not, since the fork could hang:
its server is a new interpreter. Either kind is kept for later calls, and is sent its tasks as
pickles.

Some tasks are *inherited* instead, by a fork that lasts for one call. That serves a user's own
code, which may not pickle or may change between calls, and the ``tilesat`` command, which has one
call.
"""

from __future__ import annotations

import atexit
import contextlib
import math
import os
import pickle
import select
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Pipe
from typing import Any, NamedTuple

from tilesat.errors import InputError
from tilesat.runtime import clock, command, server
from tilesat.runtime.pickling import pickled
from tilesat.runtime.server import Order, Terms
from tilesat.runtime.threads import is_safe_to_fork
from tilesat.runtime.worker import Report, Unloadable, Work, crash, own_peak

_HEARTBEAT_SECONDS = 0.2
#: A larger caller is not forked for a lasting server, which would keep all its memory in use.
_LARGEST_FORK = 500e6


class Task(NamedTuple):
    """``work`` is an object of a class that a server can import."""

    work: Work
    terms: Terms = Terms()


class Ending(NamedTuple):
    """What a task returned, or the ``error`` that ended it. ``elapsed`` includes the start-up."""

    value: Any
    error: BaseException | None
    seconds: float
    elapsed: float
    cpu_seconds: float
    peak_memory: int


class Event(NamedTuple):
    """Something that a task sent, ``seconds`` into its work. Its last is ``end``, an `Ending`."""

    task: int
    name: str
    value: Any
    seconds: float


def launch(
    tasks: Sequence[Task],
    at_once: int = 1,
    cold: bool = False,
    heartbeat: Callable[[], None] | None = None,
    admit: Callable[[int], bool] = lambda number: True,
) -> Generator[Event, None, None]:
    """Run some tasks, and yield their events. Closing the generator ends those under way.

    With ``cold`` each starts a new interpreter. ``heartbeat`` is called often, and may raise. A
    task is left out unless ``admit`` agrees when its turn has come.
    """
    wanted = command.began is not None or any(task.terms.foreign for task in tasks)
    forking = wanted and not cold and is_safe_to_fork()
    waiting = deque(range(len(tasks)))
    busy: dict[int, _Server] = {}
    forks: list[_Server] = []
    uncarried: set[int] = set()

    def inherit_instead(number: int, obstacle: Exception) -> None:
        """Leave to a fork some work that no pickle can carry, if a fork is allowed and safe."""
        if cold or number in uncarried:
            raise InputError(str(obstacle)) from None
        if not is_safe_to_fork():
            raise InputError(
                f"{obstacle}; and this program has threads, so a fork of it could hang"
            ) from None
        uncarried.add(number)

    def start(number: int) -> None:
        began, task, work = time.perf_counter(), tasks[number], None
        if not forking and number not in uncarried:
            try:
                work = pickled(task.work, task.terms.foreign)
            except InputError as obstacle:
                inherit_instead(number, obstacle)
        if work is None:
            chosen = forks.pop() if forks else _Server(True, [each.work for each in tasks])
        else:
            chosen = (not cold and _take()) or _Server(
                not cold and own_peak() < _LARGEST_FORK and is_safe_to_fork()
            )
        busy[chosen.connection.fileno()] = chosen
        chosen.begin(number, task, number if work is None else work, began)

    def release(done: _Server) -> None:
        if cold or not done.alive:
            done.close()
        else:
            (forks if done.inherits else _idle).append(done)

    try:
        while waiting or busy:
            while waiting and len(busy) < at_once:
                if admit(number := waiting.popleft()):
                    start(number)
            for handle in busy and _readable(busy, _HEARTBEAT_SECONDS if heartbeat else None):
                event = busy[handle].receive()
                if event.name == "end":
                    release(busy.pop(handle))
                    if isinstance(event.value.error, Unloadable):
                        inherit_instead(event.task, event.value.error)
                        waiting.appendleft(event.task)
                        continue
                yield event
            if heartbeat:
                heartbeat()
    except GeneratorExit:
        for handle in list(busy):
            busy[handle].cancel()
            release(busy.pop(handle))
        raise
    finally:
        for each in [*busy.values(), *forks]:
            each.close()


def _readable(handles: dict[int, Any], seconds: float | None) -> list[int]:
    watched = select.poll()
    for handle in handles:
        watched.register(handle, select.POLLIN)
    return [handle for handle, _ in watched.poll(seconds and 1000 * seconds)]


class _Server:
    """The caller's end of a server, which is a ``fork`` or a new interpreter."""

    def __init__(self, fork: bool, inherited: Sequence[Work] = ()) -> None:
        self.connection, far_end = Pipe()
        self.owner, self.inherits, self.alive = os.getpid(), bool(inherited), True
        self.worker: int | None = None
        self.expires = math.inf
        with far_end:
            if not fork:
                self.pid = _spawn(far_end.fileno())
                return
            with clock.startup():
                server.warm_up()
            # No handler of the caller's may run in the child, which lifts this block itself.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            try:
                self.pid = os.fork()
                if self.pid == 0:
                    self.connection.close()
                    server.serve(far_end, self.owner, inherited)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def begin(self, number: int, task: Task, work: int | bytes, began: float) -> None:
        self.number, self.terms, self.began = number, task.terms, began
        folder = ""
        with contextlib.suppress(OSError):
            folder = os.getcwd()  # noqa: PTH109
        context = folder, list(map(str, sys.path)), dict(os.environ)
        with contextlib.suppress(OSError):  # A server that has died is noticed on reading.
            self.connection.send(Order(work, type(task.work).__module__, task.terms, context))

    def receive(self) -> Event:
        try:
            name, value, seconds = self.connection.recv()
        except (EOFError, OSError):
            if self.worker:  # The worker has died with its server, but not the programs it started.
                with contextlib.suppress(OSError):
                    os.killpg(self.worker, signal.SIGKILL)
            name, seconds = "error", time.perf_counter() - self.began
            value = Report(pickle.dumps(crash(self.close())), seconds, 0.0, 0, False)
        if name in ("done", "error"):
            self.expires = time.monotonic() + self.terms.linger
            outcome, elapsed = pickle.loads(value.value), time.perf_counter() - self.began
            answer, error = (outcome, None) if name == "done" else (None, outcome)
            ending = Ending(
                answer, error, value.seconds, elapsed, value.cpu_seconds, value.peak_memory
            )
            return Event(self.number, "end", ending, seconds)
        if name == "warm" and self.inherits:
            server.warm_ups.append(value)
        if name == "worker":
            self.worker = pickle.loads(value)
        return Event(self.number, name, None if name == "warm" else pickle.loads(value), seconds)

    def cancel(self) -> None:
        """End the work in hand, and keep the server."""
        if self.alive and self.owner == os.getpid():
            with contextlib.suppress(OSError):
                self.connection.send(None)
            while self.receive().name != "end":
                pass

    def close(self) -> int | None:
        """End the server with all that it runs, and return its exit code if that is known."""
        code, ours = None, self.alive and self.owner == os.getpid()
        self.alive = False
        # A process that ignores SIGCHLD, or waits for all its children, gets no exit code.
        with contextlib.suppress(ChildProcessError, ProcessLookupError):
            if ours:
                ended, status = os.waitpid(self.pid, os.WNOHANG)
                if not ended:
                    os.kill(self.pid, signal.SIGTERM)
                    _, status = os.waitpid(self.pid, 0)
                code = os.waitstatus_to_exitcode(status)
        self.connection.close()
        return code


def _spawn(handle: int) -> int:
    """Start a server in a new interpreter."""
    fd = 4 if handle == 3 else 3
    program = (
        f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
        f"from {server.__name__} import Connection, serve; "
        f"serve(Connection({fd}), {os.getpid()})"
    )
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-u", "-c", program],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, handle, fd)],
        setpgroup=0,
    )


#: The servers between two tasks. Taking and adding one are atomic, so threads need no lock.
_idle: list[_Server] = []


def _take() -> _Server | None:
    with contextlib.suppress(IndexError):
        while True:
            found = _idle.pop()
            if time.monotonic() < found.expires and not found.connection.poll():
                return found
            found.close()
    return None


@atexit.register
def close_idle_servers() -> None:
    """End the servers that wait for work."""
    with contextlib.suppress(IndexError):
        while True:
            _idle.pop().close()


os.register_at_fork(after_in_child=_idle.clear)
