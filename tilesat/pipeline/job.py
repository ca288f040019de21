"""A `Job`: the instance, its presolve and the solver, as the functions of `dispatch` use them."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined
from tilesat.model import Count, Instance, Question
from tilesat.pipeline.merging import ask_without_twins
from tilesat.presolve.split import Split, split
from tilesat.runtime.events import Credited
from tilesat.runtime.run import Run
from tilesat.settings import spelling
from tilesat.solvers.contract import Answer, Solver, ask, undeclared

#: A board whose bounding box has more cells is not presolved. Such a board is a long strip, which
#: presolve would have to build cell by cell.
_PRESOLVE_CELLS = 20_000_000


def check_solver_can_start(
    solver: Solver, problem: Problem, question: Question[Any], run: Run
) -> None:
    """Decline at once what a solver does not declare, even if presolve could answer it alone."""
    if reason := undeclared(solver, problem, question):
        raise Declined(reason)
    if not run.executor.parts_travel:
        return
    can_split = question.kind in solver.splits
    if isinstance(question, Count):
        is_served = can_split and not question.weighted and question.by is None
    else:
        is_served = can_split and run.executor.checkpoint is None
    if not is_served:
        raise Declined(
            "checkpoints and Dask serve only unweighted counts that split into shards; "
            "Dask also serves estimates by `thinned`, and the search for one tiling by `height`"
        )


def credit(solver: Solver, run: Run) -> None:
    """Report that a solver has a part in the answer. One that delegates gets no credit."""
    if not solver.delegates:
        run.report(Credited(spelling(solver)))


@dataclass
class Job:
    """A request about an instance, in the process that answers it."""

    instance: Instance
    question: Question[Any]
    solver: Solver
    run: Run
    _: KW_ONLY
    presolve: bool

    @cached_property
    def rest(self) -> Instance:
        """What the solver is asked about: placed tiles are gone, and gaps are optional cells."""
        return self.question.loosened(self.instance.rest)

    def split(self, question: Question[Any]) -> Split:
        """Return the rest after presolve, or as it is where presolve is not wanted."""
        if not self._presolves(question):
            return Split.whole(self.rest)
        with self.run.step("presolve") as step:
            found = self._split_under_rules() if self.instance.rules else split(self.rest)
            left = "refuted" if found.refutation else f"{len(found.parts)} part(s) left"
            step.outcome = f"{len(found.forced)} forced, {left}"
        return found

    def _presolves(self, question: Question[Any]) -> bool:
        is_too_large = math.prod(self.instance.board.size) > _PRESOLVE_CELLS
        # A symmetry may map one part to another, so symmetric tilings are no product over parts.
        is_symmetric_count = isinstance(question, Count) and question.fixed_by is not None
        if not self.presolve or is_too_large or is_symmetric_count:
            return False
        return self.solver.wants_presolve(self.rest, question)

    def _split_under_rules(self) -> Split:
        """Try only to refute the instance without its rules, since rules tie the parts together."""
        without_rules = self.instance.after(self.instance.placed)
        found = split(self.question.loosened(without_rules))
        return found if found.refutation else Split.whole(self.rest)

    def ask(self, part: Instance, question: Question[Answer], run: Run | None = None) -> Answer:
        """Put one question about one part to the solver. Presolve includes merging twins."""
        credit(self.solver, self.run)
        asking = ask_without_twins if self.presolve else ask
        return asking(self.solver, part, question, run or self.run)
