"""The keyword arguments that the public functions share, and how a question is asked with them."""

import math
import os
from collections.abc import Callable, Generator
from typing import Any, Literal, TypedDict

from tilesat.arguments import check_keywords, of_type, one_of, positive, switch
from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError
from tilesat.files import StrPath
from tilesat.formats.load import load
from tilesat.model import Question, Result, Tiling
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.performing import perform, stream
from tilesat.pipeline.request import Request
from tilesat.runtime.checkpoints import Checkpoint
from tilesat.runtime.executor import Executor
from tilesat.runtime.limits import Limits
from tilesat.runtime.run import Progress, Run
from tilesat.solvers.contract import Solver, check_heeds_conflicts
from tilesat.solvers.strategy import Strategy

_BYTES_A_GIGABYTE = 1e9
#: Which time a limit counts.
LimitBy = Literal["wall", "cpu"]


class RunOptions(TypedDict, total=False):
    """``timeout`` in seconds, ``memory`` in GB, ``jobs`` cores, and a ``progress`` callback."""

    timeout: float | None
    memory: float | None
    jobs: int
    progress: Progress | None


class Options(RunOptions, total=False):
    """`RunOptions`, and which ``solver`` runs, with which ``encoding`` and ``presolve``.

    ``limit_by="cpu"`` makes ``timeout`` count CPU time. ``conflicts`` is a budget of conflicts.

    A long count keeps its finished parts in the file ``checkpoint``. ``rules`` are added to the
    instance's own.

    ``scheduler`` is the address of a Dask scheduler, whose cluster then shares the work. It can
    share a count, the sweeps of ``thinned``, and a search for one tiling by the solver ``height``.
    """

    solver: str | Solver | Strategy
    presolve: bool | None
    encoding: str | None
    checkpoint: StrPath | None
    scheduler: str | None
    rules: RulesLike
    limit_by: LimitBy
    conflicts: int | None


def result_of(problem: Problem, question: Question[Any], options: Options) -> Result:
    """Ask a question that has one answer."""
    return perform(request(problem, question, options), progress_in(options))


def stream_of(
    problem: Problem, question: Question[Any], options: Options
) -> Generator[Tiling, None, None]:
    """Ask a question whose answer is a stream of tilings."""
    return stream(request(problem, question, options), progress_in(options))


def request(problem: Problem, question: Question[Any], options: Options) -> Request:
    """Return the request that a question and some `Options` make."""
    check_keywords(options, Options.__annotations__)
    encoding = options.get("encoding")
    settings = {"encoding": encoding} if encoding else {}
    strategy = Strategy.of(options.get("solver", "auto"), **settings)
    checkpoint = options.get("checkpoint")
    executor = Executor(
        jobs=options.get("jobs", 1),
        scheduler=options.get("scheduler"),
        checkpoint=None if checkpoint is None else Checkpoint(os.fspath(checkpoint)),
    )
    timeout = options.get("timeout")
    limit_by = options.get("limit_by", "wall")
    limits = limits_of(timeout, options.get("memory"), limit_by, options.get("conflicts"))
    if limits.conflicts:
        check_heeds_conflicts(strategy.solver, str(strategy), as_only_limit=timeout is None)
    # A strategy may have its own seed, and its own threads in place of ``jobs``.
    run = strategy.applied_to(Run(limits, executor))
    return Request(
        load(problem, rules=options.get("rules", ())),
        question,
        strategy.solver,
        run,
        presolve=_presolve(options.get("presolve"), strategy),
    )


def limits_of(
    timeout: float | None,
    memory: float | None,
    limit_by: LimitBy = "wall",
    conflicts: int | None = None,
) -> Limits:
    """Return the limits of so many seconds, gigabytes and conflicts. ``None`` is no limit."""
    return Limits(
        timeout=math.inf if timeout is None else timeout,
        by_cpu=one_of(limit_by, "limit_by", ("wall", "cpu")) == "cpu",
        memory=math.inf if memory is None else _BYTES_A_GIGABYTE * positive(memory, "memory"),
        conflicts=conflicts,
    )


def progress_in(options: RunOptions) -> Progress | None:
    """Return the function that is to be shown the progress, if there is one."""
    return of_type(options.get("progress"), Callable | None, "progress", "a function")


def _presolve(by_keyword: bool | None, strategy: Strategy) -> bool:
    """Say whether to presolve, which is done unless the keyword or the strategy turns it off."""
    wishes = {
        switch(wish, "presolve") for wish in (by_keyword, strategy.presolve) if wish is not None
    }
    if wishes == {True, False}:
        raise InputError(f"presolve is switched both on and off for solver {strategy}")
    return False not in wishes
