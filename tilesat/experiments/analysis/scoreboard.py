"""Runs arranged by strategy and task, and scored as solver competitions do.

A *task* is an instance with a question and a seed. PAR-2, the penalised average runtime, is the
mean cost over all tasks, where a task that was not solved costs twice the limit. The *virtual best*
takes the fastest strategy on each task, so no way of choosing among the strategies could beat it.

A count that is cut off has still got some way. So the ranking and the tests charge it the limit
times 1 + its shortfall, which is the full penalty if it has no lower bound.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tilesat.errors import InputError
from tilesat.experiments.analysis import inference
from tilesat.experiments.analysis.qualities import UP_TO_ONE, qualities_of
from tilesat.experiments.analysis.scores import Clock, Scale, Score, scale_of, seconds_of, statistic
from tilesat.experiments.running.judging import answer_of
from tilesat.experiments.running.records import CUT_OFF, Record, Task, is_starved, task_of
from tilesat.model import Array

VIRTUAL_BEST = "virtual best"
#: Some columns of a scoreboard's tables, or `_ALL_TASKS`.
Tasks = list[int] | slice
_ALL_TASKS = slice(None)


class Scoreboard:
    """How each strategy did on each task, and the scores that follow from that.

    Each table has a row for each of ``solvers`` and a column for each of ``tasks``. The cost of a
    run is its time by the ``clock``, or the statistic that ``metric`` names.
    """

    def __init__(
        self, runs: list[Record], timeout: float, clock: Clock, metric: str | None
    ) -> None:
        self.timeout = timeout
        self.clock = clock
        self.metric = metric
        #: What costs are counted in, and their limit.
        self.scale: Scale = scale_of(runs, timeout, clock, metric)

        names = _strategy_names(runs)
        tasks = _representatives(runs)
        #: The name of each strategy.
        self.solvers = list(names.values())
        #: For each task, a run that stands for it: a run with an answer, if there is any.
        self.tasks = list(tasks.values())
        #: For each task, the number of its instance.
        self.instances = _numbered([digest for digest, _, _ in tasks])
        seeds = _numbered([seed for _, _, seed in tasks])
        #: Whether intervals and tests take the seeds for their sample, as there is one instance.
        self.samples_seeds = bool(self.n_instances == 1 and seeds.any())
        self._sampled_units = seeds if self.samples_seeds else self.instances

        self._runs = runs
        self._row_of_run = _positions([run["strategy"] for run in runs], among=names)
        self._column_of_run = _positions([task_of(run) for run in runs], among=tasks)

        spent = self._table([self._spent(run) for run in runs], missing=np.inf)
        #: The table of outcomes under the limits that are scored at; ``missing`` without a run.
        self.outcomes = self._outcomes_within_limits(spent)
        #: The table of what each answer cost. It is infinite where there is no answer.
        self.costs = np.where(self.outcomes == "answer", spent, np.inf)
        is_cut_off = np.isin(self.outcomes, CUT_OFF)
        #: The table of what each run had cost when it was cut off. It is NaN for any other run.
        self.reached = np.where(is_cut_off, np.minimum(spent, self.scale.limit), np.nan)

    @property
    def n_instances(self) -> int:
        """The number of different instances."""
        return int(self.instances.max()) + 1

    @property
    def sample_size(self) -> int:
        """The number of instances, or of seeds, on which intervals and tests rest."""
        return int(self._sampled_units.max()) + 1

    @property
    def sampled_noun(self) -> str:
        """What that sample consists of."""
        return "seeds" if self.samples_seeds else "instances"

    @cached_property
    def charged(self) -> Array:
        """The table of costs, with the penalty for each task that was not solved."""
        return self._charged(self.costs)

    @cached_property
    def runs(self) -> Array:
        """The table of the runs themselves. It has ``None`` where one is missing."""
        return self._table(self._runs, missing=None, dtype=object)

    @cached_property
    def qualities(self) -> dict[str, Array]:
        """A table for each quality that some run has. It is NaN where that does not apply."""
        if all(task["question"] == "solve" for task in self.tasks):
            return {}
        outcomes = self.outcomes[self._row_of_run, self._column_of_run]
        of_runs = list(qualities_of(self._runs, (outcomes == "answer").tolist(), self.timeout))
        tables = {}
        for name in {name for own in of_runs for name in own}:
            table = self._table([own.get(name, np.nan) for own in of_runs], missing=np.nan)
            if name in UP_TO_ONE:
                applies = ~np.isnan(table).all(axis=0)
                table[np.isnan(table) & applies] = 1
            tables[name] = table
        return tables

    def means_by_instance(self, table: Array) -> Array:
        """Return a table with a column for each instance: the mean of the instance's tasks."""
        sums = [np.bincount(self.instances, weights=row) for row in table]
        return np.asarray(np.array(sums) / np.bincount(self.instances))

    @cached_property
    def answers(self) -> list[str]:
        """Each task's answer in words, from a run with any seed, or else the known answer."""
        found = {
            _without_seed(task): answer_of(task)
            for task in self.tasks
            if task["outcome"] == "answer"
        }
        return [found.get(_without_seed(task)) or answer_of(task) for task in self.tasks]

    @cached_property
    def disqualified(self) -> list[str]:
        """The strategies that gave a wrong answer, whose other unchecked claims are suspect too."""
        was_wrong = (self.outcomes == "wrong").any(axis=1)
        return list(itertools.compress(self.solvers, was_wrong))

    def row(self, solver: str) -> int:
        """Return a strategy's row in the tables."""
        if solver not in self.solvers:
            raise InputError(f"there are no runs of {solver!r}, only of {'; '.join(self.solvers)}")
        return self.solvers.index(solver)

    def families(self) -> dict[str, list[int]]:
        """Return the tasks of each family. If questions are mixed, each has its own families."""
        questions_are_mixed = len({question_of(task) for task in self.tasks}) > 1
        members: dict[str, list[int]] = {}
        for column, task in enumerate(self.tasks):
            name = task["family"] or "other"
            if questions_are_mixed:
                name += f" ({question_of(task)})"
            members.setdefault(name, []).append(column)
        return dict(sorted(members.items()))

    def sizes(self, tasks: list[int]) -> tuple[str, Array]:
        """Return the name of the field that measures some tasks, and its value for each task.

        The field is the generator's ``size`` if all the tasks have one, and otherwise ``cells``.
        """
        chosen = [self.tasks[column] for column in tasks]
        if all(task["size"] is not None for task in chosen):
            return "size", np.array([task["size"] for task in chosen], float)
        return "cells", np.array([task["cells"] for task in chosen], float)

    def ranking(self, tasks: Tasks = _ALL_TASKS) -> list[Score]:
        """Return the scores on some tasks, lowest PAR-2 first, and the `disqualified` last."""
        costs = self.costs[:, tasks]
        is_solved = np.isfinite(costs)
        is_unique = is_solved & (is_solved.sum(axis=0) == 1)
        is_fastest = is_solved & (costs == costs.min(axis=0))
        intervals = self._intervals(costs, tasks)
        scores = [
            self._score(
                solver,
                costs[row],
                intervals[row],
                unique=int(is_unique[row].sum()),
                fastest=int(is_fastest[row].sum()),
                outcomes=self.outcomes[row, tasks],
            )
            for row, solver in enumerate(self.solvers)
        ]
        scores = self._with_qualities(scores, tasks)
        standing = self._charged(self._crediting_bounds(self.costs))[:, tasks].mean(axis=1)
        return sorted(scores, key=lambda score: self._rank(score, standing[self.row(score.solver)]))

    def virtual_best(self) -> Score:
        """Return the score of always picking the fastest strategy."""
        costs = self.costs.min(axis=0)
        [interval] = self._intervals(costs[np.newaxis], _ALL_TASKS)
        solved = int(np.isfinite(costs).sum())
        return self._score(VIRTUAL_BEST, costs, interval, unique=0, fastest=solved, outcomes=())

    def comparisons(self, solvers: list[str]) -> list[inference.Comparison]:
        """Compare every two strategies on all tasks."""
        rows = [self.row(solver) for solver in solvers]
        totals, task_counts = self._totals(self._crediting_bounds(self.costs)[rows], _ALL_TASKS)
        unstarved_costs = self._crediting_bounds(self._unstarved_costs())
        unstarved_totals, _ = self._totals(unstarved_costs[rows], _ALL_TASKS)
        return inference.comparisons(solvers, totals, task_counts, unstarved_totals)

    # From runs to tables.

    def _table(self, values: Sequence[object], *, missing: object, dtype: type = float) -> Array:
        """Lay out ``values``, one for each of `_runs`, as a table of strategies by tasks."""
        table: Array = np.full((len(self.solvers), len(self.tasks)), missing, dtype)
        table[self._row_of_run, self._column_of_run] = values
        return table

    def _spent(self, run: Record) -> float:
        """Return what a run cost, whether or not it found an answer."""
        if self.metric:
            return statistic(run, self.metric) or 0
        return seconds_of(run, self.clock)

    def _outcomes_within_limits(self, spent: Array) -> Array:
        """Return the outcomes, where an answer that came past a limit counts as cut off."""
        logged = [run["outcome"] for run in self._runs]
        outcomes = self._table(logged, missing="missing", dtype=object)
        seconds = self._table([self._limited_seconds(run) for run in self._runs], missing=np.inf)
        outcomes[(outcomes == "answer") & (seconds > self.timeout)] = "timeout"
        if self.metric:
            outcomes[(outcomes == "answer") & (spent > self.scale.limit)] = "budget"
        return outcomes

    def _limited_seconds(self, run: Record) -> float:
        """Return the time that is held against the time limit."""
        if self.clock == "seconds" and run["limit_by"] == "cpu":
            # A run that had a limit on its CPU time is not late for having had to wait.
            return seconds_of(run, "cpu_seconds")
        return seconds_of(run, self.clock)

    # Runs that were starved of CPU.

    def _unstarved_costs(self) -> Array:
        """Return `costs`, with each starved run at the least it could cost on a core of its own.

        A starved run that timed out counts as solved at that cost, since it may have been about to
        finish.
        """
        costs = self.costs.copy()
        for run, row, column in zip(self._runs, self._row_of_run, self._column_of_run, strict=True):
            if not self._may_have_suffered(run, self.outcomes[row, column]):
                continue
            least = self._least_cost(run)
            if least <= self.scale.limit:
                costs[row, column] = min(least, costs[row, column])
        return costs

    def _may_have_suffered(self, run: Record, outcome: str) -> bool:
        """Say whether waiting for a core may have made a run's score worse."""
        if not is_starved(run):
            return False
        if outcome == "timeout":
            return run["limit_by"] != "cpu"
        return outcome == "answer" and self._scores_wall_time

    def _least_cost(self, run: Record) -> float:
        """Return the part of a run's cost that waiting cannot explain."""
        if not self.metric:
            return run["cpu_seconds"] or 0.0
        if self._scores_wall_time:  # The metric is a time, all of which may have been waiting.
            return 0.0
        return statistic(run, self.metric) or 0.0

    @property
    def _scores_wall_time(self) -> bool:
        if self.metric:
            return "seconds" in self.metric
        return self.clock != "cpu_seconds"

    # From tables to scores.

    @property
    def penalty(self) -> float:
        """What PAR-2 charges for a task that was not solved."""
        return 2 * self.scale.limit

    def _charged(self, costs: Array) -> Array:
        """Return the costs, with the penalty in place of each unsolved task's infinity."""
        return np.where(np.isfinite(costs), costs, self.penalty)

    def _crediting_bounds(self, costs: Array) -> Array:
        """Return a table of costs, with the charge for each unfinished count in place."""
        shortfall = self.qualities.get("shortfall")
        if shortfall is None:
            return costs
        is_unfinished = np.isinf(costs) & ~np.isnan(shortfall)
        return np.where(is_unfinished, self.scale.limit * (1 + shortfall), costs)

    def _totals(self, costs: Array, tasks: Tasks) -> tuple[Array, Array]:
        """Sum the charged costs by instance, into `inference`'s ``totals`` and ``task_counts``.

        ``costs`` has a column for each of the given ``tasks`` only.
        """
        instance = _numbered(self._sampled_units[tasks])
        totals = [np.bincount(instance, weights=row) for row in self._charged(costs)]
        return np.array(totals), np.bincount(instance)

    def _intervals(self, costs: Array, tasks: Tasks) -> list[tuple[float, float]]:
        totals, task_counts = self._totals(costs, tasks)
        return inference.score_intervals(totals, task_counts, worst=self.penalty)

    def _score(
        self,
        solver: str,
        costs: Array,
        interval: tuple[float, float],
        *,
        unique: int,
        fastest: int,
        outcomes: Iterable[str],
    ) -> Score:
        par2 = float(self._charged(costs).mean())
        failures = Counter(outcome for outcome in outcomes if outcome != "answer")
        low, high = interval
        return Score(
            solver,
            tasks=len(costs),
            solved=int(np.isfinite(costs).sum()),
            par2=par2,
            unique=unique,
            fastest=fastest,
            unsolved=dict(sorted(failures.items())),
            interval=(min(low, par2), max(high, par2)),  # Rounding may have put par2 just outside.
        )

    def _with_qualities(self, scores: list[Score], tasks: Tasks) -> list[Score]:
        """Return the scores with their qualities: means over the tasks that all have in common.

        A strategy that has a quality on no task at all is left out of that.
        """
        means: list[dict[str, Any]] = [{} for _ in scores]
        for name, table in self.qualities.items():
            values = table[:, tasks]
            rows = np.flatnonzero(~np.isnan(values).all(axis=1))
            in_common = ~np.isnan(values[rows]).any(axis=0)
            for row in rows if in_common.any() else []:
                means[row][name] = float(values[row, in_common].mean())
        return [replace(score, **own) for score, own in zip(scores, means, strict=True)]

    def _rank(self, score: Score, standing: float) -> tuple[Any, ...]:
        is_disqualified = score.solver in self.disqualified
        tie_breaks = score.gap, score.primal_gap, score.error, score.margin
        worst_if_lacking = [np.inf if each is None else each for each in tie_breaks]
        return is_disqualified, standing, *worst_if_lacking, score.solver


def question_of(run: Record) -> str:
    """Return a run's question, or the goal of an optimisation."""
    _, question, _ = task_of(run)
    return question


def _without_seed(run: Record) -> tuple[str, str]:
    return run["digest"], question_of(run)


def _strategy_names(runs: list[Record]) -> dict[str, str]:
    """Name each strategy as its user wrote it, unless that would confuse two of them."""
    spellings = {(run["strategy"], run["solver"]) for run in runs}
    # A dict keeps the last value for a key: here, the spelling that is first in the alphabet.
    names = dict(sorted(spellings, reverse=True))
    if len(set(names.values())) < len(names):
        return {strategy: strategy for strategy in names}
    return names


def _representatives(runs: list[Record]) -> dict[Task, Record]:
    """Return one run of each task, and one that has an answer if there is any."""
    any_run = {task_of(run): run for run in runs}
    answered = {task_of(run): run for run in runs if run["outcome"] == "answer"}
    return any_run | answered


def _positions(keys: Iterable[object], *, among: Iterable[object]) -> list[int]:
    position = {key: at for at, key in enumerate(among)}
    return [position[key] for key in keys]


def _numbered(values: list[str] | list[int] | Array) -> Array:
    """Number the distinct values from 0 in sorted order, and return each value's number."""
    return np.unique(values, return_inverse=True)[1]
