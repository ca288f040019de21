"""The server: a process with one thread, which runs tasks in a worker and enforces limits.

It passes events on without unpickling them, so none of a user's code runs here. It repeats its
workers' start-up, so that the next fork finds libraries and kernels loaded. It watches its owner:
it freezes the work while the owner is stopped, as by Ctrl-Z, and ends it when the owner is gone.
"""

import contextlib
import gc
import math
import os
import pickle
import select
import signal
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from multiprocessing.connection import Connection
from typing import NamedTuple, NoReturn

from tilesat.errors import Declined, LimitReached
from tilesat.runtime.usage import Resource, Usage
from tilesat.runtime.worker import Report, Work, Worker

_POLL_SECONDS = 0.05
_IDLE_POLL_SECONDS = 1.0
#: Work whose CPU time is limited is cut off too if it uses none for this long, beyond that limit.
_ASLEEP_SECONDS = 2.0
#: A process may hide its usage for so many polls, as it does on macOS while it starts or ends.
_MOST_DENIALS = 5

#: Pickled functions that repeat the start-up of earlier workers.
warm_ups: list[bytes] = []


class Terms(NamedTuple):
    """The conditions under which some work is done."""

    timeout: float = math.inf
    #: Resident bytes.
    memory: float = math.inf
    #: Whether the work holds a user's code, which may leave anything behind in its process.
    foreign: bool = False
    #: Whether it is measured, and so needs a worker that has done nothing else.
    measured: bool = False
    #: Seconds after which it ends even if they went on loading libraries, unless a kernel compiles.
    deadline: float = math.inf
    #: Seconds for which the server then waits for more work.
    linger: float = 600.0
    #: Whether ``timeout`` counts CPU time.
    by_cpu: bool = False
    #: Whether the user has asked for ``memory``, which is otherwise only a safety net.
    strict_memory: bool = False

    def unenforceable(self, usage: Usage) -> Resource | None:
        """Return a resource that is to be limited, and that the system does not let us read."""
        if self.by_cpu and "CPU time" in usage.denied:
            return "CPU time"
        return "memory" if self.strict_memory and "memory" in usage.denied else None


class Order(NamedTuple):
    """Some work from ``module``, and the caller's folder, import path and environment."""

    work: int | bytes
    module: str
    terms: Terms
    context: tuple[str, list[str], dict[str, str]]


def warm_up() -> None:
    """Load what earlier workers had to."""
    while warm_ups:
        with contextlib.suppress(Exception):  # A worker will meet the error again, and report it.
            pickle.loads(warm_ups.pop(0))()


def serve(connection: Connection, owner: int, inherited: Sequence[Work] = ()) -> NoReturn:
    """Be a server. However it ends, it kills its worker, and never returns to its owner's code."""
    server = _Server(connection, owner, inherited)
    try:
        os.setpgid(0, 0)  # Ctrl-C and Ctrl-Z are for the owner.
        signal.signal(signal.SIGTERM, lambda *_: server.leave())
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        os.register_at_fork(after_in_child=connection.close)
        gc.freeze()  # The owner's objects are the owner's to finalise.
        # A server that outlasts the call must not keep the owner's pipes and sockets open.
        unwanted = {0} if inherited else {*map(int, os.listdir("/dev/fd"))}  # noqa: PTH208
        nothing = os.open(os.devnull, os.O_RDWR)
        for handle in unwanted - {2, nothing, connection.fileno()}:
            os.dup2(nothing, handle, inheritable=handle < 2)
        os.dup2(2, 1)  # Libraries chatter, and standard output is kept for results.
        server.run()
    finally:
        server.leave()


class _Server:
    def __init__(self, connection: Connection, owner: int, inherited: Sequence[Work]) -> None:
        self.connection, self.owner, self.inherited = connection, owner, inherited
        self.worker: Worker | None = None
        self.context: object = None

    def run(self) -> None:
        until = math.inf
        while os.getppid() == self.owner and time.monotonic() < until:
            # A request to cancel is None, and may come just after the work has ended.
            if self.connection.poll(_IDLE_POLL_SECONDS) and (order := self.connection.recv()):
                worker = self._worker_for(order)
                worker.begin(order.work, trusted=not order.terms.foreign)
                event, report = self._supervise(worker, order.terms)
                if order.terms.foreign or order.terms.measured or not report.reusable:
                    self.dismiss()
                self.connection.send((event, report, worker.elapsed))
                until = time.monotonic() + order.terms.linger + _IDLE_POLL_SECONDS

    def leave(self) -> NoReturn:
        try:
            self.dismiss()
        finally:
            os._exit(0)

    def dismiss(self) -> None:
        if self.worker:
            self.worker.stop()
        self.worker = None

    def _worker_for(self, order: Order) -> Worker:
        if order.context != self.context:
            self.dismiss()
            folder, sys.path[:], environment = self.context = order.context
            os.environ.clear()
            os.environ.update(environment, OPENBLAS_NUM_THREADS="1")  # A server has one thread.
            with contextlib.suppress(OSError):
                os.chdir(folder)
        if order.terms.measured or (self.worker and self.worker.connection.poll()):
            self.dismiss()  # An idle worker has nothing to say, unless it was killed.
        if self.worker is None:
            import_module(order.module)
            warm_up()
            self.worker = Worker(self.inherited)
            self.connection.send(("worker", pickle.dumps(self.worker.pid), 0.0))
        return self.worker

    def _supervise(self, worker: Worker, terms: Terms) -> tuple[str, Report]:
        """Pass the worker's events on, and return its last one."""
        began, frozen, deadline = time.monotonic(), 0.0, terms.deadline
        next_poll, cause, due = began + _POLL_SECONDS, None, terms.timeout
        due += _ASLEEP_SECONDS * terms.by_cpu
        denials = 0
        watched = select.poll()
        for connection in self.connection, worker.connection:
            watched.register(connection, select.POLLIN)
        while cause is None:
            left = math.inf if worker.starting_up else due - worker.elapsed
            wait = max(0.0, min(left, next_poll - time.monotonic()))
            ready = dict(watched.poll(1000 * wait))
            if self.connection.fileno() in ready:
                cause = self.connection.recv() or "cancel"
            elif ready:
                event, value = worker.receive()
                if event in ("done", "error"):
                    peak = max(value.peak_memory, worker.peak_memory)
                    return event, value._replace(seconds=value.seconds - frozen, peak_memory=peak)
                if event == "compile":
                    deadline = math.inf
                if event == "warm":
                    warm_ups.append(value)
                if event not in ("pause", "resume"):
                    self.connection.send((event, value, worker.elapsed))
            if worker.elapsed >= due or time.monotonic() - began - frozen > deadline:
                cause = "time"
            elif time.monotonic() >= next_poll:
                frozen, used = frozen + self._follow_owner(worker), worker.cpu_seconds
                usage = worker.measure()
                cause = "memory" if usage.memory > terms.memory else cause
                denials = denials + 1 if terms.unenforceable(usage) else 0
                if denials > _MOST_DENIALS:
                    return _ended(worker, _refusal(terms.unenforceable(usage)))
                if terms.by_cpu and worker.cpu_seconds > used:
                    due = worker.elapsed + terms.timeout + _ASLEEP_SECONDS
                    cause = "time" if worker.cpu_seconds >= terms.timeout else cause
                next_poll = time.monotonic() + _POLL_SECONDS
        for event, value in worker.cut_off(patient=terms.measured) if cause == "time" else ():
            if event in ("stats", "best", "bound"):
                self.connection.send((event, value, worker.elapsed))
        return _ended(worker, LimitReached(cause))

    def _follow_owner(self, worker: Worker) -> float:
        """Freeze the work for as long as the owner is stopped, and return how long that was."""
        import psutil

        def is_stopped(process: psutil.Process) -> bool:
            if os.getppid() != self.owner:
                self.leave()
            return process.status() == psutil.STATUS_STOPPED

        if not is_stopped(owner := psutil.Process(self.owner)):
            return 0.0
        began, running = time.monotonic(), []
        worker.mark(running=False)
        for process in psutil.Process().children(recursive=True):  # Parents come first.
            with contextlib.suppress(psutil.Error):
                if not is_stopped(process):  # Those who wait for their turn in a race stay so.
                    process.suspend()
                    running.append(process)
        while is_stopped(owner):
            time.sleep(_POLL_SECONDS)
        for process in reversed(running):
            with contextlib.suppress(psutil.Error):
                process.resume()
        worker.mark(running=True)
        return (time.monotonic() - began) * (not worker.starting_up)


def _ended(worker: Worker, error: Exception) -> tuple[str, Report]:
    """Kill a worker, and return the event that ends its work with an error."""
    worker.stop()
    usage = worker.elapsed, worker.cpu_seconds, worker.peak_memory
    return "error", Report(pickle.dumps(error), *usage, reusable=False)


def _refusal(resource: Resource | None) -> Declined:
    return Declined(f"the system hides the solver's {resource}, so its limit cannot be kept")
