"""A forked process that can be killed, frozen and measured.

CaDiCaL cannot be interrupted, a kernel ignores Ctrl-C, and some libraries abort. One mechanism
handles all of them: the work runs in a child, which reports over a socket and dies with its parent.
A fork costs more than a small job, so a worker that a job has left as it was takes the next one.
"""

import contextlib
import ctypes
import gc
import os
import pickle
import resource
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple, NoReturn

from tilesat.errors import SolverError, TilesatError
from tilesat.runtime import clock
from tilesat.runtime.threads import is_alone
from tilesat.runtime.usage import Usage, usage_of

#: Does some work, and sends events on the way.
Work = Callable[[clock.Send], Any]

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
#: A job that takes more memory would show in the peak of the jobs after it.
_REUSABLE_GROWTH = 30e6
#: Seconds in which work that is cut off may say how far it got, and the most that it may wait.
_GRACE, _LONGEST_GRACE = 0.4, 4.0


class Report(NamedTuple):
    """The end of some work: what it returned or raised, pickled, and what it took."""

    value: bytes
    seconds: float
    cpu_seconds: float
    peak_memory: int
    reusable: bool


class Unloadable(TilesatError):
    """The work was pickled, but cannot be unpickled where it is to run."""


def die_with_parent() -> None:
    """Ask Linux to kill this process when its parent ends, even by ``kill -9``."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextlib.contextmanager
def when_cut_off(stop: Callable[[], object]) -> Iterator[None]:
    """In a worker, live through the SIGINT that ends a run, so as to report. It calls ``stop``."""
    ours = threading.current_thread() is threading.main_thread()
    if not (ours and signal.getsignal(signal.SIGINT) == signal.SIG_DFL):
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: stop())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def crash(code: int | None) -> SolverError:
    """Return the error for a process that ended with an exit code, or minus a signal's number."""
    how = (
        f" by signal {signal.Signals(-code).name}" if code and code < 0 else f" with status {code}"
    )
    return SolverError(f"the solver's process ended{how * (code is not None)} before it answered")


class Worker:
    """A child of a process that has one thread. It has copies of the ``inherited`` work."""

    def __init__(self, inherited: Sequence[Work] = ()) -> None:
        self.connection, far_end = Pipe()
        parent, self.pid = os.getpid(), os.fork()
        if self.pid == 0:
            self.connection.close()
            _serve(far_end, parent, inherited)
        far_end.close()
        with contextlib.suppress(OSError):
            os.setpgid(self.pid, self.pid)
        #: The exit code, once the child has ended.
        self.code: int | None = None
        #: Whether the child is loading or compiling, which its clock leaves out.
        self.starting_up = False
        self._elapsed, self._cpu_before, self._cpu_lost = 0.0, 0.0, 0.0
        self._since: float | None = None
        #: A folder that the child has made, and cannot remove if it is killed.
        self._scratch: str | None = None

    def begin(self, work: int | bytes, trusted: bool = False) -> None:
        """Start some work, inherited or pickled. Later workers load what ``trusted`` work does."""
        self._elapsed, self._since = 0.0, time.perf_counter()
        self.cpu_seconds, self.peak_memory = 0.0, 0
        with contextlib.suppress(OSError):
            self.connection.send((work, trusted))

    @property
    def elapsed(self) -> float:
        """Seconds that the child has been at this work."""
        running = self._since is not None and not self.starting_up
        return self._elapsed + (time.perf_counter() - (self._since or 0) if running else 0)

    def mark(self, running: bool) -> None:
        """Start or stop the child's clock."""
        self._elapsed, self._since = self.elapsed, time.perf_counter() if running else None

    def receive(self) -> tuple[str, Any]:
        """Wait for an event, and return it with its value pickled. The last is a `Report`."""
        try:
            event, value = self.connection.recv()
        except (EOFError, OSError):
            self.stop()
            error = pickle.dumps(crash(self.code))
            return "error", Report(error, self.elapsed, self.cpu_seconds, self.peak_memory, False)
        if event in ("pause", "resume"):
            self.mark(self._since is not None)
            self.starting_up, self._cpu_lost = event == "pause", pickle.loads(value)
        elif event == "scratch":
            self._scratch = pickle.loads(value)
        elif event in ("done", "error"):
            self._cpu_before += value.cpu_seconds
        return event, value

    def cut_off(self, patient: bool) -> Iterator[tuple[str, bytes]]:
        """End the work, and yield its last events.

        SIGINT kills a worker at once, unless it is in a SAT solver or `when_cut_off`. If the caller
        is ``patient``, the grace is one of CPU time, so that a busy machine costs no statistics.
        """
        self.mark(running=False)
        used, began = self.measure().cpu_seconds, time.monotonic()
        cpu = self.cpu_seconds

        def has_grace() -> bool:
            waited = time.monotonic() - began
            if waited < _GRACE or not patient:
                return waited < _GRACE
            return waited < _LONGEST_GRACE and usage_of(self.pid).cpu_seconds - used < _GRACE

        self.signal(signal.SIGINT)
        while has_grace():
            if not self.connection.poll(_GRACE / 8):
                continue
            event, value = self.receive()
            if event in ("done", "error"):
                break
            yield event, value
        self.stop()
        self.cpu_seconds = cpu

    def signal(self, number: int) -> None:
        """Send a signal to the child, and to the programs that it has started."""
        if self.code is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def own_cpu(self) -> float:
        """Return the CPU seconds of the child, with its start-up and without its descendants."""
        import psutil

        with contextlib.suppress(psutil.Error):
            return float(sum(psutil.Process(self.pid).cpu_times()[:2]))
        return 0.0

    def measure(self) -> Usage:
        """Return what the child and its descendants use now, and add it to the child's totals."""
        usage = usage_of(self.pid)
        self._note(usage.cpu_seconds, usage.memory)  # The kill that ends a run would lose it.
        return usage

    def _note(self, cpu: float, memory: int) -> None:
        if not self.starting_up:
            self.cpu_seconds = max(self.cpu_seconds, cpu - self._cpu_before - self._cpu_lost)
        self.peak_memory = max(self.peak_memory, memory)

    def stop(self) -> None:
        """Kill the child, if it still runs, and collect its measurements."""
        if self.code is None:
            self.mark(running=False)
            if self._scratch:
                shutil.rmtree(self._scratch, ignore_errors=True)
            self.signal(signal.SIGKILL)
            _, status, usage = os.wait4(self.pid, 0)
            self.code = os.waitstatus_to_exitcode(status)
            self.connection.close()
            self._note(usage.ru_utime + usage.ru_stime, _peak(usage))


def own_peak() -> int:
    """Return the most resident bytes that this process has had."""
    return _peak(resource.getrusage(resource.RUSAGE_SELF))


def _peak(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _serve(connection: Connection, parent: int, inherited: Sequence[Work]) -> NoReturn:
    """Be the child."""
    try:
        os.setpgid(0, 0)
        die_with_parent()
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)
        gc.freeze()  # Collecting the parent's objects would only copy their pages.
        clock.restart()
        while os.getppid() == parent:
            work, trusted = connection.recv()
            _perform(connection, inherited[work] if isinstance(work, int) else work, trusted)
    finally:
        os._exit(0)


def _perform(connection: Connection, work: Work | bytes, trusted: bool) -> None:
    lock, began, cpu = threading.Lock(), clock.now(), clock.cpu()
    baseline = own_peak()

    def send(event: str, value: Any) -> None:
        nonlocal baseline
        if event == "resume":  # Libraries and kernels are what a worker is kept for.
            baseline = own_peak()
        with lock:
            connection.send((event, pickle.dumps(value)))

    try:
        with clock.listening(send):
            event, value = "done", pickle.dumps(_loaded(work, trusted)(send))
    except BaseException as error:
        event, value = "error", pickle.dumps(_portable(error))
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu = clock.cpu() - cpu + children.ru_utime + children.ru_stime
    as_it_was = is_alone() and not _peak(children) and _peak(own) - baseline < _REUSABLE_GROWTH
    report = Report(value, clock.now() - began, cpu, max(_peak(own), _peak(children)), as_it_was)
    with lock:
        connection.send((event, report))


def _loaded(work: Work | bytes, trusted: bool) -> Work:
    if not isinstance(work, bytes):
        return work
    try:
        with clock.importing() if trusted else clock.startup():
            loaded: Work = pickle.loads(work)
    except Exception as error:
        raise Unloadable(f"a solver cannot be loaded where it is to run: {error}") from None
    return loaded


def _portable(error: BaseException) -> BaseException:
    if isinstance(error, MemoryError):
        return MemoryError()
    if isinstance(error, TilesatError) and type(error).__module__.startswith("tilesat."):
        return error
    for kind in type(error).__mro__:  # The caller may not be able to unpickle a user's subclass.
        if kind.__module__ == TilesatError.__module__:
            plain: BaseException = kind(str(error))
            return plain
    failure = SolverError(f"the solver failed with {type(error).__name__}: {error}")
    failure.add_note("".join(traceback.format_exception(error)))
    return failure
