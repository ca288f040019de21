"""Ask several solvers one question, and compare their answers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from tilesat.api.options import RunOptions, check_keywords, limits_of, progress_in
from tilesat.errors import Declined, InputError, SolverError, TilesatError
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.model import (
    Count,
    Counted,
    Crosscheck,
    Distinct,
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

_CROSSCHECK_SECONDS = 10.0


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
    (10 unless given) to itself.

    >>> crosscheck("4x4", "I2", solvers=["dlx", "profile"]).counts
    {'dlx': 36, 'profile': 36}
    """
    check_keywords(options, RunOptions)
    problem = load(board, pieces, rules=rules)
    question: Question[Any] = Count(mod, weighted=weighted, maximal=maximal, distinct=distinct)
    if goal is not None:
        if question != Count():
            raise InputError("a goal cannot be combined with mod, distinct, maximal or weighted")
        question = Optimize(goal)
    timeout = options.get("timeout")
    limits = limits_of(_CROSSCHECK_SECONDS if timeout is None else timeout, options.get("memory"))
    run = Run(limits, Executor(options.get("jobs", 1)))
    strategies = {str(each): each for each in map(Strategy.of, solvers or _able(question))}
    requests = [
        Request(problem, question, each.solver, each.applied_to(run), presolve=bool(each.presolve))
        for each in strategies.values()
    ]
    performed = perform_all(requests, Terms(), progress_in(options))
    outcomes = dict(zip(strategies, (each.outcome for each in performed), strict=True))
    return replace(_compared(outcomes), instance=problem)


def _able(question: Question[Any]) -> list[str]:
    """Return the solvers that answer a question by themselves."""
    classes = {name: registry.find(name) for name in registry.names()}
    return [name for name, c in classes.items() if question.kind in c.questions and not c.delegates]


def _compared(outcomes: Mapping[str, Result | TilesatError]) -> Crosscheck:
    counts: dict[str, int | None] = {}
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
            case _:
                counts[name] = _figure(outcome)
    results = {name: each for name, each in outcomes.items() if isinstance(each, Result)}
    steps = tuple(Step(name, result.seconds, result.status) for name, result in results.items())
    seconds = sum(step.seconds for step in steps)
    return Crosscheck(
        counts, declined, cut_off, failed, solver="crosscheck", seconds=seconds, steps=steps
    )


def _figure(result: Result) -> int | None:
    if isinstance(result, Counted):
        return result.count
    return result.value if isinstance(result, Optimal) else None
