"""Inside a worker: take work from the parent, do it, and send back its events and its receipt."""

import contextlib
import ctypes
import gc
import os
import pickle
import resource
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import NoReturn

from tilesat.errors import SolverError, TilesatError
from tilesat.runtime import clock
from tilesat.runtime.events import Event, StartUpEnded
from tilesat.runtime.messages import Envelope, Receipt, Unloadable, Work
from tilesat.runtime.threads import is_alone
from tilesat.runtime.usage import own_peak, peak_of

#: The option of Linux's ``prctl`` that sets the signal which a process gets when its parent dies.
_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
#: A process's peak memory cannot be reset, and would be charged to later work. So a worker is not
#: used again after work that raised its peak by so many bytes.
_REUSABLE_GROWTH = 30e6


def die_with_parent() -> None:
    """Ask Linux to kill this process when its parent ends, even by ``kill -9``."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextlib.contextmanager
def when_cut_off(stop: Callable[[], object]) -> Iterator[None]:
    """Within a block, have the SIGINT that ends a run call ``stop``, so statistics can be sent."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    # Python has its own handler for SIGINT, unless `work_for` has put the system's default back.
    is_worker = signal.getsignal(signal.SIGINT) == signal.SIG_DFL
    if not (is_main_thread and is_worker):
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: stop())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def work_for(parent: int, connection: Connection, inherited: Sequence[Work]) -> NoReturn:
    """Be a worker until the parent kills it or is gone."""
    try:
        os.setpgid(0, 0)
        die_with_parent()
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)
        gc.freeze()  # Collecting the parent's objects would only copy their pages.
        clock.restart()
        while os.getppid() == parent:
            work, is_foreign = connection.recv()
            if isinstance(work, int):
                work = inherited[work]
            _perform(connection, work, is_foreign=is_foreign)
    finally:
        os._exit(0)


def _perform(connection: Connection, work: Work | bytes, *, is_foreign: bool) -> None:
    """Do one piece of work, and send its events and then its receipt."""
    lock = threading.Lock()  # Any thread of the work may report.
    began = clock.now()
    cpu_before = clock.cpu()
    peak_before = own_peak()

    def report(event: Event) -> None:
        nonlocal peak_before
        # Growth by loading does not count against reuse: it is what a worker is kept for.
        if isinstance(event, StartUpEnded):
            peak_before = own_peak()
        with lock:
            connection.send(Envelope.of(event))

    try:
        with clock.listening(report):
            if isinstance(work, bytes):
                work = _unpickled(work, is_foreign=is_foreign)
            outcome = pickle.dumps(work(report))
        has_failed = False
    except BaseException as error:
        outcome = pickle.dumps(_portable(error))
        has_failed = True

    # These are all children of this work, since a worker that has had any is not used again.
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    had_children = peak_of(children) > 0
    has_grown = own_peak() - peak_before >= _REUSABLE_GROWTH
    receipt = Receipt(
        outcome,
        has_failed=has_failed,
        seconds=clock.now() - began,
        cpu_seconds=clock.cpu() - cpu_before + children.ru_utime + children.ru_stime,
        peak_memory=max(own_peak(), peak_of(children)),
        reusable=is_alone() and not had_children and not has_grown,
    )
    with lock:
        connection.send(receipt)


def _unpickled(work: bytes, *, is_foreign: bool) -> Work:
    """Unpickle some work. Unless it is a user's own, its imports are repeated for later workers."""
    try:
        with clock.startup() if is_foreign else clock.importing():
            loaded: Work = pickle.loads(work)
    except Exception as error:
        raise Unloadable(f"a solver cannot be loaded where it is to run: {error}") from None
    return loaded


def _portable(error: BaseException) -> BaseException:
    """Return an error of a class that the caller is sure to be able to unpickle.

    A user's subclass of a tilesat error becomes its nearest base in `tilesat.errors`. Any other
    error but `MemoryError` becomes a `SolverError`, with the traceback as a note.
    """
    if isinstance(error, MemoryError):
        return MemoryError()
    if isinstance(error, TilesatError) and type(error).__module__.startswith("tilesat."):
        return error
    for kind in type(error).__mro__:
        if kind.__module__ == TilesatError.__module__:
            nearest: BaseException = kind(str(error))
            return nearest
    failure = SolverError(f"the solver failed with {type(error).__name__}: {error}")
    failure.add_note("".join(traceback.format_exception(error)))
    return failure
