"""A worker, seen from its parent: a forked process that can be killed, frozen and measured.

CaDiCaL cannot be interrupted, a kernel ignores Ctrl-C, and some libraries abort. One mechanism
handles all of them: the work runs in a child, which reports over a socket and dies with its parent.
A fork costs more than a small job, so a worker is used again if its last job left it unchanged.
"""

import contextlib
import os
import pickle
import shutil
import signal
import time
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Pipe

from tilesat.runtime.events import MadeScratch, StartUpBegan, StartUpEnded
from tilesat.runtime.inside_worker import work_for
from tilesat.runtime.messages import Envelope, Receipt, Work, crash
from tilesat.runtime.usage import Usage, peak_of, usage_of

#: The grace period: the seconds in which work that is cut off may still report how far it got.
_GRACE = 0.4
#: Where the grace period is counted in CPU time, it ends after so many wall-clock seconds anyway.
_LONGEST_GRACE = 4.0
_GRACE_POLL_SECONDS = 0.05

#: The events that concern only a worker's parent, which keeps its clock.
CLOCK_EVENTS = (StartUpBegan, StartUpEnded)


class Worker:
    """A child of a process that has one thread. It has copies of the ``inherited`` work."""

    def __init__(self, inherited: Sequence[Work] = ()) -> None:
        self.connection, far_end = Pipe()
        parent = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            self.connection.close()
            work_for(parent, far_end, inherited)
        far_end.close()
        # The child does this too. Whichever runs first, the group exists before it is signalled.
        with contextlib.suppress(OSError):
            os.setpgid(self.pid, self.pid)
        #: Known once the child has ended.
        self.exit_code: int | None = None
        #: Whether the child is loading or compiling, which its clock leaves out.
        self.is_starting_up = False
        #: What the work in hand has used, as far as it has been measured.
        self.cpu_seconds = 0.0
        self.peak_memory = 0
        #: The clock is the seconds banked, plus those since it last started (``None`` if stopped).
        self._seconds_banked = 0.0
        self._running_since: float | None = None
        #: The system counts the child's CPU time since the fork, so these two are taken off it.
        self._cpu_of_earlier_work = 0.0
        self._cpu_of_start_up = 0.0
        #: A temporary folder of the work's, which is removed when the child is killed.
        self._scratch: str | None = None

    def begin(self, work: int | bytes, *, is_foreign: bool = True) -> None:
        """Start some work: pickled, or by its index among the inherited."""
        self._seconds_banked = 0.0
        self._running_since = time.perf_counter()
        self.cpu_seconds = 0.0
        self.peak_memory = 0
        with contextlib.suppress(OSError):  # A child that has died is noticed on reading.
            self.connection.send((work, is_foreign))

    @property
    def elapsed(self) -> float:
        """Seconds that the child has been at this work, without start-up and pauses."""
        if self._running_since is None or self.is_starting_up:
            return self._seconds_banked
        return self._seconds_banked + time.perf_counter() - self._running_since

    def stop_clock(self) -> None:
        """Count no more time, as while the child is frozen."""
        self._seconds_banked = self.elapsed
        self._running_since = None

    def start_clock(self) -> None:
        """Count time again."""
        self._seconds_banked = self.elapsed
        self._running_since = time.perf_counter()

    def receive(self) -> Envelope | Receipt:
        """Wait for the next message. A child that has died gives a receipt too."""
        try:
            message: Envelope | Receipt = self.connection.recv()
        except (EOFError, OSError):
            self.kill()
            return self.failure(crash(self.exit_code))
        if isinstance(message, Receipt):
            self._cpu_of_earlier_work += message.cpu_seconds
        elif message.kind in CLOCK_EVENTS:
            if self._running_since is not None:
                self.start_clock()  # This banks the time up to the change.
            self.is_starting_up = message.kind is StartUpBegan
            self._cpu_of_start_up = message.opened().cpu_left_out
        elif message.kind is MadeScratch:
            self._scratch = message.opened().folder
        return message

    def failure(self, error: Exception) -> Receipt:
        """Return the receipt of work that has been ended from outside."""
        return Receipt(
            pickle.dumps(error),
            has_failed=True,
            seconds=self.elapsed,
            cpu_seconds=self.cpu_seconds,
            peak_memory=self.peak_memory,
        )

    def cut_off(self, *, patient: bool) -> Iterator[Envelope]:
        """End the work, and yield its last events.

        SIGINT kills a worker at once, unless it is in a SAT solver or a `when_cut_off` block. Then
        it has a grace period in which to report. With ``patient``, that period is counted in CPU
        time, so that no statistics are lost on a busy machine.
        """
        self.stop_clock()
        began = time.monotonic()
        cpu_at_limit = self.measure().cpu_seconds
        charged = self.cpu_seconds

        def has_grace() -> bool:
            waited = time.monotonic() - began
            if waited < _GRACE:
                return True
            if not patient or waited >= _LONGEST_GRACE:
                return False
            return usage_of(self.pid).cpu_seconds - cpu_at_limit < _GRACE

        self.signal(signal.SIGINT)
        while has_grace():
            if self.connection.poll(_GRACE_POLL_SECONDS):
                message = self.receive()
                if isinstance(message, Receipt):
                    break
                yield message
        self.kill()
        self.cpu_seconds = charged  # The grace period is not charged to the work.

    def signal(self, number: int) -> None:
        """Send a signal to the child, and to the programs that it has started."""
        if self.exit_code is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def measure(self) -> Usage:
        """Return what the child and its descendants use, and charge it to the work in hand.

        `kill` measures too, but misses the descendants that are still running.
        """
        usage = usage_of(self.pid)
        self._charge(usage.cpu_seconds, usage.memory)
        return usage

    def _charge(self, all_cpu_seconds: float, memory: int) -> None:
        """Update the work's usage from a reading of the child's CPU seconds since the fork."""
        if not self.is_starting_up:
            own = all_cpu_seconds - self._cpu_of_earlier_work - self._cpu_of_start_up
            self.cpu_seconds = max(self.cpu_seconds, own)
        self.peak_memory = max(self.peak_memory, memory)

    def kill(self) -> None:
        """Kill the child, if it still runs, and collect its measurements."""
        if self.exit_code is not None:
            return
        self.stop_clock()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
        self.signal(signal.SIGKILL)
        _, status, usage = os.wait4(self.pid, 0)
        self.exit_code = os.waitstatus_to_exitcode(status)
        self.connection.close()
        self._charge(usage.ru_utime + usage.ru_stime, peak_of(usage))
