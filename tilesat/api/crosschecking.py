"""Ask several solvers one question, and compare their answers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from tilesat.api.options import RunOptions, limits_of, progress_in
from tilesat.arguments import check_keywords
from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined, InputError, SolverError, TilesatError
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.model import (
    Count,
    Counted,
    Crosscheck,
    Distinct,
    Estimate,
    Estimated,
    Goal,
    Optimal,
    Optimize,
    Question,
    Result,
    Step,
    Unknown,
)
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.performing import perform_all
from tilesat.pipeline.request import Request
from tilesat.runtime.executor import Executor
from tilesat.runtime.messages import Terms
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy

#: The time limit of each solver, unless one is given.
_DEFAULT_SECONDS = 10.0


def crosscheck(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    solvers: Iterable[str | Solver | Strategy] | None = None,
    mod: int | None = None,
    distinct: Distinct | None = None,
    maximal: bool = False,
    weighted: bool = False,
    goal: Goal | None = None,
    rules: RulesLike = (),
    **options: Unpack[RunOptions],
) -> Crosscheck:
    """Ask every solver for the count or, given a ``goal``, for the optimum, and compare.

    Each works without presolve, so that the answers are independent, and has ``timeout`` seconds
    (10 unless given) to itself. A solver that estimates is held to the counts by its interval.

    >>> crosscheck("4x4", "I2", solvers=["dlx", "profile"]).counts
    {'dlx': 36, 'profile': 36}
    """
    check_keywords(options, RunOptions.__annotations__)
    problem = load(board, pieces, rules=rules)
    count = Count(mod, weighted=weighted, maximal=maximal, distinct=distinct)
    has_count_options = count != Count()
    if goal is not None and has_count_options:
        raise InputError("a goal cannot be combined with mod, distinct, maximal or weighted")
    question: Question[Any] = count if goal is None else Optimize(goal)
    run = _run(options)

    chosen = [Strategy.of(solver) for solver in solvers or _independent_solvers(question)]
    strategies = {str(strategy): strategy for strategy in chosen}
    requests = [_request(problem, question, strategy, run) for strategy in strategies.values()]
    # They are done one at a time, so they end in order.
    performed = perform_all(requests, Terms(), progress_in(options))
    outcomes = {name: done.outcome for name, done in zip(strategies, performed, strict=True)}
    return replace(_compared(outcomes), instance=problem)


def _run(options: RunOptions) -> Run:
    """Return the limits and the cores that each solver is given."""
    timeout = options.get("timeout")
    if timeout is None:
        timeout = _DEFAULT_SECONDS
    limits = limits_of(timeout, options.get("memory"))
    return Run(limits, Executor(options.get("jobs", 1)))


def _request(problem: Problem, question: Question[Any], strategy: Strategy, run: Run) -> Request:
    """Return what is asked of one strategy. Presolve is off unless the strategy sets it."""
    presolve = bool(strategy.presolve)
    asked = _question_for(strategy.solver, question)
    return Request(problem, asked, strategy.solver, strategy.applied_to(run), presolve=presolve)


def _question_for(solver: Solver | type[Solver], question: Question[Any]) -> Question[Any]:
    """Return an estimate in place of a count, for a solver that may only be able to estimate."""
    if not isinstance(question, Count) or solver.delegates or "estimate" not in solver.questions:
        return question
    estimate = Estimate(weighted=question.weighted, maximal=question.maximal)
    return estimate if estimate.as_count == question else question


def _independent_solvers(question: Question[Any]) -> list[str]:
    """Return the solvers that answer a question without calling on other solvers."""
    names = []
    for name in registry.names():
        solver = registry.find(name)
        if _question_for(solver, question).kind in solver.questions and not solver.delegates:
            names.append(name)
    return names


def _compared(outcomes: Mapping[str, Result | TilesatError]) -> Crosscheck:
    """Sort the solvers into those that answered, declined, were cut off or failed."""
    counts: dict[str, int | None] = {}
    estimates = {}
    declined = {}
    cut_off = {}
    failed = {}
    for name, outcome in outcomes.items():
        match outcome:
            case SolverError():
                failed[name] = str(outcome)
            case Declined():
                declined[name] = outcome.reason
            case TilesatError():
                declined[name] = str(outcome)
            case Unknown():
                cut_off[name] = f"the {outcome.cause} limit"
            case Estimated():
                estimates[name] = outcome
            case _:
                counts[name] = _count_or_optimum(outcome)
    steps = tuple(
        Step(name, outcome.seconds, outcome.status)
        for name, outcome in outcomes.items()
        if isinstance(outcome, Result)
    )
    seconds = sum(step.seconds for step in steps)
    return Crosscheck(
        counts,
        declined,
        cut_off,
        failed,
        estimates,
        solver="crosscheck",
        seconds=seconds,
        steps=steps,
    )


def _count_or_optimum(result: Result) -> int | None:
    """Return the number that is compared, or ``None`` if an optimisation found no packing."""
    if isinstance(result, Counted):
        return result.count
    if isinstance(result, Optimal):
        return result.value
    return None
