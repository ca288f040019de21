"""Score runs as solver competitions do.

PAR-2 is the mean time over all tasks, where a task that was not solved costs twice the time limit.
The virtual best takes the fastest strategy on each task, which no choice among them could better.
"""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tilesat.arguments import check_fields
from tilesat.errors import InputError
from tilesat.experiments.records import Record, Task, task_of
from tilesat.model import Array

Clock = Literal["seconds", "elapsed"]

VIRTUAL_BEST = "virtual best"


@dataclass(frozen=True)
class Score:
    """How one strategy did on a number of ``tasks``.

    It alone solved ``unique`` of them, and none was quicker on ``fastest``. ``unsolved`` counts
    the others by outcome, with ``missing`` for those that were not run.
    """

    solver: str
    tasks: int
    solved: int
    par2: float
    unique: int
    fastest: int
    unsolved: dict[str, int]

    def __post_init__(self) -> None:
        check_fields(self)


def fair_timeout(runs: list[Record], wanted: float | None) -> float:
    """Return the time limit to score at: the greatest for which the fate of every run is known."""
    cut_at = [run["timeout"] for run in runs if run["outcome"] == "timeout"]
    if wanted is None:
        return min(cut_at) if cut_at else max(run["timeout"] for run in runs)
    if not 0 < wanted < 1e100:
        raise InputError(f"timeout must be a number of seconds above zero, not {wanted}")
    if cut_at and wanted > min(cut_at):
        raise InputError(
            f"cannot score at {wanted:g} s, since some runs were cut off at {min(cut_at):g} s; "
            "run bench again with the longer timeout"
        )
    return wanted


class Scoreboard:
    """``times[s, t]`` is what ``solvers[s]`` needed for ``tasks[t]``; infinite if it failed.

    A task is represented by one of its runs.
    """

    def __init__(self, runs: list[Record], timeout: float, clock: Clock) -> None:
        self.timeout, self.clock = timeout, clock
        labels = _labels(runs)
        tasks: dict[Task, Record] = {task_of(run): run for run in runs}
        self.solvers, self.tasks = list(labels.values()), list(tasks.values())
        row = {strategy: s for s, strategy in enumerate(labels)}
        column = {task: t for t, task in enumerate(tasks)}
        where = [row[run["strategy"]] for run in runs], [column[task_of(run)] for run in runs]
        self.times = np.full((len(row), len(column)), np.inf)
        self.times[where] = [run[clock] for run in runs]
        self.outcomes = np.full(self.times.shape, "missing", object)
        self.outcomes[where] = [run["outcome"] for run in runs]
        self.outcomes[(self.outcomes == "answer") & (self.times > timeout)] = "timeout"
        self.times[self.outcomes != "answer"] = np.inf

    def times_of(self, solver: str) -> Array:
        """Return one strategy's times."""
        if solver not in self.solvers:
            raise InputError(f"there are no runs of {solver!r}, only of {'; '.join(self.solvers)}")
        times: Array = self.times[self.solvers.index(solver)]
        return times

    def families(self) -> dict[str, list[int]]:
        """Return the tasks of each family. If questions are mixed, each has its own families."""
        mixed = len({task["question"] for task in self.tasks}) > 1
        members: dict[str, list[int]] = {}
        for t, task in enumerate(self.tasks):
            name = (task["family"] or "other") + (f" ({task['question']})" if mixed else "")
            members.setdefault(name, []).append(t)
        return dict(sorted(members.items()))

    def ranking(self, tasks: list[int] | slice = slice(None)) -> list[Score]:
        """Return the scores on some tasks, lowest PAR-2 first, and the `disqualified` last."""
        times, outcomes = self.times[:, tasks], self.outcomes[:, tasks]
        solved = np.isfinite(times)
        unique, fastest = solved & (solved.sum(axis=0) == 1), solved & (times == times.min(axis=0))
        scores = map(self._score, self.solvers, times, unique.sum(1), fastest.sum(1), outcomes)
        last = self.disqualified
        return sorted(scores, key=lambda score: (score.solver in last, score.par2, score.solver))

    @cached_property
    def disqualified(self) -> list[str]:
        """The strategies with a wrong answer. Their claims that nothing checks are worthless."""
        return list(itertools.compress(self.solvers, (self.outcomes == "wrong").any(axis=1)))

    def virtual_best(self, tasks: list[int] | slice = slice(None)) -> Score:
        """Return the score of always picking the fastest strategy."""
        times = self.times[:, tasks].min(axis=0)
        return self._score(VIRTUAL_BEST, times, 0, int(np.isfinite(times).sum()), ())

    def _score(
        self, solver: str, times: Array, unique: int, fastest: int, outcomes: Iterable[str]
    ) -> Score:
        solved = np.isfinite(times)
        par2 = float(np.where(solved, times, 2 * self.timeout).mean())
        unsolved = {word: n for word, n in sorted(Counter(outcomes).items()) if word != "answer"}
        return Score(
            solver, len(times), int(solved.sum()), par2, int(unique), int(fastest), unsolved
        )


def _labels(runs: list[Record]) -> dict[str, str]:
    """Name each strategy as its user wrote it, unless that would confuse two of them."""
    written = dict(sorted({(run["strategy"], run["solver"]) for run in runs}, reverse=True))
    if len(set(written.values())) < len(written):
        return {strategy: strategy for strategy in written}
    return written
