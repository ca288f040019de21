"""A trial is a run that is still to be made: what it asks, whether it is due, and its record."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

from tilesat.errors import SolverError, TilesatError, WrongAnswer
from tilesat.experiments.running import environment
from tilesat.experiments.running.gathering import Benchmark
from tilesat.experiments.running.records import BLANK, FORMAT, Key, Outcome, Record, is_outdated
from tilesat.model import (
    Counted,
    Estimated,
    Optimal,
    Optimize,
    Prove,
    Question,
    Result,
    Solve,
    Unknown,
    Untileable,
    digits,
)
from tilesat.pipeline.performing import Performed
from tilesat.pipeline.request import Request
from tilesat.runtime.limits import Limits
from tilesat.runtime.memory import default_memory
from tilesat.runtime.run import Run
from tilesat.solvers.strategy import Strategy

#: The statistics of a result that have a field of their own in a record.
_MEASURES = ("cpu_seconds", "encode_seconds", "peak_memory", "variables", "clauses")
#: The outcome of a run, by the limit that ended it. Any other limit is a ``budget``.
_OUTCOME_BY_CAUSE = {"time": "timeout", "memory": "memout"}
#: A run that is shorter than this logs no progress.
_BRIEF_SECONDS = 0.1
#: A record gives its memory limit in gigabytes.
_BYTES_A_GIGABYTE = 1e9


class FinishedRun(NamedTuple):
    """A run, with its *evidence* if that was asked for: a tiling, a certificate or a proof."""

    run: Record
    evidence: Result | None


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One question about one benchmark, for one strategy with one seed."""

    benchmark: Benchmark
    question: Question[Any]
    #: The strategy as it was written.
    label: str
    strategy: Strategy
    #: A hash of the strategy's code, if that is a plug-in's or an outside program's.
    code: str | None
    seed: int
    limits: Limits
    #: Whether the run starts a new interpreter.
    cold: bool
    #: Whether a budget of conflicts was the only limit that was asked for.
    conflicts_only: bool

    @property
    def key(self) -> Key:
        """What identifies the run in a log."""
        task = self.benchmark.problem.digest, self._goal or self.question.kind, self.seed
        return task, str(self.strategy)

    @property
    def _goal(self) -> str | None:
        return self.question.goal if isinstance(self.question, Optimize) else None

    @property
    def request(self) -> Request:
        """What is asked of the pipeline."""
        return Request(
            self.benchmark.problem,
            self.question,
            self.strategy.solver,
            self.strategy.applied_to(Run(self.limits, seed=self.seed)),
            presolve=bool(self.strategy.presolve),
            in_experiment=True,
        )

    def is_due(self, earlier: Record | None, *, retry: bool = False) -> bool:
        """Say whether to make this trial, given the run that the log holds for it, if any.

        A run that was cut off is made again only if the limit that ended it is now higher.
        """
        if earlier is None:
            return True
        match earlier["outcome"]:
            case "timeout":
                return self._has_more_time_than(earlier)
            case "budget":
                budget = self.limits.conflicts or math.inf
                earlier_budget = earlier["conflict_limit"] or math.inf
                return budget > earlier_budget
            case "memout":
                gigabytes = self.limits.memory / _BYTES_A_GIGABYTE
                return math.isfinite(gigabytes) and gigabytes > (earlier["memory"] or 0)
            case "crash" | "declined":
                return retry
            case _:
                return False

    def _has_more_time_than(self, earlier: Record) -> bool:
        if self.limits.timeout == earlier["timeout"]:
            # Seconds of CPU time are worth more, since none of them go on waiting for a core.
            return self.limits.by_cpu and earlier["limit_by"] != "cpu"
        return self.limits.timeout > earlier["timeout"]

    def is_served_by(self, run: Record) -> bool:
        """Say whether a run with the same key, made by another experiment, will do for this one."""
        if run["cold"] != self.cold or is_outdated(run, {str(self.strategy): self.code}):
            return False
        return not self.is_due(run)

    def sharing_memory(self, ways: int) -> Trial:
        """Limit the trial to 1 / ``ways`` of the default memory, unless it has a memory limit."""
        if self.limits.memory != math.inf:
            return self
        available = round(default_memory(), -8)  # To a tenth of a gigabyte.
        return replace(self, limits=replace(self.limits, memory=available / ways))

    def finished(self, performed: Performed) -> FinishedRun:
        """Return the record of a run that has just ended on this machine, and any evidence."""
        _, result, elapsed, timelines = performed
        progress = {quantity: [*map(list, points)] for quantity, points in timelines.items()}
        has_a_course = not isinstance(result, TilesatError) and result.seconds >= _BRIEF_SECONDS
        measured = {
            "progress": progress if progress and has_a_course else None,
            "seconds": round(elapsed, 6),  # A result replaces this by its time without start-up.
            "elapsed": round(elapsed, 6),
            "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "versions": environment.versions() | self.strategy.solver.versions(),
            "machine": environment.machine(),
        }
        ending = (
            _error_fields(result) if isinstance(result, TilesatError) else _result_fields(result)
        )
        run = cast(Record, BLANK | self._own_fields() | measured | ending)
        asks_for_evidence = self.question == Solve(certify=True) or isinstance(self.question, Prove)
        is_evidence = asks_for_evidence and run["outcome"] == "answer"
        return FinishedRun(run, cast(Result, result) if is_evidence else None)

    def _own_fields(self) -> dict[str, Any]:
        """Return the fields of a record that are known before its run."""
        return {
            "format": FORMAT,
            "instance": self.benchmark.name,
            "digest": self.benchmark.problem.digest,
            "family": self.benchmark.family,
            "cells": self.benchmark.cells,
            **self.benchmark.origin,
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
            "memory": self.limits.memory / _BYTES_A_GIGABYTE,
            "cold": self.cold,
            **self.benchmark.known._asdict(),
        }


def _error_fields(error: TilesatError) -> dict[str, Any]:
    """Return the fields of a record that say how its run failed."""
    outcome: Outcome
    if isinstance(error, WrongAnswer):
        outcome = "wrong"
    elif isinstance(error, SolverError):
        outcome = "crash"
    else:
        outcome = "declined"
    return {"outcome": outcome, "status": "unknown", "detail": str(error), "stats": {}}


def _result_fields(result: Result) -> dict[str, Any]:
    """Return the fields of a record that say what its run found, and at what cost."""
    stats = {str(name): _json_number(value) for name, value in result.stats.items()}
    measures = {name: stats.pop(name, None) for name in _MEASURES}
    fields: dict[str, Any] = {
        "outcome": "answer",
        "status": result.status,
        "seconds": round(result.seconds, 6),
        "stats": stats,
        **measures,
    }
    match result:
        case Counted():
            fields["count"] = digits(result.count)
        case Estimated(log10, (low, high), cause):
            fields.update(log10=log10, log10_low=low, log10_high=high)
            if cause:
                fields["outcome"] = _OUTCOME_BY_CAUSE.get(cause, "budget")
        case Untileable():
            fields["detail"] = result.reason
        case Optimal():
            fields.update(value=result.value, lower=result.value, upper=result.value)
        case Unknown():
            fields["outcome"] = _OUTCOME_BY_CAUSE.get(result.cause, "budget")
            if result.at_least is not None:
                fields["at_least"] = digits(result.at_least)
            if result.bounds:
                fields["lower"], fields["upper"] = result.bounds
    return fields


def _json_number(value: Any) -> int | float | None:
    """Return a statistic as a number that JSON can hold."""
    number = float(value)
    if not math.isfinite(number):
        return None
    return int(value) if number.is_integer() else float(f"{number:.9g}")
