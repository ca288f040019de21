"""The keyword arguments that the public functions share, and the `Run` that they become."""

import math
import os
from dataclasses import replace
from typing import TypedDict

from tilesat.arguments import positive
from tilesat.errors import InputError
from tilesat.files import StrPath
from tilesat.formats.load import load
from tilesat.model import Instance, Question
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.request import Request
from tilesat.runtime.run import Progress, Run
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy


class Limits(TypedDict, total=False):
    """``timeout`` in seconds, ``memory`` in GB, ``jobs`` cores, and a ``progress`` callback."""

    timeout: float | None
    memory: float | None
    jobs: int
    progress: Progress | None


class Options(Limits, total=False):
    """`Limits`, and which ``solver`` runs, with which ``encoding``, with or without ``presolve``.

    A long count keeps its finished parts in the file ``checkpoint``. It sends its parts, as a
    search by ``height`` does its cubes, to the Dask ``scheduler`` at an address. ``rules`` are
    added to the instance's own.
    """

    solver: str | Solver | Strategy
    presolve: bool | None
    encoding: str | None
    checkpoint: StrPath | None
    scheduler: str | None
    rules: RulesLike


def run_with(
    timeout: float | None = None,
    memory: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Run:
    """Return a run that has some `Limits`."""
    limit = math.inf if memory is None else 1e9 * positive(memory, "memory")
    return Run(jobs, memory=limit, timeout=math.inf if timeout is None else timeout, show=progress)


def request(instance: Instance, question: Question, options: Options) -> Request:
    """Return the request that a question and some `Options` make."""
    rest = options.copy()
    instance = load(instance, rules=rest.pop("rules", ()))
    encoding, presolve = rest.pop("encoding", None), rest.pop("presolve", None)
    checkpoint, scheduler = rest.pop("checkpoint", None), rest.pop("scheduler", None)
    strategy = Strategy.of(
        rest.pop("solver", "auto"), **({"encoding": encoding} if encoding else {})
    )
    if None not in (presolve, strategy.presolve) and presolve != strategy.presolve:
        raise InputError(f"presolve is switched both on and off for solver {strategy}")
    run = replace(
        run_with(**rest),  # type: ignore[misc]
        presolve=True if presolve is None else presolve,
        checkpoint=None if checkpoint is None else os.fspath(checkpoint),
        scheduler=scheduler,
    )
    return Request(instance, question, strategy.solver, strategy.applied_to(run))
