"""`features`: measure each group of features on each instance, in workers and under limits."""

import math
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np

from tilesat.api.options import limits_of
from tilesat.arguments import one_of
from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined, InputError, SolverError, note, printable
from tilesat.experiments.instance_features.feature import REGISTRY, Feature
from tilesat.experiments.instance_features.rows import FeatureRow, as_csv, is_reserved
from tilesat.experiments.running.experiment import Instances, Sources
from tilesat.experiments.running.gathering import Benchmark
from tilesat.experiments.running.options import BenchOptions
from tilesat.experiments.running.records import logged_features
from tilesat.files import StrPath, write_file
from tilesat.formats.load import PiecesLike
from tilesat.guard import guarding_inputs
from tilesat.model import Instance
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.journal import limit_that_ended
from tilesat.plugins import blaming, is_foreign
from tilesat.runtime.events import Listener
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.launch import launch
from tilesat.runtime.limits import Limits
from tilesat.runtime.memory import default_memory
from tilesat.runtime.messages import Terms
from tilesat.runtime.run import Progress, Run
from tilesat.runtime.server_link import Ending, Task


@guarding_inputs()
def features(
    instances: Instances,
    output: StrPath | None = None,
    *,
    only: str | Iterable[str] = (),
    pieces: PiecesLike = None,
    rules: RulesLike = (),
    cell_chars: str | None = None,
    timeout: float = 10,
    memory: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> list[FeatureRow]:
    """Measure the features of some instances, which are named as for `bench`.

    ``only`` names some groups of features, and by default all are measured. Each group may take
    ``timeout`` seconds on an instance. ``output`` is a CSV file, which `report` takes too.

    >>> [row] = features("###\\n#.#\\n###", pieces="I2", only="holes")
    >>> row["features"]["holes"], row["features"]["cells"], row["groups"]
    (1, 8, {'holes': ['holes', 'hole_share']})
    """
    if output is not None:  # Another ending is a slip, which might cost a log its runs.
        one_of(Path(output).suffix.lower(), f"the ending of {output}", (".csv",))
    limits = limits_of(timeout, memory)
    jobs = checked_jobs(jobs)
    sources = Sources.of(instances)  # An experiment file may load plug-ins with more groups.
    groups = _groups([only] if isinstance(only, str) else only)
    reading = {"pieces": pieces, "rules": rules, "cell_chars": cell_chars}
    given = cast(BenchOptions, {key: value for key, value in reading.items() if value})
    benchmarks = sources.benchmarks(sources.options(given), writing=False)

    rows = [_row_from_meta(benchmark) for benchmark in benchmarks]
    probes = [_Probe(group, each.problem, limits) for each in benchmarks for group in groups]
    endings = _endings(probes, jobs, progress)
    for number, (probe, ending) in enumerate(zip(probes, endings, strict=True)):
        _add(rows[number // len(groups)], probe.group.name, ending)
    if output is not None:
        write_file(output, as_csv(rows))
    return rows


def _groups(names: Iterable[str]) -> list[Feature]:
    groups = []
    for name in dict.fromkeys(names) or REGISTRY.names():
        kind = REGISTRY.find(name)
        with blaming(f"feature {name}"):
            groups.append(kind())
    return groups


def _row_from_meta(benchmark: Benchmark) -> FeatureRow:
    return FeatureRow(
        instance=benchmark.name,
        digest=benchmark.problem.digest,
        family=benchmark.family,
        features=logged_features(benchmark.origin | {"cells": benchmark.cells}),
        groups={},
        seconds={},
    )


@dataclass(frozen=True)
class _Probe:
    """The work of measuring one group on one problem."""

    group: Feature
    problem: Problem
    limits: Limits

    def __call__(self, report: Listener) -> dict[str, float]:
        has_board = isinstance(self.problem, Instance)
        if self.group.needs_board and not has_board:
            raise Declined("it needs a board")
        rest = cast(Instance, self.problem).rest if has_board else cast(Instance, self.problem)
        run = Run(self.limits, report=report).with_memory(min(self.limits.memory, default_memory()))
        with blaming(f"feature {self.group.name}", SolverError):
            if reason := self.group.why_not(rest):
                raise Declined(reason)
            measured = self.group.measure(rest, run)
        by_name = measured if isinstance(measured, Mapping) else {self.group.name: measured}
        numbers = {str(name): self._number(value) for name, value in by_name.items()}
        if reserved := [*filter(is_reserved, numbers)]:
            raise SolverError(f"feature {self.group.name} gives the reserved name {reserved[0]!r}")
        return {name: value for name, value in numbers.items() if math.isfinite(value)}

    def _number(self, value: Any) -> float:
        if not isinstance(value, Real | np.bool_):
            raise SolverError(f"feature {self.group.name} gave {value!r:.40} for a number")
        amount = float(value)
        return int(amount) if amount.is_integer() else float(f"{amount:.6g}")


def _endings(probes: list[_Probe], jobs: int, progress: Progress | None) -> list[Ending]:
    """Return how each probe ends, in their order."""
    tasks = [Task(probe, Terms(probe.limits, foreign=is_foreign(probe.group))) for probe in probes]
    by_number: dict[int, Ending] = {}
    with closing(launch(tasks, at_once=jobs)) as all_news:
        for number, content, _ in all_news:
            if not isinstance(content, Ending):
                continue
            if isinstance(content.error, SolverError):  # A faulty plug-in is told of at once.
                raise content.error
            by_number[number] = content
            if progress:
                progress("measuring features", len(by_number) / len(tasks))
    return [by_number[number] for number in range(len(tasks))]


def _add(row: FeatureRow, group: str, ending: Ending) -> None:
    """Put a group's numbers and its cost into a row. One that does not apply adds nothing."""
    if isinstance(ending.error, Declined):
        return
    row["seconds"][group] = round(ending.seconds, 6)
    if cause := limit_that_ended(ending):
        note(printable(f"{row['instance']}: the features {group} reached the {cause} limit"))
        return
    measured_already = {name for names in row["groups"].values() for name in names}
    if repeated := measured_already & ending.value.keys():
        raise InputError(f"feature {group} gives {min(repeated)!r}, as another group does")
    row["features"] |= ending.value  # What is measured counts for more than the instance's meta.
    row["groups"][group] = list(ending.value)
