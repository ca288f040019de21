"""The runs of an experiment that are still to be made, and the making of them."""

from __future__ import annotations

import math
import os
import platform
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from tilesat import __version__
from tilesat.errors import SolverError, TilesatError, WrongAnswer
from tilesat.experiments.running.records import FORMAT, Key, Record
from tilesat.experiments.running.subjects import Subject
from tilesat.model import (
    Counted,
    Optimal,
    Optimize,
    Question,
    Result,
    Solve,
    Unknown,
    Untileable,
    digits,
)
from tilesat.pipeline.performing import perform_all
from tilesat.pipeline.request import Request
from tilesat.runtime import cluster
from tilesat.runtime.limits import Limits
from tilesat.runtime.memory import default_memory
from tilesat.runtime.messages import Terms
from tilesat.runtime.run import Run
from tilesat.solvers.strategy import Strategy

_MEASURES = ("cpu_seconds", "encode_seconds", "peak_memory", "variables", "clauses")
_LIBRARIES = ("numba", "numpy", "ortools", "pyganak", "python-sat", "scipy")


class Made(NamedTuple):
    """A run, and its result if it was asked to certify."""

    run: Record
    evidence: Result | None


@dataclass(frozen=True)
class Trial:
    """One instance for one strategy, which is called ``label``."""

    subject: Subject
    question: Question[Any]
    label: str
    strategy: Strategy
    limits: Limits
    seed: int
    cold: bool
    code: str | None
    conflicts_only: bool = False

    @property
    def key(self) -> Key:
        """What identifies the run in a log."""
        task = self.subject.instance.digest, self._goal or self.question.kind, self.seed
        return task, str(self.strategy)

    @property
    def _goal(self) -> str | None:
        return self.question.goal if isinstance(self.question, Optimize) else None

    @property
    def request(self) -> Request:
        """What is asked of the pipeline."""
        return Request(
            self.subject.instance,
            self.question,
            self.strategy.solver,
            self.strategy.applied_to(Run(self.limits, seed=self.seed)),
            presolve=bool(self.strategy.presolve),
            in_experiment=True,
        )

    def is_due(self, earlier: Record | None, retry: bool = False) -> bool:
        """Say whether to run it, given the run that the log holds for it."""
        if earlier is None:
            return True
        if earlier["outcome"] == "timeout":
            fairer = self.limits.by_cpu and earlier["limit_by"] != "cpu"
            return earlier["timeout"] < self.limits.timeout or (
                fairer and earlier["timeout"] == self.limits.timeout
            )
        if earlier["outcome"] == "budget":
            return (earlier["conflict_limit"] or math.inf) < (self.limits.conflicts or math.inf)
        if earlier["outcome"] == "memout":
            return (earlier["memory"] or 0) < self.limits.memory / 1e9 < math.inf
        return retry and earlier["outcome"] in ("crash", "declined")

    def sharing_memory(self, ways: int) -> Trial:
        """Return the trial with its share of this machine's memory, unless it has a limit."""
        share = round(default_memory(), -8) / ways
        return (
            replace(self, limits=replace(self.limits, memory=share))
            if self.limits.memory == math.inf
            else self
        )

    def made(self, result: Result | TilesatError, elapsed: float) -> Made:
        """Return the line of a run that has just ended on this machine, and any evidence."""
        fields = dict.fromkeys(Record.__annotations__) | {
            "format": FORMAT,
            "instance": self.subject.name,
            "digest": self.subject.instance.digest,
            "family": self.subject.family,
            "cells": self.subject.cells,
            **self.subject.origin,
            "question": self.question.kind,
            "goal": self._goal,
            "solver": self.label,
            "strategy": str(self.strategy),
            "code": self.code,
            "seed": self.seed,
            "timeout": self.limits.timeout,
            "limit_by": "cpu" if self.limits.by_cpu else "wall",
            "conflict_limit": self.limits.conflicts,
            "conflicts_only": self.conflicts_only,
            "memory": self.limits.memory / 1e9,
            "cold": self.cold,
            **self.subject.expected,
            "seconds": round(elapsed, 6),
            "elapsed": round(elapsed, 6),
            "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "versions": _versions() | self.strategy.solver.versions(),
            "machine": _machine(),
        }
        run = cast(Record, fields | _ending(result))
        wanted = self.question == Solve(certify=True) and run["outcome"] == "answer"
        return Made(run, cast(Result, result) if wanted else None)


def run_locally(
    trials: Sequence[Trial],
    admit: Callable[[Trial], bool],
    at_once: int,
    linger: float = 600,
    **launching: Any,
) -> Generator[Made, None, None]:
    """Yield the runs that are admitted, as they end. Closing the generator ends those under way."""
    requests, terms = [trial.request for trial in trials], Terms(measured=True, linger=linger)
    launching |= {"at_once": at_once, "cold": trials[0].cold, "admit": lambda n: admit(trials[n])}
    with closing(perform_all(requests, terms, **launching)) as ended:
        for number, result, elapsed in ended:
            yield trials[number].made(result, elapsed)


def run_on_cluster(
    trials: Sequence[Trial], admit: Callable[[Trial], bool], address: str
) -> Generator[Made, None, None]:
    """Like `run_locally`, on the Dask cluster at an address."""
    with cluster.Cluster(address) as dask:
        yield from dask.map(_run_on_dask_worker, filter(admit, trials))


def _run_on_dask_worker(trial: Trial) -> Made:
    trials = [trial.sharing_memory(cluster.threads_here())]
    [made] = run_locally(trials, bool, 1, cluster.LINGER_SECONDS, heartbeat=cluster.heartbeat)
    return made


def _ending(result: Result | TilesatError) -> dict[str, Any]:
    """Return the fields of a record that say how its run ended."""
    if isinstance(result, TilesatError):
        kinds = {WrongAnswer: "wrong", SolverError: "crash", TilesatError: "declined"}
        outcome = next(word for kind, word in kinds.items() if isinstance(result, kind))
        return {"outcome": outcome, "status": "unknown", "detail": str(result), "stats": {}}
    stats = {str(name): _plain(value) for name, value in result.stats.items()}
    ending: dict[str, Any] = {name: stats.pop(name, None) for name in _MEASURES}
    ending |= {"outcome": "answer", "status": result.status, "stats": stats}
    match result:
        case Counted():
            ending["count"] = digits(result.count)
        case Untileable():
            ending["detail"] = result.reason
        case Optimal():
            ending |= dict.fromkeys(("value", "lower", "upper"), result.value)
        case Unknown():
            ending["outcome"] = {"time": "timeout", "memory": "memout"}.get(result.cause, "budget")
            ending["lower"], ending["upper"] = result.bounds or (None, None)
    return ending | {"seconds": round(result.seconds, 6)}


def _plain(value: Any) -> int | float | None:
    """Return a statistic as a number that JSON can hold."""
    number = float(value)
    if not math.isfinite(number):
        return None
    return int(value) if number.is_integer() else float(f"{number:.9g}")


@cache
def _versions() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    found = {"tilesat": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


@cache
def _machine() -> dict[str, Any]:
    cpu = platform.machine()
    with suppress(OSError, IndexError):
        cpu = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    system = f"{platform.system()} {platform.release()}"
    return {"host": platform.node(), "cpu": cpu, "cores": os.cpu_count(), "system": system}
