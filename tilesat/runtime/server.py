"""The server: a process with one thread, which forks workers for a caller and supervises them.

It repeats its workers' start-up, so that the next fork finds libraries and kernels loaded. It also
watches its caller: the work is frozen while the caller is stopped, and killed once the caller is
gone.
"""

import contextlib
import gc
import math
import os
import signal
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from multiprocessing.connection import Connection
from typing import NoReturn

from tilesat.runtime.events import WorkerStarted
from tilesat.runtime.messages import CANCEL, Context, Envelope, Order, Work
from tilesat.runtime.supervision import POLL_SECONDS, Supervision, repeat_loads
from tilesat.runtime.worker import Worker

_IDLE_POLL_SECONDS = 1.0
_STDIN, _STDOUT, _STDERR = 0, 1, 2


def serve(connection: Connection, caller: int, inherited: Sequence[Work] = ()) -> NoReturn:
    """Be a server for the process whose id is ``caller``, and then kill the worker and exit.

    This must never return or raise, since in a fork the caller's own code would then run on.
    """
    server = _Server(connection, caller, inherited)
    try:
        os.setpgid(0, 0)  # Leave the caller's process group, which gets Ctrl-C and Ctrl-Z.
        signal.signal(signal.SIGTERM, lambda *_: server.leave())
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())  # The caller blocked all signals to fork.
        os.register_at_fork(after_in_child=connection.close)
        gc.freeze()  # Collecting the caller's garbage would run its finalisers here too.
        _let_go_of_files(connection, outlasts_the_call=not inherited)
        server.run()
    finally:
        server.leave()


def _let_go_of_files(connection: Connection, *, outlasts_the_call: bool) -> None:
    """Give up standard input and output. A lasting server keeps no other file of the caller's."""
    unwanted = {_STDIN}
    if outlasts_the_call:
        unwanted = set(map(int, os.listdir("/dev/fd")))  # noqa: PTH208
    # The handles are pointed at /dev/null, not closed, so that their numbers are not used again
    # while objects copied from the caller still hold them.
    nothing = os.open(os.devnull, os.O_RDWR)
    for handle in unwanted - {_STDERR, nothing, connection.fileno()}:
        os.dup2(nothing, handle, inheritable=handle in (_STDIN, _STDOUT))
    os.dup2(_STDERR, _STDOUT)  # Libraries chatter, and standard output is kept for results.


class _Server:
    def __init__(self, connection: Connection, caller: int, inherited: Sequence[Work]) -> None:
        self.connection = connection
        self.caller = caller
        self.inherited = inherited
        self.worker: Worker | None = None
        self.context: Context | None = None

    def run(self) -> None:
        idle_until = math.inf
        while os.getppid() == self.caller and time.monotonic() < idle_until:
            if not self.connection.poll(_IDLE_POLL_SECONDS):
                continue
            order = self.connection.recv()
            if order is CANCEL:  # It came just after the work had ended.
                continue
            self._carry_out(order)
            # Wait a little longer than the caller expects, so that no order meets a closing server.
            idle_until = time.monotonic() + order.terms.linger + _IDLE_POLL_SECONDS

    def leave(self) -> NoReturn:
        try:
            self._dismiss_worker()
        finally:
            os._exit(0)

    def _carry_out(self, order: Order) -> None:
        terms = order.terms
        worker = self._worker_for(order)
        worker.begin(order.work, is_foreign=terms.foreign)
        watch = Supervision(worker, terms, self.connection, lambda: self._wait_for_caller(worker))
        receipt = watch.receipt()
        if terms.foreign or terms.measured or not receipt.reusable:
            self._dismiss_worker()
        self.connection.send((receipt, worker.elapsed))

    def _dismiss_worker(self) -> None:
        if self.worker:
            self.worker.kill()
        self.worker = None

    def _worker_for(self, order: Order) -> Worker:
        """Return the worker of the last order if it can take this order too, or else fork anew."""
        if order.context != self.context:
            self._dismiss_worker()
            self._adopt(order.context)
        # An idle worker has nothing to say, unless it was killed.
        has_died = self.worker is not None and self.worker.connection.poll()
        if has_died or order.terms.measured:
            self._dismiss_worker()
        if self.worker is None:
            import_module(order.module)
            repeat_loads()
            self.worker = Worker(self.inherited)
            self.connection.send((Envelope.of(WorkerStarted(self.worker.pid)), 0.0))
        return self.worker

    def _adopt(self, context: Context) -> None:
        self.context = context
        sys.path[:] = context.import_path
        os.environ.clear()
        os.environ.update(context.environment, OPENBLAS_NUM_THREADS="1")  # A server has one thread.
        with contextlib.suppress(OSError):
            os.chdir(context.folder)

    def _wait_for_caller(self, worker: Worker) -> float:
        """Freeze the work while the caller is stopped. Return the seconds to take off its time."""
        import psutil

        def is_stopped(process: psutil.Process) -> bool:
            if os.getppid() != self.caller:
                self.leave()
            return process.status() == psutil.STATUS_STOPPED

        caller = psutil.Process(self.caller)
        if not is_stopped(caller):
            return 0.0
        began = time.monotonic()
        worker.stop_clock()
        frozen = []
        for process in psutil.Process().children(recursive=True):  # Parents come first.
            with contextlib.suppress(psutil.Error):
                if not is_stopped(process):  # Those who wait for their turn in a race stay so.
                    process.suspend()
                    frozen.append(process)
        while is_stopped(caller):
            time.sleep(POLL_SECONDS)
        for process in reversed(frozen):
            with contextlib.suppress(psutil.Error):
                process.resume()
        worker.start_clock()
        # A pause during start-up is off the worker's own clock already.
        return 0.0 if worker.is_starting_up else time.monotonic() - began
