"""Race tasks, each in its own process, and take the first answer.

If there are more entrants than cores they take turns, and those out of turn are frozen by SIGSTOP.
A turn goes to whoever has had the least time for its share, so, delays apart, the winner is slowed
by no more than the ratio of all shares to its own. No entrant starves: if one is a complete solver,
which always answers given time, then so is the race.

A race forks, so it is only ever held inside a worker.
"""

import contextlib
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from typing import Any

from tilesat.errors import Declined, InputError
from tilesat.runtime import clock
from tilesat.runtime.events import StepEnded
from tilesat.runtime.messages import Receipt
from tilesat.runtime.run import Run
from tilesat.runtime.usage import own_cpu_of
from tilesat.runtime.worker import CLOCK_EVENTS, Worker

#: The seconds that a turn lasts at least.
_SHORTEST_TURN = 0.05
#: A turn lasts this share of the time that the first in line has had. Turns grow in this way since
#: every change of turn empties the processor's caches.
_TURN_GROWTH = 0.1
#: After these errors the race goes on without the entrant.
_DROPPING_OUT = (Declined, InputError, MemoryError)


class NeedsWorker(Exception):
    """A job that looked small enough for the caller's process has come to a race."""


@dataclass(eq=False)
class Entrant:
    """A task in a race, with a ``share`` of the time relative to the others' shares.

    ``delay`` puts the entrant back in the line. On one core it starts once each undelayed rival has
    had ``delay`` seconds times that rival's share. With a core to spare it starts at once.

    ``prepare`` is called before the fork, so that later entrants inherit what it loads.

    A ``parallel`` entrant is told to use every core. It runs alone when it is first in line, but
    further back it may run beside others.
    """

    name: str
    task: Callable[[Run], Any]
    share: float = 1.0
    delay: float = 0.0
    prepare: Callable[[], object] = lambda: None
    parallel: bool = False
    worker: Worker | None = None
    #: How its step is reported to have ended. This stays "stopped" if a rival wins.
    outcome: str = "stopped"

    @property
    def elapsed(self) -> float:
        """The seconds for which the entrant has run."""
        return self.worker.elapsed if self.worker else 0.0

    @property
    def place_in_line(self) -> float:
        """The entrant for which this is least has the next turn."""
        return self.delay + self.elapsed / self.share

    def proceed(self, run: Run) -> Worker:
        """Start the entrant's worker, or let it go on if it is frozen."""
        if self.worker is None:
            self.prepare()
            self.worker = Worker([lambda report: self.task(replace(run, report=report))])
            self.worker.begin(0)  # The index of the only work that it has inherited.
        self.worker.signal(signal.SIGCONT)
        self.worker.start_clock()
        return self.worker


def race(entrants: Sequence[Entrant], run: Run) -> tuple[str, Any]:
    """Return the name and the answer of the first entrant to finish.

    An entrant that declines, refuses the input or runs out of memory drops out. If all do, the
    last one's error is raised.
    """
    if not run.executor.may_fork:
        raise NeedsWorker
    try:
        return _winner(list(entrants), run)
    finally:
        for entrant in entrants:
            if entrant.worker:
                entrant.worker.kill()
                run.report(StepEnded(entrant.name, entrant.elapsed, entrant.outcome))


def _winner(left: list[Entrant], run: Run) -> tuple[str, Any]:
    """Give turns to the entrants that are ``left`` in the race, until one answers."""
    # The entrants hold their memory side by side, even while frozen, so none is offered all of it.
    with_all_cores = run.with_memory(run.memory / 2)
    with_own_cores = with_all_cores.with_jobs(max(1, run.jobs // len(left)))
    last_trouble: Exception = Declined("no method applies")
    while left:
        left.sort(key=lambda entrant: entrant.place_in_line)
        in_turn = left[:1] if left[0].parallel else left[: run.jobs]
        by_worker = {
            entrant.proceed(with_all_cores if entrant.parallel else with_own_cores): entrant
            for entrant in in_turn
        }
        seconds = max(_SHORTEST_TURN, _TURN_GROWTH * left[0].elapsed)
        ended = _turn(list(by_worker), seconds, run)
        if ended is None:
            continue

        worker, receipt = ended
        entrant = by_worker[worker]
        outcome = pickle.loads(receipt.outcome)
        if not receipt.has_failed:
            entrant.outcome = "answered"
            return entrant.name, outcome
        if not isinstance(outcome, _DROPPING_OUT):
            raise outcome
        entrant.outcome = str(outcome) or "out of memory"
        last_trouble = outcome
        worker.kill()
        left.remove(entrant)
    raise last_trouble


def _turn(workers: list[Worker], seconds: float, run: Run) -> tuple[Worker, Receipt] | None:
    """Let some workers run for a turn. If one ends, return it with its receipt."""
    until = clock.now() + seconds
    try:
        while (remaining := until - clock.now()) > 0:
            for worker in _with_news(workers, remaining):
                message = worker.receive()
                if isinstance(message, Receipt):
                    return worker, message
                if message.kind not in CLOCK_EVENTS:
                    run.report(message.opened())
        return None
    finally:
        for worker in workers:
            worker.signal(signal.SIGSTOP)
            worker.stop_clock()


def _with_news(workers: list[Worker], seconds: float) -> list[Worker]:
    """Wait up to some seconds for a message, and return the workers that have sent one."""
    all_are_starting = all(worker.is_starting_up for worker in workers)
    with _off_the_clock(workers) if all_are_starting else contextlib.nullcontext():
        ready = wait([worker.connection for worker in workers], seconds)
    return [worker for worker in workers if worker.connection in ready]


@contextlib.contextmanager
def _off_the_clock(workers: list[Worker]) -> Iterator[None]:
    """Keep a wait for the entrants' start-up out of the wall time and the CPU time."""
    with clock.startup():
        before = sum(own_cpu_of(worker.pid) for worker in workers)
        yield
        after = sum(own_cpu_of(worker.pid) for worker in workers)
        clock.discount(after - before)
