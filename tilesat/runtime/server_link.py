"""A server, seen from its caller: start it, give it work, hear from it, and keep it for later.

A `ServerLink` translates between `launch` and the protocol in `messages`. A `Task` goes out as an
`Order`. Each message that comes back becomes `News`: of an event if it is an `Envelope`, and of
the task's `Ending` if it is the `Receipt`.
"""

from __future__ import annotations

import atexit
import contextlib
import math
import os
import pickle
import signal
import sys
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from tilesat.runtime import clock, server, supervision
from tilesat.runtime.events import Event, Loaded, WorkerStarted
from tilesat.runtime.messages import CANCEL, Context, Envelope, Order, Receipt, Terms, Work, crash


class Task(NamedTuple):
    """Some work with its terms. The server imports the module of the work's class."""

    work: Work
    terms: Terms = Terms()


class Ending(NamedTuple):
    """What a task returned, or the ``error`` that ended it, and what it used.

    ``seconds`` leaves out the start-up, and ``elapsed`` includes it.
    """

    value: Any
    error: BaseException | None
    seconds: float
    elapsed: float
    cpu_seconds: float
    peak_memory: int


class News(NamedTuple):
    """What the task with some number has reported, so many ``seconds`` into its work."""

    task: int
    content: Event | Ending
    seconds: float


class ServerLink:
    """The caller's end of a server, which is a ``fork`` of the caller or else a new interpreter.

    A fork has the ``inherited`` work in its memory, so that work need not be pickled.
    """

    def __init__(self, *, fork: bool, inherited: Sequence[Work] = ()) -> None:
        self.connection, far_end = Pipe()
        self.inherits = bool(inherited)
        self.is_alive = True
        #: When an idle server will have stopped waiting for work.
        self.expires = math.inf
        self._caller = os.getpid()
        self._worker_pid: int | None = None
        with far_end:
            self._pid = self._fork(far_end, inherited) if fork else _spawn(far_end.fileno())

    def _fork(self, far_end: Connection, inherited: Sequence[Work]) -> int:
        """Fork a server, and return its process id."""
        with clock.startup():  # Load what the workers of earlier forks did, for this one to have.
            supervision.repeat_loads()
        # Block all signals, so that no handler of the caller's runs before `serve` has set its own.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            pid = os.fork()
            if pid == 0:
                self.connection.close()
                server.serve(far_end, self._caller, inherited)  # It never returns.
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return pid

    def begin(self, number: int, task: Task, pickled_work: bytes | None, began: float) -> None:
        """Hand over a task: pickled, or else by its number among the inherited work.

        ``began`` is the `time.perf_counter` from which the task's ``elapsed`` is counted.
        """
        self._number = number
        self._terms = task.terms
        self._began = began
        work = number if pickled_work is None else pickled_work
        order = Order(work, type(task.work).__module__, task.terms, _own_context())
        with contextlib.suppress(OSError):  # A server that has died is noticed on reading.
            self.connection.send(order)

    def receive(self) -> News:
        """Wait for an event of the task in hand, or for its ending."""
        try:
            message, seconds = self.connection.recv()
        except (EOFError, OSError):
            return self._news_of_its_death()
        if isinstance(message, Receipt):
            self.expires = time.monotonic() + self._terms.linger
            return News(self._number, self._ending(message), seconds)
        return News(self._number, self._opened(message), seconds)

    def _opened(self, envelope: Envelope) -> Event:
        if envelope.kind is Loaded:
            # A server that inherits ends with the call, and what it has loaded is lost. So the
            # caller notes the load, and repeats it before it forks the next server.
            if self.inherits:
                supervision.pending_loads.append(envelope)
            # Unpickling the event would import here what only workers need. A bare `Event`, which
            # means nothing, takes its place.
            return Event()
        event: Event = envelope.opened()
        if isinstance(event, WorkerStarted):
            self._worker_pid = event.pid
        return event

    def _ending(self, receipt: Receipt) -> Ending:
        outcome = pickle.loads(receipt.outcome)
        return Ending(
            value=None if receipt.has_failed else outcome,
            error=outcome if receipt.has_failed else None,
            seconds=receipt.seconds,
            elapsed=time.perf_counter() - self._began,
            cpu_seconds=receipt.cpu_seconds,
            peak_memory=receipt.peak_memory,
        )

    def _news_of_its_death(self) -> News:
        if self._worker_pid:  # The worker has died with its server, but not the programs it ran.
            with contextlib.suppress(OSError):
                os.killpg(self._worker_pid, signal.SIGKILL)
        seconds = time.perf_counter() - self._began
        error = crash(self.close())
        ending = Ending(None, error, seconds, elapsed=seconds, cpu_seconds=0.0, peak_memory=0)
        return News(self._number, ending, seconds)

    @property
    def _is_ours(self) -> bool:
        """False in a fork of the caller, which has a copy of this link but not the server."""
        return self.is_alive and self._caller == os.getpid()

    def cancel(self) -> None:
        """End the work in hand, and keep the server."""
        if not self._is_ours:
            return
        with contextlib.suppress(OSError):
            self.connection.send(CANCEL)
        while not isinstance(self.receive().content, Ending):
            pass

    def close(self) -> int | None:
        """End the server with all that it runs, and return its exit code if that is known."""
        was_ours = self._is_ours
        self.is_alive = False
        exit_code = None
        # A process that ignores SIGCHLD, or waits for all its children, gets no exit code.
        with contextlib.suppress(ChildProcessError, ProcessLookupError):
            if was_ours:
                has_ended, status = os.waitpid(self._pid, os.WNOHANG)
                if not has_ended:
                    os.kill(self._pid, signal.SIGTERM)
                    _, status = os.waitpid(self._pid, 0)
                exit_code = os.waitstatus_to_exitcode(status)
        self.connection.close()
        return exit_code


def _own_context() -> Context:
    folder = ""
    with contextlib.suppress(OSError):  # It may have been deleted.
        folder = os.getcwd()  # noqa: PTH109
    return Context(folder, list(map(str, sys.path)), dict(os.environ))


def _spawn(handle: int) -> int:
    """Start a server in a new interpreter, and return its process id."""
    # The connection gets the first number after standard error, unless it has that one already:
    # a handle that is copied onto itself would still be closed when the program starts.
    its_handle = 4 if handle == 3 else 3
    program = (
        f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
        f"from {server.__name__} import Connection, serve; "
        f"serve(Connection({its_handle}), {os.getpid()})"
    )
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-u", "-c", program],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, handle, its_handle)],
        setpgroup=0,
    )


#: The servers between two tasks. `pop` and `append` are atomic, so threads need no lock. That is
#: also why the list is emptied by popping until `IndexError`, and never tested first.
_idle: list[ServerLink] = []
os.register_at_fork(after_in_child=_idle.clear)


def keep_idle(link: ServerLink) -> None:
    """Keep a server for a later call."""
    _idle.append(link)


def take_idle() -> ServerLink | None:
    """Return a server that is waiting for work, if there is one."""
    with contextlib.suppress(IndexError):
        while True:
            link = _idle.pop()
            has_died = link.connection.poll()  # An idle server sends nothing but end of file.
            if time.monotonic() < link.expires and not has_died:
                return link
            link.close()
    return None


@atexit.register
def close_idle_servers() -> None:
    """End the servers that wait for work."""
    with contextlib.suppress(IndexError):
        while True:
            _idle.pop().close()
