"""A request goes to a worker as a task, and what comes back is made into a result."""

import math
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy.ma  # noqa: F401  (np.unique imports it late, which would be on the clock)

from tilesat.errors import BudgetSpent, Declined, LimitReached, TilesatError
from tilesat.model import Instance, Optimize, Question, Result, Tiling, Unknown
from tilesat.pipeline.checking import checked
from tilesat.pipeline.dispatch import answer
from tilesat.pipeline.job import Job
from tilesat.pipeline.journal import Journal
from tilesat.plugins import is_foreign
from tilesat.runtime import clock, command
from tilesat.runtime.launch import Ending, Task, launch
from tilesat.runtime.memory import default_memory
from tilesat.runtime.race import NeedsWorker
from tilesat.runtime.run import Run
from tilesat.runtime.server import Terms
from tilesat.runtime.worker import own_peak
from tilesat.solvers.contract import Solver, spelling


@dataclass(frozen=True)
class Request:
    """One question about one instance, for one solver, with the options of its run."""

    instance: Instance
    question: Question
    solver: Solver
    run: Run
    #: In an experiment, a solver whose own budget is spent has been cut off, and has not declined.
    in_experiment: bool = False

    @property
    def memory(self) -> float:
        """The memory limit in force on this machine."""
        return self.run.memory if self.run.memory < math.inf else default_memory()

    @property
    def is_foreign(self) -> bool:
        """Whether a solver, a formulation or a rule is a user's own."""
        return any(map(is_foreign, [*self.solver._code, *self.instance.rules]))

    def __call__(self, send: clock.Send) -> Result | None:
        """Do the work in this process. The tilings of a stream are sent one by one."""
        run = replace(self.run, send=_budgeted(send, self.run.conflicts), memory=self.memory)
        try:
            found = answer(self.question, Job(self.instance, self.question, self.solver, run))
            if isinstance(found, Result):
                return found
            for tiling in found:
                send("item", checked(self.instance, tiling, self.question))
        except Declined as refusal:
            if self.in_experiment and isinstance(refusal, BudgetSpent):
                raise LimitReached("budget") from None
            raise Declined(refusal.reason, spelling(self.solver)) from None
        return None

    def task(self, **terms: Any) -> Task:
        """Return the request as a task for a worker, with some more `Terms`."""
        work = replace(self, run=replace(self.run, show=None))
        limits = self.run.timeout, self.memory
        terms |= {"by_cpu": self.run.by_cpu, "strict_memory": self.run.memory < math.inf}
        return Task(work, Terms(*limits, self.is_foreign, **terms))

    def result(self, journal: Journal, ending: Ending) -> Result:
        """Return the answer, or an `Unknown` if a limit ended the run. Raise any other error."""
        result, solver = ending.value, "+".join(journal.solvers) or "presolve"
        if cause := _limit(ending):
            journal.cut_off(ending.seconds)
            if "core" in journal.known:
                core = tuple(sorted(journal.known["core"]))
                result = replace(journal.known["refuted"], core=core, core_minimal=False)
            else:
                result, solver = self._unknown(cause, journal.known), spelling(self.solver)
        usage = {"cpu_seconds": ending.cpu_seconds, "peak_memory": ending.peak_memory}
        stats = journal.stats | usage
        about = {"stats": stats, "steps": tuple(journal.steps), "instance": self.instance}
        done: Result = replace(result, solver=solver, seconds=ending.seconds, **about)
        return done

    def _unknown(self, cause: str, known: dict[str, Any]) -> Unknown:
        instance, question = self.instance, self.question
        if not isinstance(question, Optimize):
            return Unknown(cause, known.get("at_least"))
        best = checked(instance, known["best"], question) if "best" in known else None
        costs = known.get("bound"), None if best is None else question.total(instance, best)
        low, high = (None if cost is None else question.sign * cost for cost in costs)
        return Unknown(cause, bounds=(low, high) if question.sign > 0 else (high, low), best=best)


def _budgeted(send: clock.Send, budget: int | None) -> clock.Send:
    """Return a channel that ends the run once it has carried more conflicts than some budget."""
    spent = 0

    def counting(event: str, value: Any) -> None:
        nonlocal spent
        send(event, value)
        if budget and event == "stats" and (spent := spent + value.get("conflicts", 0)) > budget:
            raise LimitReached("budget")

    return counting if budget else send


def perform(request: Request) -> Result:
    """Answer a request: in a worker, unless it is small and has no limit."""
    run, journal = request.run, Journal(request.run.show)
    plain = min(run.timeout, run.memory) == math.inf and not (run.checkpoint or run.scheduler)
    if (
        plain
        and not request.is_foreign
        and not request.solver.needs_worker(request.instance, request.question)
    ):
        try:
            return perform_here(replace(request, run=replace(run, may_fork=False)))
        except NeedsWorker:
            pass
    *_, ending = _follow(request, journal)
    return request.result(journal, ending)


def perform_here(request: Request) -> Result:
    """Answer a request in this thread, with no limit but the memory that the solver heeds."""
    journal, began, cpu = Journal(request.run.show), clock.now(), clock.cpu()
    started, value, error = time.perf_counter(), None, None
    try:
        with clock.listening(journal.receive):
            value = request(journal.receive)
    except MemoryError as full:
        error = full
    times = clock.now() - began, time.perf_counter() - started, clock.cpu() - cpu
    return request.result(journal, Ending(value, error, *times, own_peak()))


def stream(request: Request) -> Generator[Tiling, None, None]:
    """Yield tilings as the worker finds them. Closing the generator kills the worker."""
    with closing(_follow(request, Journal(request.run.show))) as items:
        for item in items:
            if not isinstance(item, Ending):
                yield item
            elif cause := _limit(item):
                raise LimitReached(cause)


def perform_all(
    requests: Sequence[Request], terms: dict[str, Any], **launching: Any
) -> Generator[tuple[int, Result | TilesatError, float], None, None]:
    """Yield the number of each request as it ends, its result or error, and the time all told."""
    journals: dict[int, Journal] = {}
    with closing(launch([each.task(**terms) for each in requests], **launching)) as events:
        for number, name, value, seconds in events:
            request = requests[number]
            journal = journals.setdefault(number, Journal(request.run.show))
            if name != "end":
                journal.receive(name, value, seconds)
                continue
            try:
                yield number, request.result(journals.pop(number), value), value.elapsed
            except TilesatError as error:
                yield number, error, value.elapsed


def _follow(request: Request, journal: Journal) -> Generator[Any, None, None]:
    """Yield the items that a worker sends, and last its `Ending`."""
    with closing(launch([request.task(deadline=command.deadline(request.run.timeout))])) as events:
        for _, name, value, seconds in events:
            if name in ("item", "end"):
                yield value
            else:
                journal.receive(name, value, seconds)


def _limit(ending: Ending) -> str | None:
    """Return the limit that ended a run, if one did. Raise any other error."""
    if isinstance(ending.error, LimitReached | MemoryError):
        return getattr(ending.error, "cause", "memory")
    if ending.error:
        raise ending.error
    return None
