"""Follow a plan, stage by stage, until one answers."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined
from tilesat.model import (
    Board,
    Cell,
    Count,
    Estimate,
    Instance,
    Optimize,
    Question,
    Sample,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.runtime.events import Found
from tilesat.runtime.race import Entrant, race
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import Solver, ask
from tilesat.solvers.planner.plan import Attempt, ExistenceCheck, Plan
from tilesat.solvers.planner.standings import Settled, Standings
from tilesat.solvers.planner.time_left import with_time_left
from tilesat.solvers.strategy import Strategy

#: Counting more tilings than this one by one would take days.
_TOO_MANY = 10**11
#: A lower bound takes patches of this side, each counted in a millisecond, and at most so many.
_PATCH_SIDE = 6
_MOST_PATCHES = 400


class Winner(NamedTuple):
    """The solver that answered, and its answer."""

    solver: str
    answer: Any


def follow(
    plan: Plan, problem: Problem, question: Question[Any], run: Run, without: Collection[str]
) -> Winner:
    """Return the first answer of a plan, with some solvers left out. Decline if all stages do.

    A plan for a count may have races that are only for "few" or only for "many" tilings. They are
    "many" once an existence check has shown that there are too many to count one by one.
    """
    reason = "no method is left in its plan"
    tilings_are = "few"
    for stage in plan:
        if isinstance(stage, ExistenceCheck):
            solver, found = follow(stage.plan, problem, Solve(), run, without)
            if isinstance(found, Untileable):
                return Winner(solver, _answer_without_a_tiling(question, found))
            if stage.bounds_the_count and isinstance(problem, Instance):
                at_least = _count_at_least(problem, found)
                run.report(Found(at_least))
                tilings_are = "many" if at_least >= _TOO_MANY else "few"
            continue
        attempts = [attempt for attempt in stage.attempts if attempt.solver not in without]
        stage_applies = stage.only_for is None or stage.only_for == tilings_are
        if not attempts or not stage_applies:
            continue
        try:
            return _first_to_answer(attempts, problem, question, run)
        except Declined as refusal:
            reason = f"{attempts[0].solver}: {refusal}"
            if stage.only_for == "many":  # The sweep is the only method for so many.
                reason = (
                    f"too many tilings to count one by one, and too many states for {reason}; "
                    "`--solver profile` goes on until its memory is full, and `estimate` "
                    "gives an interval"
                )
    raise Declined(reason)


def _answer_without_a_tiling(question: Question[Any], refutation: Untileable) -> object:
    if isinstance(question, Count | Estimate):
        return 0
    return iter(()) if isinstance(question, Sample) else refutation


def _first_to_answer(
    attempts: list[Attempt], problem: Problem, question: Question[Any], run: Run
) -> Winner:
    if len(attempts) == 1:
        [attempt] = attempts
        with run.step(attempt.solver) as step:
            answer = _try(attempt, problem, question, run)
            step.outcome = "answered"
        return Winner(attempt.solver, answer)
    all_shares = sum(attempt.share for attempt in attempts)
    entrants = [
        Entrant(
            attempt.solver,
            task=partial(_try, attempt.among(all_shares), problem, question),
            share=attempt.share,
            delay=attempt.delay,
            prepare=partial(_load, attempt.solver),
            parallel=attempt.parallel,
        )
        for attempt in attempts
    ]
    with run.step("race of " + ", ".join(attempt.solver for attempt in attempts)):
        if not isinstance(question, Optimize):
            return Winner(*race(entrants, run))
        try:
            return Winner(*race(entrants, Standings(cast(Instance, problem), question, run).run))
        except Settled as settled:
            return Winner("auto", settled.packing)


def _load(name: str) -> None:
    """Load a solver in the process that holds a race, so that its entrants share the libraries."""
    registry.find(name)
    jit = sys.modules.get("tilesat.algorithms.jit")
    if jit is not None:  # The solver has kernels.
        jit.prepare()


def _try(attempt: Attempt, problem: Problem, question: Question[Any], run: Run) -> Any:
    solver = registry.find(attempt.solver)(**attempt.settings)
    run = Strategy(solver, seed=attempt.seed).applied_to(run)
    if attempt.expected is not None:
        run = with_time_left(run, attempt.expected / run.jobs)
    if attempt.any_tiling:
        return _optimum_by_any_tiling(solver, cast(Instance, problem), question, run)
    answer = ask(solver, problem, question, run)
    if attempt.must_find and isinstance(answer, Untileable):
        raise Declined("it has found no tiling")
    if not isinstance(answer, Iterator):
        return answer
    # A stream declines, if at all, before its first tiling. Draw that now, while the plan can still
    # go on to its next stage.
    head = list(itertools.islice(answer, 1))
    return itertools.chain(head, answer)


def _optimum_by_any_tiling(
    solver: Solver, instance: Instance, question: Question[Any], run: Run
) -> Tiling | Untileable:
    """Look for one tiling. Where that settles nothing, report what it shows, and decline."""
    if not question.allows_gaps:
        found = ask(solver, instance, Solve(), run)
        if isinstance(found, Untileable):
            return found
        run.improved(found)
        raise Declined("it has found a tiling, which need not be the best")
    board = instance.board
    without_gaps = replace(instance, board=Board.from_grid(board.grid > 0, board.wrap))
    found = ask(solver, without_gaps, Solve(), run)
    if isinstance(found, Untileable):
        run.bounded(1 - board.area)  # Each cell that is covered costs -1.
        raise Declined("no packing covers every cell")
    return found


def _count_at_least(instance: Instance, tiling: Tiling) -> int:
    """Return a lower bound on the number of tilings, given one tiling.

    Its tiles are grouped into small patches. Each patch can be retiled whatever the others do, so
    the product of their counts is a bound. That holds only without piece counts and rules.
    """
    patches: dict[Cell, list[Cell]] = defaultdict(list)
    for tile in tiling:
        block = tuple(coordinate // _PATCH_SIDE for coordinate in tile.cells[0])
        patches[block] += tile.cells
    total = 1
    for cells in itertools.islice(patches.values(), _MOST_PATCHES):
        if total >= _TOO_MANY:
            break
        relative = np.array(cells) - np.min(cells, axis=0)
        grid = np.zeros(relative.max(axis=0) + 1, bool)
        grid[tuple(relative.T)] = True
        patch = Instance(Board.from_grid(grid), instance.pieces)
        # A patch is counted unwrapped, which gives 0 if it needs a tile across a wrapped edge.
        total *= max(1, _try(Attempt("profile"), patch, Count(), Run()))
    return total
