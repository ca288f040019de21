"""Watch one piece of work: pass its events on, and end it at its limits."""

import contextlib
import math
import select
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from tilesat.errors import Declined, LimitReached
from tilesat.runtime.events import Compiling, Loaded
from tilesat.runtime.memory import default_memory
from tilesat.runtime.messages import Envelope, Receipt, Terms
from tilesat.runtime.usage import Resource, Usage
from tilesat.runtime.worker import CLOCK_EVENTS, Worker

POLL_SECONDS = 0.05
#: Work that sleeps would never reach a limit on CPU time. So it is also cut off once it has used
#: no CPU for as long as that limit and these seconds more.
_ASLEEP_SECONDS = 2.0
#: The system may refuse to tell a process's usage for so many polls in a row, as macOS does while
#: the process starts or ends.
_MOST_DENIALS = 5

#: The `Loaded` events of earlier workers, which a process repeats before it forks.
pending_loads: list[Envelope] = []


def repeat_loads() -> None:
    """Load what earlier workers had to, so that the next fork finds it there."""
    while pending_loads:
        with contextlib.suppress(Exception):  # A worker will meet the error again, and report it.
            pending_loads.pop(0).opened().again()


class Supervision:
    """The watch over a worker's work, on behalf of the ``caller``.

    ``wait_for_caller`` returns at once unless the caller has been stopped, as by Ctrl-Z. Then it
    freezes the work until the caller goes on, and returns the seconds of that pause.
    """

    def __init__(
        self, worker: Worker, terms: Terms, caller: Connection, wait_for_caller: Callable[[], float]
    ) -> None:
        self.worker = worker
        self.terms = terms
        self.limits = terms.limits
        self.caller = caller
        self.wait_for_caller = wait_for_caller
        self.began = time.monotonic()
        self.next_poll = self.began + POLL_SECONDS
        self.seconds_frozen = 0.0
        self.deadline = terms.deadline
        self.denials = 0
        #: The time on the worker's clock at which it is cut off. Under a limit on CPU time, this is
        #: put off whenever the worker is seen to have used some.
        self.due = self.limits.timeout
        if self.limits.by_cpu:
            self.due += _ASLEEP_SECONDS

    def receipt(self) -> Receipt:
        """Watch until the work ends, by itself or at a limit."""
        try:
            return self._watch()
        except LimitReached as limit:
            if limit.cause == "time":
                self._hear_last_words()
            self.worker.kill()
            return self.worker.failure(limit)
        except Declined as refusal:
            self.worker.kill()
            return self.worker.failure(refusal)

    def _watch(self) -> Receipt:
        watched = select.poll()
        watched.register(self.caller, select.POLLIN)
        watched.register(self.worker.connection, select.POLLIN)
        while True:
            ready = dict(watched.poll(1000 * self._seconds_to_wait()))
            if self.caller.fileno() in ready:  # All that a caller sends during work is `CANCEL`.
                self.caller.recv()
                raise LimitReached("cancel")
            if ready:
                message = self.worker.receive()
                if isinstance(message, Receipt):
                    # The worker timed itself by the wall clock, which ran on while it was frozen.
                    return message._replace(
                        seconds=message.seconds - self.seconds_frozen,
                        peak_memory=max(message.peak_memory, self.worker.peak_memory),
                    )
                self._pass_on(message)
            self._check_time()
            if time.monotonic() >= self.next_poll:
                self.seconds_frozen += self.wait_for_caller()
                self._check_usage()
                self.next_poll = time.monotonic() + POLL_SECONDS

    def _seconds_to_wait(self) -> float:
        until_due = math.inf if self.worker.is_starting_up else self.due - self.worker.elapsed
        return max(0.0, min(until_due, self.next_poll - time.monotonic()))

    def _pass_on(self, envelope: Envelope) -> None:
        if envelope.kind is Compiling:  # A kernel that is cut off would never reach the cache.
            self.deadline = math.inf
        if envelope.kind is Loaded:
            pending_loads.append(envelope)
        if envelope.kind not in CLOCK_EVENTS:
            self.caller.send((envelope, self.worker.elapsed))

    def _check_time(self) -> None:
        with_start_up = time.monotonic() - self.began - self.seconds_frozen
        if self.worker.elapsed >= self.due or with_start_up > self.deadline:
            raise LimitReached("time")

    def _check_usage(self) -> None:
        cpu_before = self.worker.cpu_seconds
        usage = self.worker.measure()
        hidden = self._hidden_resource(usage)
        self.denials = self.denials + 1 if hidden else 0
        if self.denials > _MOST_DENIALS:
            raise Declined(f"the system hides the solver's {hidden}, so its limit cannot be kept")
        is_awake = self.worker.cpu_seconds > cpu_before
        if self.limits.by_cpu and is_awake:
            self.due = self.worker.elapsed + self.limits.timeout + _ASLEEP_SECONDS
            if self.worker.cpu_seconds >= self.limits.timeout:
                raise LimitReached("time")
        memory = self.limits.memory if self.limits.memory < math.inf else default_memory()
        if usage.memory > memory:
            raise LimitReached("memory")

    def _hidden_resource(self, usage: Usage) -> Resource | None:
        """Return a resource that the user has limited, and that the system does not let us read."""
        if self.limits.by_cpu and "CPU time" in usage.denied:
            return "CPU time"
        if self.limits.memory < math.inf and "memory" in usage.denied:
            return "memory"
        return None

    def _hear_last_words(self) -> None:
        """Interrupt the worker, and pass on the results and statistics that it still sends."""
        for envelope in self.worker.cut_off(patient=self.terms.measured):
            if envelope.kind.counts_after_limit:
                self.caller.send((envelope, self.worker.elapsed))
