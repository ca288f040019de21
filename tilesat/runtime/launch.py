"""The one launcher: it hands tasks to servers, from any thread of the caller's process.

A server is normally a new interpreter, which is kept for later calls. The caller's process is
forked instead where that is safe, since it has one thread, and worth it: for a user's own code,
which then need not be pickled, and for the ``tilesat`` command, which would not use a server again.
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

from tilesat.errors import InputError, note
from tilesat.runtime import clock, command, server
from tilesat.runtime.server import Order, Terms
from tilesat.runtime.worker import Report, Unloadable, Work, crash, is_alone

_HEARTBEAT_SECONDS = 0.2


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
) -> Generator[Event, None, None]:
    """Run some tasks, and yield their events. Closing the generator ends those under way.

    With ``cold`` each starts a new interpreter. ``heartbeat`` is called often, and may raise.
    """
    wanted = command.began is not None or any(task.terms.foreign for task in tasks)
    forking = wanted and not cold and is_alone()
    waiting = deque(range(len(tasks)))
    busy: dict[int, _Server] = {}
    forks: list[_Server] = []
    uncarried: set[int] = set()

    def start(number: int) -> None:
        began, task, work = time.perf_counter(), tasks[number], None
        if not forking and number not in uncarried:
            try:
                work = pickled(task.work, task.terms.foreign)
            except InputError:
                if cold:
                    raise
        if work is None:
            chosen = forks.pop() if forks else _Server([each.work for each in tasks])
        else:
            chosen = (not cold and _take()) or _Server()
        busy[chosen.connection.fileno()] = chosen
        chosen.begin(number, task, number if work is None else work, began)

    def release(done: _Server) -> None:
        if cold or not done.alive:
            done.close()
        else:
            (forks if done.forked else _idle).append(done)

    try:
        while waiting or busy:
            while waiting and len(busy) < at_once:
                start(waiting.popleft())
            for handle in _readable(busy, _HEARTBEAT_SECONDS if heartbeat else None):
                event = busy[handle].receive()
                if event.name == "end":
                    release(busy.pop(handle))
                    if isinstance(event.value.error, Unloadable):
                        if cold or event.task in uncarried:
                            raise InputError(str(event.value.error))
                        uncarried.add(event.task)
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


def pickled(work: object, foreign: bool = True) -> bytes:
    """Pickle some work. Classes from a notebook or from inside a function go by value."""
    try:
        if not foreign:
            return pickle.dumps(work)
        import cloudpickle

        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        raise InputError(
            f"a solver cannot be pickled, which Dask and cold runs need: {error}"
        ) from None


def _readable(handles: dict[int, Any], seconds: float | None) -> list[int]:
    watched = select.poll()
    for handle in handles:
        watched.register(handle, select.POLLIN)
    return [handle for handle, _ in watched.poll(seconds and 1000 * seconds)]


class _Server:
    """The caller's end of a server: a fork that inherits some work, or else a new interpreter."""

    def __init__(self, inherited: Sequence[Work] = ()) -> None:
        self.connection, far_end = Pipe()
        self.owner, self.forked, self.alive = os.getpid(), bool(inherited), True
        self.worker: int | None = None
        self.expires = math.inf
        with far_end:
            if not inherited:
                self.pid = _spawn(far_end.fileno())
                return
            if not is_alone():
                note(
                    "a solver cannot be sent to another process, so this one is forked although it "
                    "has threads, which can hang; make the solver picklable to avoid that"
                )
            with clock.startup():
                server.warm_up()
            self.pid = os.fork()
            if self.pid == 0:
                self.connection.close()
                server.serve(far_end, self.owner, inherited)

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
        if name == "warm" and self.forked:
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
    """Start a server in a new interpreter, which keeps none of the caller's open files."""
    fd = 4 if handle == 3 else 3
    program = (
        f"import os, sys; os.closerange({fd + 1}, 4096); "
        f"sys.path[:] = {list(map(str, sys.path))!r}; "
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
