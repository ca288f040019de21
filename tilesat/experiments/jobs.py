"""A run that is still to be made, and the making of it.

A cold run is charged for importing this module, so it imports only what any solving needs.
"""

from __future__ import annotations

import math
import os
import platform
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from tilesat import __version__
from tilesat.errors import Declined, InputError, SolverError, WrongAnswer
from tilesat.experiments.records import FORMAT, Record, Task
from tilesat.model.instance import Instance
from tilesat.model.questions import Count, Solve
from tilesat.model.results import Counted, Unknown, Untileable, digits
from tilesat.solvers.execute import execute
from tilesat.solvers.strategy import Strategy
from tilesat.solvers.supervise import Resources

#: The fields of a record that say how its run ended.
Ending = dict[str, Any]

_MEASURES = ("cpu_seconds", "encode_seconds", "peak_memory", "variables", "clauses")
_LIBRARIES = ("numba", "numpy", "ortools", "pyganak", "python-sat", "scipy")


class Subject(NamedTuple):
    """An instance, and what its manifest or its construction says about it."""

    instance: Instance
    name: str
    family: str
    expected_status: str | None = None
    expected_count: str | None = None
    expected_by: str | None = None

    @property
    def expected(self) -> dict[str, Any]:
        """The fields of a record that hold the known answer."""
        return {key: value for key, value in self._asdict().items() if key.startswith("expected")}


@dataclass(frozen=True)
class Job:
    """One instance for one strategy. The other fields are those of `Record`."""

    subject: Subject
    question: str
    solver: str
    strategy: Strategy
    seed: int
    timeout: float
    memory: float | None
    cold: bool

    @property
    def key(self) -> tuple[Task, str]:
        """What identifies the run in a log: content, and no names."""
        return (self.subject.instance.digest, self.question, self.seed), str(self.strategy)

    def attempt(self) -> Ending:
        """Make the run, in a worker under this process."""
        seed = ((self.strategy.seed or 0) + self.seed) % 2**31
        resources = Resources(self.timeout, self.memory, self.strategy.threads or 1, seed)
        question = Solve() if self.question == "solve" else Count()
        try:
            result = execute(self.subject.instance, question, self.strategy, resources)
        except WrongAnswer as error:
            return failure("wrong", error)
        except (Declined, InputError) as error:
            return failure("declined", error)
        except SolverError as error:
            return failure("crash", error)
        stats = {str(name): _plain(value) for name, value in result.stats.items()}
        ending: Ending = {name: stats.pop(name, None) for name in _MEASURES}
        ending |= {"outcome": "answer", "status": result.status, "stats": stats}
        match result:
            case Counted():
                ending["count"] = digits(result.count)
            case Untileable():
                ending["detail"] = result.reason
            case Unknown():
                ending["outcome"] = "timeout" if result.cause == "time" else "memout"
        return ending | {"seconds": round(result.seconds, 6)}

    def record(self, ending: Ending, elapsed: float) -> Record:
        """Return the line of a run that has just ended on this machine."""
        fields = dict.fromkeys(Record.__annotations__) | {
            "format": FORMAT,
            "instance": self.subject.name,
            "digest": self.subject.instance.digest,
            "family": self.subject.family,
            "cells": self.subject.instance.board.area,
            "question": self.question,
            "solver": self.solver,
            "strategy": str(self.strategy),
            "seed": self.seed,
            "timeout": float(self.timeout),
            "memory": self.memory,
            "cold": self.cold,
            **self.subject.expected,
            "seconds": round(elapsed, 6),
            "elapsed": round(elapsed, 6),
            "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "versions": _versions(),
            "machine": _machine(),
        }
        return cast(Record, fields | ending)

    def sharing_memory(self, ways: int) -> Job:
        """Return the job with its share of this machine's memory, unless it has a limit."""
        return replace(self, memory=self.memory or _memory_gb() / ways)


def failure(outcome: str, cause: object) -> Ending:
    """Return the ending of a run that gave no result."""
    return {"outcome": outcome, "status": "unknown", "detail": str(cause), "stats": {}}


def _plain(value: Any) -> int | float | None:
    """Return a statistic as a number that JSON can hold."""
    number = float(value)
    if not math.isfinite(number):
        return None
    return int(value) if number.is_integer() else float(f"{number:.9g}")


@cache
def _memory_gb() -> float:
    return round(Resources().memory_bytes / 1e9, 1)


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
