"""Race some work on however few cores: each has a worker, and those out of turn are frozen.

Turns go to whoever has had the least time for its share, so the winner is slowed by no more than
the ratio of all shares to its own, and a complete entrant makes the race complete. A race forks, so
it is only ever held inside a worker.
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
from tilesat.runtime.run import Run
from tilesat.runtime.worker import Worker

#: Turns grow with the race, since every change of turn empties the caches.
_SHORTEST_TURN, _TURN_GROWTH = 0.05, 0.1


class NeedsWorker(Exception):
    """A job that looked small enough for the caller's process has come to a race."""


@dataclass(eq=False)
class Entrant:
    """A task with a ``share`` of the time. It waits until another has had ``delay`` seconds.

    ``prepare`` is called before the fork, so that later entrants find loaded what it loads. A
    ``parallel`` entrant has every core in its turn.
    """

    name: str
    task: Callable[[Run], Any]
    share: float = 1.0
    delay: float = 0.0
    prepare: Callable[[], object] = lambda: None
    parallel: bool = False
    worker: Worker | None = None
    outcome: str = "stopped"

    @property
    def elapsed(self) -> float:
        """The seconds that it has had."""
        return self.worker.elapsed if self.worker else 0.0

    def proceed(self, run: Run) -> Worker:
        """Start or thaw it."""
        if self.worker is None:
            self.prepare()
            self.worker = Worker([lambda send: self.task(replace(run, send=send))])
            self.worker.begin(0)
        self.worker.signal(signal.SIGCONT)
        self.worker.mark(running=True)
        return self.worker


def race(entrants: Sequence[Entrant], run: Run) -> tuple[str, Any]:
    """Return the name and answer of the first to finish. Those who decline or run out drop out."""
    if not run.may_fork:
        raise NeedsWorker
    left = list(entrants)
    own = replace(run, jobs=max(1, run.jobs // len(left)), memory=run.memory / 2)
    trouble: Exception = Declined("no method applies")
    try:
        while left:
            left.sort(key=lambda each: each.delay + each.elapsed / each.share)
            running = {
                each.proceed(replace(own, jobs=run.jobs) if each.parallel else own): each
                for each in left[: 1 if left[0].parallel else run.jobs]
            }
            turn = max(_SHORTEST_TURN, _TURN_GROWTH * left[0].elapsed)
            if ended := _turn(list(running), turn, run):
                worker, event, value = ended
                entrant = running[worker]
                if event == "done":
                    entrant.outcome = "answered"
                    return entrant.name, value
                if not isinstance(value, Declined | InputError | MemoryError):
                    raise value
                entrant.outcome, trouble = str(value) or "out of memory", value
                worker.stop()
                left.remove(entrant)
        raise trouble
    finally:
        for each in entrants:
            if each.worker:
                each.worker.stop()
                run.send("step", (each.name, round(each.elapsed, 6), each.outcome))


def _turn(workers: list[Worker], seconds: float, run: Run) -> tuple[Worker, str, Any] | None:
    """Let some workers run for a turn. If one ends, return it with its last event."""
    until = clock.now() + seconds
    try:
        while (remaining := until - clock.now()) > 0:
            idle = all(worker.starting_up for worker in workers)
            with _starting_up(workers) if idle else contextlib.nullcontext():
                ready = wait([worker.connection for worker in workers], remaining)
            for worker in (worker for worker in workers if worker.connection in ready):
                event, value = worker.receive()
                if event in ("done", "error"):
                    return worker, event, pickle.loads(value.value)
                if event not in ("pause", "resume"):
                    run.send(event, pickle.loads(value))
        return None
    finally:
        for worker in workers:
            worker.signal(signal.SIGSTOP)
            worker.mark(running=False)


@contextlib.contextmanager
def _starting_up(workers: list[Worker]) -> Iterator[None]:
    """Keep a wait for the entrants' start-up off both clocks."""
    with clock.startup():
        before = sum(worker.own_cpu() for worker in workers)
        yield
        clock.discount(sum(worker.own_cpu() for worker in workers) - before)
