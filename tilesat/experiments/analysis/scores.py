"""Score runs as solver competitions do.

PAR-2 is the mean cost over all tasks, where a task that was not solved costs twice the limit. The
cost is a time, or a logged statistic such as the number of conflicts.
The virtual best takes the fastest strategy on each task, which no choice among them could better.
"""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from tilesat.arguments import check_fields
from tilesat.errors import InputError
from tilesat.experiments.analysis import inference
from tilesat.experiments.running.judging import answer_of, costs
from tilesat.experiments.running.records import (
    CUT_OFF,
    Record,
    Task,
    is_limited_by_conflicts,
    is_starved,
    number,
    task_of,
)
from tilesat.model import Array

Clock = Literal["seconds", "elapsed", "cpu_seconds"]

VIRTUAL_BEST = "virtual best"
_UNITS = {"seconds": "seconds", "elapsed": "seconds with start-up", "cpu_seconds": "CPU seconds"}
#: The fields of a record that can be scored, beside its ``stats``.
_MEASURES = ("encode_seconds", "peak_memory", "variables", "clauses")


@dataclass(frozen=True)
class Score:
    """How one strategy did on a number of ``tasks``.

    It alone solved ``unique`` of them, and none was quicker on ``fastest``. ``unsolved`` counts the
    others by outcome, with ``missing`` for those that were not run. ``interval`` is the 95%
    interval of ``par2``. An optimiser has the mean relative ``gap`` between its bounds at the
    limit, and the ``primal_gap`` between its packing and the best that any run found.
    """

    solver: str
    tasks: int
    solved: int
    par2: float
    unique: int
    fastest: int
    unsolved: dict[str, int]
    interval: tuple[float, float] | None = None
    gap: float | None = None
    primal_gap: float | None = None

    def __post_init__(self) -> None:
        check_fields(self)


def default_clock(runs: list[Record]) -> Clock:
    """Return the clock that the time limit counted, and CPU time if a log has runs of both."""
    answers = [run for run in runs if run["outcome"] == "answer"]
    by_cpu = any(run["limit_by"] == "cpu" for run in runs)
    is_measured = all(run["cpu_seconds"] is not None for run in answers)
    return "cpu_seconds" if by_cpu and is_measured else "seconds"


def default_metric(runs: list[Record]) -> str | None:
    """Return ``conflicts`` if those were the only limit of all runs."""
    are_logged = any(statistic(run, "conflicts") is not None for run in runs)
    return "conflicts" if are_logged and all(map(is_limited_by_conflicts, runs)) else None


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


def statistic(run: Record, name: str) -> float | None:
    """Return something that a run has logged, if it has."""
    found = number(dict(run)[name] if name in _MEASURES else run["stats"].get(name))
    return None if found is None or found < 0 else found


def with_statistic(runs: list[Record], name: str) -> list[Record]:
    """Return the runs of those strategies that log a statistic."""
    if not (logging := {run["strategy"] for run in runs if statistic(run, name) is not None}):
        names = {*_MEASURES, *(key for run in runs for key in run["stats"])}
        known = [key for key in names if any(statistic(run, key) is not None for run in runs)]
        raise InputError(
            f"no run has logged {name!r}; they have {', '.join(sorted(known)) or 'no statistics'}"
        )
    return [run for run in runs if run["strategy"] in logging]


class Scoreboard:
    """``costs[s, t]`` is what ``solvers[s]`` needed for ``tasks[t]``; infinite if it failed.

    If it was cut off, ``reached[s, t]`` is the cost by then. A task is represented by one of its
    runs, which has an answer if any has. ``instances[t]`` numbers its instance.
    """

    def __init__(
        self, runs: list[Record], timeout: float, clock: Clock, metric: str | None
    ) -> None:
        self.timeout, self.clock, self.metric = timeout, clock, metric
        labels = _labels(runs)
        tasks: dict[Task, Record] = {task_of(run): run for run in runs}
        tasks |= {task_of(run): run for run in runs if run["outcome"] == "answer"}
        self.solvers, self.tasks = list(labels.values()), list(tasks.values())
        self.instances = np.unique([ascii(task[0]) for task in tasks], return_inverse=True)[1]
        row = {strategy: s for s, strategy in enumerate(labels)}
        column = {task: t for t, task in enumerate(tasks)}
        self._where = [row[run["strategy"]] for run in runs], [column[task_of(run)] for run in runs]
        self.outcomes = self._spread([run["outcome"] for run in runs], "missing", object)

        times = spent = self._spread([_time(run, clock) for run in runs], np.inf)
        # A run that had a limit on its CPU time is not late for having had to wait.
        waited = [clock == "seconds" and run["limit_by"] == "cpu" for run in runs]
        timed = [
            _time(run, "cpu_seconds" if w else clock) for run, w in zip(runs, waited, strict=True)
        ]
        self.outcomes[(self.outcomes == "answer") & (self._spread(timed, np.inf) > timeout)] = (
            "timeout"
        )
        #: What a task may cost; the least that tells two costs apart; and what they are counted in.
        self.limit, self.least, self.unit = timeout, min(1e-4, timeout), _UNITS[clock]
        if metric:
            spent = self._spread([statistic(run, metric) or 0 for run in runs], np.inf)
            seen = spent[np.isfinite(times)]
            self.limit, self.unit = _budget(runs, metric) or float(seen.max()) or 1.0, metric
            self.least = 1.0 if (seen % 1 == 0).all() else min(1e-4, self.limit)
            self.outcomes[(self.outcomes == "answer") & (spent > self.limit)] = "budget"
        self.costs = np.where(self.outcomes == "answer", spent, np.inf)
        self.reached = np.where(
            np.isin(self.outcomes, CUT_OFF), np.minimum(spent, self.limit), np.nan
        )
        self._gaps = self._gaps_of(runs) if any(task["goal"] for task in self.tasks) else None
        self._least_costs = self._least_costs_of(runs)

    @property
    def n_instances(self) -> int:
        """The number of different instances."""
        return int(self.instances.max()) + 1

    def _least_costs_of(self, runs: list[Record]) -> Array:
        """Return the costs, with the least that each starved run could have had with a core."""
        least = self.costs.copy()
        scores_wall_time = "seconds" in self.metric if self.metric else self.clock != "cpu_seconds"
        for run, s, t in zip(runs, *self._where, strict=True):
            outcome = self.outcomes[s, t]
            lost_its_turn = outcome == "timeout" and run["limit_by"] != "cpu"
            looks_slow = outcome == "answer" and scores_wall_time
            if not is_starved(run) or not (lost_its_turn or looks_slow):
                continue
            if self.metric:
                had = 0.0 if scores_wall_time else statistic(run, self.metric) or 0.0
            else:
                had = run["cpu_seconds"] or 0.0
            if had <= self.limit:
                least[s, t] = min(had, least[s, t])
        return least

    def _spread(self, values: list[Any], missing: object, kind: type = float) -> Array:
        """Return a value for each run as a table."""
        table: Array = np.full((len(self.solvers), len(self.tasks)), missing, kind)
        table[self._where] = values
        return table

    def _gaps_of(self, runs: list[Record]) -> Array:
        """Return the gaps and the primal gaps: 0 for an answer, and 1 where there is no packing."""
        best: dict[tuple[str, str | None], int] = {}
        for run in runs:
            if (cost := costs(run)[1]) is not None:
                key = run["digest"], run["goal"]
                best[key] = min(cost, best.get(key, cost))

        def gaps(run: Record) -> tuple[float, ...]:
            bound, found = costs(run) if run["outcome"] in CUT_OFF else (None, None)
            return _gap(bound, found), _gap(best.get((run["digest"], run["goal"])), found)

        tables = np.array([self._spread([*each], 1) for each in zip(*map(gaps, runs), strict=True)])
        tables[:, self.outcomes == "answer"] = 0
        return tables

    def row(self, solver: str) -> int:
        """Return the number of a strategy."""
        if solver not in self.solvers:
            raise InputError(f"there are no runs of {solver!r}, only of {'; '.join(self.solvers)}")
        return self.solvers.index(solver)

    @cached_property
    def answers(self) -> list[str]:
        """What is known about each task, from any seed."""
        found = {task_of(t)[:2]: answer_of(t) for t in self.tasks if t["outcome"] == "answer"}
        return [found.get(task_of(task)[:2]) or answer_of(task) for task in self.tasks]

    def families(self) -> dict[str, list[int]]:
        """Return the tasks of each family. If questions are mixed, each has its own families."""
        mixed = len({task_of(task)[1] for task in self.tasks}) > 1
        members: dict[str, list[int]] = {}
        for t, task in enumerate(self.tasks):
            name = (task["family"] or "other") + (f" ({task_of(task)[1]})" if mixed else "")
            members.setdefault(name, []).append(t)
        return dict(sorted(members.items()))

    def sizes(self, tasks: list[int]) -> tuple[str, Array]:
        """Return ``size`` if some tasks were all generated, or else ``cells``; and its values."""
        own = [self.tasks[t] for t in tasks]
        if all(task["size"] is not None for task in own):
            return "size", np.array([task["size"] for task in own], float)
        return "cells", np.array([task["cells"] for task in own], float)

    def ranking(self, tasks: list[int] | slice = slice(None)) -> list[Score]:
        """Return the scores on some tasks, lowest PAR-2 first, and the `disqualified` last."""
        spent, outcomes = self.costs[:, tasks], self.outcomes[:, tasks]
        solved = np.isfinite(spent)
        unique, fastest = solved & (solved.sum(axis=0) == 1), solved & (spent == spent.min(axis=0))
        intervals = inference.score_intervals(*self._totals(spent, tasks), 2 * self.limit)
        columns = self.solvers, spent, unique.sum(1), fastest.sum(1), outcomes, intervals
        scores = list(map(self._score, *columns))
        goals = [t for t in np.arange(len(self.tasks))[tasks] if self.tasks[t]["goal"]]
        if self._gaps is not None and goals:
            gaps = zip(scores, *self._gaps[:, :, goals].mean(axis=2).tolist(), strict=True)
            scores = [replace(score, gap=gap, primal_gap=primal) for score, gap, primal in gaps]
        last = self.disqualified
        return sorted(
            scores, key=lambda s: (s.solver in last, s.par2, s.gap, s.primal_gap, s.solver)
        )

    def comparisons(self, solvers: list[str]) -> list[inference.Comparison]:
        """Compare every two strategies on all tasks."""
        rows = [*map(self.row, solvers)]
        totals, tasks = self._totals(self.costs[rows], slice(None))
        least_totals, _ = self._totals(self._least_costs[rows], slice(None))
        return inference.comparisons(solvers, totals, tasks, least_totals)

    @cached_property
    def disqualified(self) -> list[str]:
        """The strategies with a wrong answer. Their claims that nothing checks are worthless."""
        return list(itertools.compress(self.solvers, (self.outcomes == "wrong").any(axis=1)))

    def virtual_best(self) -> Score:
        """Return the score of always picking the fastest strategy."""
        spent = self.costs.min(axis=0)
        totals = self._totals(spent[None], slice(None))
        [interval] = inference.score_intervals(*totals, 2 * self.limit)
        return self._score(VIRTUAL_BEST, spent, 0, int(np.isfinite(spent).sum()), (), interval)

    def _charged(self, spent: Array) -> Array:
        return np.where(np.isfinite(spent), spent, 2 * self.limit)

    def _totals(self, spent: Array, tasks: list[int] | slice) -> tuple[Array, Array]:
        """Return each strategy's charge for each instance, and the instances' numbers of tasks."""
        instance = np.unique(self.instances[tasks], return_inverse=True)[1]
        totals = [np.bincount(instance, row) for row in self._charged(spent)]
        return np.array(totals), np.bincount(instance)

    def _score(
        self,
        solver: str,
        spent: Array,
        unique: int,
        fastest: int,
        outcomes: Iterable[str],
        interval: tuple[float, float],
    ) -> Score:
        solved, par2 = int(np.isfinite(spent).sum()), float(self._charged(spent).mean())
        unsolved = {word: n for word, n in sorted(Counter(outcomes).items()) if word != "answer"}
        around = min(interval[0], par2), max(interval[1], par2)  # Sums round in their own ways.
        return Score(solver, len(spent), solved, par2, int(unique), int(fastest), unsolved, around)


def _time(run: Record, clock: Clock) -> float:
    if (seconds := run[clock]) is None and run["outcome"] == "answer":
        raise InputError(f"the run of {run['solver']} on {run['instance']} has no {clock}")
    return run["seconds"] if seconds is None else seconds


def _budget(runs: list[Record], metric: str) -> int | None:
    """Return the conflicts to score at, as `fair_timeout` does the time."""
    budgets = [(run["conflict_limit"], run["outcome"]) for run in runs if metric == "conflicts"]
    cut_at = [limit for limit, outcome in budgets if limit and outcome == "budget"]
    unlimited = not all(limit for limit, _ in budgets)
    return min(
        cut_at, default=None if unlimited else max((n or 0 for n, _ in budgets), default=None)
    )


def _gap(bound: int | None, found: int | None) -> float:
    if bound is None or found is None:
        return 1.0
    return min(1.0, abs(found - bound) / (max(abs(found), abs(bound)) or 1))


def _labels(runs: list[Record]) -> dict[str, str]:
    """Name each strategy as its user wrote it, unless that would confuse two of them."""
    written = dict(sorted({(run["strategy"], run["solver"]) for run in runs}, reverse=True))
    if len(set(written.values())) < len(written):
        return {strategy: strategy for strategy in written}
    return written
