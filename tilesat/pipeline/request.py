"""A request: one question about one problem, which is work that a worker can do."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from tilesat.cover.named_cover import Problem
from tilesat.errors import BudgetSpent, Declined, LimitReached
from tilesat.model import Instance, Question, Result
from tilesat.pipeline.checked import checked
from tilesat.pipeline.covers import answer_about_cover, check_needs_no_board
from tilesat.pipeline.dispatch import answer
from tilesat.pipeline.job import Job, check_solver_can_start
from tilesat.plugins import is_foreign
from tilesat.runtime.events import Event, Listener, Measured, Streamed
from tilesat.runtime.memory import default_memory
from tilesat.runtime.messages import Terms
from tilesat.runtime.run import Run
from tilesat.runtime.server_link import Task
from tilesat.settings import spelling
from tilesat.solvers.contract import Solver


@dataclass(frozen=True)
class Request:
    """What is asked, of which solver, and in what kind of run."""

    problem: Problem
    question: Question[Any]
    solver: Solver
    run: Run
    _: KW_ONLY
    presolve: bool = True
    #: In an experiment, a solver that spends its own budget counts as cut off, not as declining.
    in_experiment: bool = False

    @property
    def is_foreign(self) -> bool:
        """Whether a solver, a formulation or a rule is a user's own."""
        rules = self.problem.rules if isinstance(self.problem, Instance) else ()
        return any(map(is_foreign, [*self.solver.code_objects(), *rules]))

    def task(self, terms: Terms) -> Task:
        """Return the request as a task for a worker, on some terms and under its own limits."""
        import numpy.ma  # noqa: F401  (np.unique would import it in the worker, and on the clock)

        return Task(self, terms._replace(limits=self.run.limits, foreign=self.is_foreign))

    def __call__(self, report: Listener) -> Result | None:
        """Do the work in this process. The tilings of a stream are reported one by one."""
        run = self._run_here(report)
        try:
            if not isinstance(self.problem, Instance):
                check_needs_no_board(self.question)
            check_solver_can_start(self.solver, self.problem, self.question, run)
            if isinstance(self.problem, Instance):
                job = Job(self.problem, self.question, self.solver, run, presolve=self.presolve)
                found = answer(self.question, job)
            else:
                found = answer_about_cover(self.problem, self.question, self.solver, run)
            if isinstance(found, Result):
                return found
            for tiling in found:
                report(Streamed(checked(self.problem, tiling, self.question)))
        except Declined as refusal:
            has_a_budget = self.in_experiment or run.conflicts is not None
            if has_a_budget and isinstance(refusal, BudgetSpent):
                raise LimitReached("budget") from None
            raise Declined(refusal.reason, spelling(self.solver)) from None
        return None

    def _run_here(self, report: Listener) -> Run:
        """Return the run with its listener, and with this machine's default for the memory."""
        run = self.run
        if run.memory == math.inf:  # The default depends on the machine that does the work.
            run = run.with_memory(default_memory())
        if run.conflicts:
            report = _within_budget(report, run.conflicts)
        return replace(run, report=report)


def _within_budget(report: Listener, budget: int) -> Listener:
    """Return a listener that ends the run once it has heard of more conflicts than some budget."""
    spent = 0.0

    def counting(event: Event) -> None:
        nonlocal spent
        report(event)
        if isinstance(event, Measured):
            spent += event.stats.get("conflicts", 0)
            if spent > budget:
                raise LimitReached("budget")

    return counting
