"""An experiment: every instance, with every strategy and seed, less what its log already holds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, Self, cast, get_args

from tilesat.arguments import check_keywords, switch
from tilesat.errors import InputError, note, printable
from tilesat.experiments.running.backlog import Backlog, RunCounter
from tilesat.experiments.running.experiment_file import ExperimentFile, is_experiment_file
from tilesat.experiments.running.gathering import Benchmark, gather
from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.log import open_log, read_runs
from tilesat.experiments.running.options import BenchOptions
from tilesat.experiments.running.plans import Shard
from tilesat.experiments.running.records import (
    BACKSTOP_SECONDS,
    Key,
    Plan,
    QuestionName,
    Record,
    check_size,
    is_outdated,
    key_of,
    runs_that_count,
)
from tilesat.experiments.running.setting_up import (
    Setup,
    SolverLike,
    finite_limits,
    seeds_of,
    strategies_of,
)
from tilesat.experiments.running.trials import Trial
from tilesat.experiments.running.workers import Workers
from tilesat.files import StrPath
from tilesat.formats.load import BoardLike
from tilesat.model import Count, Estimate, Goal, Optimize, Prove, Question, Solve
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.run import Progress
from tilesat.solvers.contract import check_heeds_conflicts

Instances = BoardLike | Iterable[BoardLike]
Solvers = SolverLike | Iterable[SolverLike]


class Sources(NamedTuple):
    """What stands in the place of instances: at most one experiment ``file``, and ``boards``."""

    file: ExperimentFile | None
    boards: list[BoardLike]

    @classmethod
    def of(cls, instances: Instances) -> Self:
        """Tell an experiment file from the instances beside it, and read it."""
        is_one = isinstance(instances, str | Mapping) or not isinstance(instances, Iterable)
        given = cast(list[BoardLike], [instances] if is_one else list(cast(Any, instances)))
        paths = [cast(StrPath, each) for each in given if is_experiment_file(each)]
        if len(paths) > 1:
            raise InputError(f"name one experiment file, not {len(paths)}")
        file = ExperimentFile.read(paths[0]) if paths else None
        return cls(file, [each for each in given if not is_experiment_file(each)])

    def options(self, given: BenchOptions) -> BenchOptions:
        """Return the file's options, with the ``given`` ones in place of its own."""
        return {**self.file.options(), **given} if self.file else given

    def benchmarks(self, options: BenchOptions, *, writing: bool) -> list[Benchmark]:
        """Load all instances. ``writing`` lets the file save those that it generates."""
        in_file = self.file.instances(writing=writing) if self.file else []
        reading = options.get("pieces"), options.get("cell_chars"), options.get("rules", ())
        return gather([*in_file, *self.boards], *reading)


class Workload(NamedTuple):
    """So many ``runs``, of which ``to_do`` are left, and may take ``seconds`` on ``jobs`` cores."""

    runs: int
    to_do: int
    jobs: int
    seconds: float

    def __str__(self) -> str:
        return (
            f"{self.to_do:,} of {self.runs:,} runs are to do; if each reaches its limit, they take "
            f"{_duration(self.seconds)}, {self.jobs} at a time"
        )


class Experiment:
    """The trials that the arguments of `bench` call for, in this shard."""

    def __init__(self, sources: Sources, solvers: Solvers | None, given: BenchOptions) -> None:
        check_keywords(given, ["instances", "solvers", *BenchOptions.__annotations__])
        self.options = options = sources.options(given)
        self.is_dry_run = switch(options.get("dry_run"), "dry_run")
        if solvers is None:
            solvers = sources.file.solvers() if sources.file else []
        self._setup = _setup(solvers, options)
        question = _question(options.get("question", "solve"), options.get("goal"))
        wanted_shard = options.get("shard")
        shard = Shard(1, 1) if wanted_shard is None else Shard.of(wanted_shard)

        benchmarks = sources.benchmarks(options, writing=not self.is_dry_run)
        self._plan = _plan(benchmarks, question, self._setup)
        by_task = defaultdict(list)
        for trial in self._setup.trials(benchmarks, question):
            task, _ = trial.key
            by_task[task].append(trial)
        self._trials = shard.among(list(by_task.values()))

    def workload(self) -> Workload:
        """Return what is left to do, without touching the log."""
        log = self.options.get("output")
        earlier = read_runs(log) if log and Path(log).is_file() else []
        n_due = len(self._due(self._reusable(earlier)))
        jobs = self._setup.workers.jobs
        seconds = math.ceil(n_due / jobs) * self._setup.limits.timeout
        return Workload(len(self._trials), n_due, jobs, seconds)

    def run(self, progress: Progress | None) -> list[Record]:
        """Make the runs that are due, and return the run that counts for each trial."""
        output = self.options.get("output")
        with open_log(output) if output else nullcontext() as log:
            runs = self._reusable(log.earlier if log else [])
            due = self._due(runs)
            counter = RunCounter(progress, total=len(self._trials), due=len(due))
            backlog = Backlog(due, log, self._plan)
            with closing(backlog.work_off(self._setup.workers)) as finished_runs:
                for run, _ in finished_runs:
                    runs.append(run)
                    counter.add(run)
        return self._judged_run_of_each(runs)

    def _reusable(self, earlier: list[Record]) -> list[Record]:
        """Return the logged runs with the same ``cold``, except those of code that has changed."""
        codes = {str(trial.strategy): trial.code for trial in self._trials}
        changed_solvers = {run["solver"] for run in earlier if is_outdated(run, codes)}
        for solver in sorted(changed_solvers):
            note(f"the log has runs of {printable(solver)} by other code, which do not count")
        alike = [run for run in earlier if run["cold"] == self._setup.cold]
        return [run for run in alike if not is_outdated(run, codes)]

    def _due(self, runs: list[Record]) -> list[Trial]:
        earlier = runs_that_count(runs, cold=self._setup.cold)
        retry = self.options.get("retry", False)
        return [each for each in self._trials if each.is_due(earlier.get(each.key), retry=retry)]

    def _judged_run_of_each(self, runs: list[Record]) -> list[Record]:
        """Return the run that counts for each trial, with faults marked, and note disagreements."""
        trial_of: dict[Key, Trial] = {trial.key: trial for trial in self._trials}
        relevant = []
        for run in runs:
            if trial := trial_of.get(key_of(run)):
                relevant.append(self._brought_up_to_date(run, trial.benchmark))
        marked, disagreements = judged(relevant)
        for disagreement in disagreements:
            note(f"DISAGREEMENT on {printable(str(disagreement))}")
        chosen = runs_that_count(marked, cold=self._setup.cold)
        return [chosen[key] for key in trial_of]

    def _brought_up_to_date(self, run: Record, benchmark: Benchmark) -> Record:
        """Return a copy of a run, which another experiment may have logged with less knowledge."""
        updated = run | benchmark.origin
        if benchmark.has_known_answer:
            updated |= benchmark.known._asdict()
        if run["plan"] != self._plan:
            updated["plan"] = None
        return cast(Record, updated)


def _setup(solvers: Solvers, options: BenchOptions) -> Setup:
    timeout = options.get("timeout")
    conflicts = options.get("conflicts")
    if timeout is None and conflicts is None:
        raise InputError("an experiment needs a limit: give --timeout, or --conflicts")
    limits = finite_limits(
        BACKSTOP_SECONDS if timeout is None else timeout,
        options.get("memory"),
        options.get("limit_by", "wall"),
        conflicts,
    )
    strategies = strategies_of(solvers)
    if conflicts is not None:
        for label, strategy in strategies.items():
            check_heeds_conflicts(strategy.solver, label, as_only_limit=timeout is None)
    return Setup(
        strategies,
        limits,
        Workers(checked_jobs(options.get("jobs", 1)), options.get("scheduler")),
        seeds=seeds_of(options.get("seeds", 1)),
        cold=switch(options.get("cold"), "cold"),
        conflicts_only=timeout is None,
    )


def _question(kind: str, goal: Goal | None) -> Question[Any]:
    if kind not in get_args(QuestionName):
        raise InputError(
            f"question must be solve, count or estimate, prove, or optimize, not {kind!r}"
        )
    if kind == "optimize" and goal is not None:
        return Optimize(goal)
    if kind == "optimize" or goal is not None:
        raise InputError("the question optimize needs a goal, and no other question takes one")
    plain: list[Question[Any]] = [Solve(), Count(), Estimate(), Prove(measured=True)]
    return next(question for question in plain if question.kind == kind)


def _plan(benchmarks: list[Benchmark], question: Question[Any], setup: Setup) -> Plan:
    digests = defaultdict(list)
    for benchmark in benchmarks:
        digests[benchmark.family].append(benchmark.problem.digest)
    plan = Plan(
        question=question.goal if isinstance(question, Optimize) else question.kind,
        instances=dict(digests),
        seeds=list(setup.seeds),
        strategies=[str(strategy) for strategy in setup.strategies.values()],
    )
    check_size(plan)
    return plan


def _duration(seconds: float) -> str:
    """Return some seconds, and a long time in minutes or hours too.

    >>> _duration(45), _duration(600), _duration(9000)
    ('45 s', '600 s (10 minutes)', '9,000 s (2.5 hours)')
    """
    plain = f"{seconds:,.10g} s"
    if seconds < 120:
        return plain
    if seconds < 7200:
        return f"{plain} ({seconds / 60:.0f} minutes)"
    return f"{plain} ({seconds / 3600:,.1f} hours)"
