"""`bench`: every instance, with every strategy and seed, less what the log already holds."""

from collections.abc import Iterable
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any, Literal, cast

from tilesat.arguments import one_of, whole
from tilesat.errors import InputError, note, printable
from tilesat.experiments.running.backlog import Backlog, RunCounter
from tilesat.experiments.running.gathering import gather
from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.log import SharedLog, open_log
from tilesat.experiments.running.records import (
    BACKSTOP_SECONDS,
    Key,
    Record,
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
from tilesat.formats.load import BoardLike, PiecesLike
from tilesat.model import Count, Estimate, Goal, Optimize, Question, Solve
from tilesat.model.named_rules import RulesLike
from tilesat.plugins import is_foreign
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.limits import Limits
from tilesat.runtime.run import Progress


def bench(
    instances: BoardLike | Iterable[BoardLike],
    solvers: SolverLike | Iterable[SolverLike],
    *,
    timeout: float | None = None,
    output: StrPath | None = None,
    question: Literal["solve", "count", "estimate", "optimize"] = "solve",
    seeds: int | Iterable[int] = 1,
    memory: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cold: bool = False,
    retry: bool = False,
    pieces: PiecesLike = None,
    cell_chars: str | None = None,
    progress: Progress | None = None,
    rules: RulesLike = (),
    goal: Goal | None = None,
    limit_by: Literal["wall", "cpu"] = "wall",
    conflicts: int | None = None,
) -> list[Record]:
    """Run every solver on every instance with every seed, and return one record for each run.

    ``instances`` are boards, files or folders. ``solvers`` are `Solver` objects, strategies such as
    ``"sat:glucose4"``, or grids such as ``"sat:{glucose4,minisat22}"``. All but ``auto`` run
    without presolve unless they ask for it. ``seeds`` is a number of seeds, or a list of them.
    ``jobs`` runs are made at once on this machine, unless ``scheduler`` names a Dask cluster.

    Each run may take ``memory`` GB, and ``timeout`` seconds on the clock that ``limit_by`` names.
    ``conflicts`` is a budget of conflicts, for the solvers that count them. If that budget is the
    only limit, every solver must count conflicts, and a run still ends after an hour.

    Runs are appended to the log ``output``. A run that the log holds is not made again, unless the
    limit that ended it has been raised, a plug-in's code has changed, or it crashed or was declined
    and ``retry`` is set. With ``cold`` each run starts a new interpreter, so that the record's
    ``elapsed`` includes all of the start-up.

    >>> runs = bench(["3x4", "4x4"], ["dlx", "sat"], pieces="I2", question="count", timeout=30)
    >>> [(run["solver"], run["count"]) for run in runs]
    [('dlx', '11'), ('sat', '11'), ('dlx', '36'), ('sat', '36')]
    """
    limits = _limits(timeout, memory, limit_by, conflicts)
    workers = Workers(checked_jobs(jobs), scheduler)
    asked = _question(question, goal)
    setup = Setup(
        strategies_of(solvers),
        limits,
        workers,
        seeds=seeds_of(seeds),
        cold=cold,
        conflicts_only=timeout is None,
    )
    _check_conflict_budget(setup)
    trials = setup.trials(gather(instances, pieces, cell_chars, rules), asked)

    with open_log(output) if output else nullcontext() as log:
        runs = _reusable_runs(log, trials, cold=cold) if log else []
        earlier = runs_that_count(runs, cold=cold)
        due = [trial for trial in trials if trial.is_due(earlier.get(trial.key), retry=retry)]
        counter = RunCounter(progress, total=len(trials), due=len(due))
        with closing(Backlog(due, log).work_off(workers)) as finished_runs:
            for run, _ in finished_runs:
                runs.append(run)
                counter.add(run)
    return _judged_run_of_each(trials, runs, cold=cold)


def _limits(
    timeout: float | None, memory: float | None, limit_by: str, conflicts: int | None
) -> Limits:
    by_cpu = one_of(limit_by, "limit_by", ("wall", "cpu")) == "cpu"
    if conflicts is not None:
        conflicts = whole(conflicts, "conflicts", least=1)
    if timeout is None:
        if conflicts is None:
            raise InputError("an experiment needs a limit: give --timeout, or --conflicts")
        timeout = BACKSTOP_SECONDS
    return replace(finite_limits(timeout, memory), by_cpu=by_cpu, conflicts=conflicts)


def _question(kind: str, goal: Goal | None) -> Question[Any]:
    plain: dict[str, Question[Any]] = {"solve": Solve(), "count": Count(), "estimate": Estimate()}
    if kind not in (*plain, "optimize"):
        raise InputError(
            f"question must be solve, count or estimate, or optimize with a goal, not {kind!r}"
        )
    if kind in plain and goal is None:
        return plain[kind]
    if kind == "optimize" and goal is not None:
        return Optimize(goal)
    raise InputError("the question optimize needs a goal, and no other question takes one")


def _check_conflict_budget(setup: Setup) -> None:
    """Refuse a budget of conflicts that would not end some solver's runs."""
    if setup.limits.conflicts is None:
        return
    for label, strategy in setup.strategies.items():
        solver = strategy.solver
        if reason := solver.budget_obstacle():
            raise InputError(f"solver {label} cannot be held to --conflicts: {reason}")
        # A user's own solver may count conflicts without declaring it, so it is let through.
        may_count = solver.counts_conflicts or is_foreign(solver)
        if setup.conflicts_only and not may_count:
            raise InputError(f"solver {label} counts no conflicts, so it needs a --timeout")


def _reusable_runs(log: SharedLog, trials: list[Trial], *, cold: bool) -> list[Record]:
    """Return the logged runs with the same ``cold``, except those of a plug-in that has changed."""
    codes = {str(trial.strategy): trial.code for trial in trials}
    changed_solvers = {run["solver"] for run in log.earlier if is_outdated(run, codes)}
    for solver in sorted(changed_solvers):
        note(f"the log has runs of {printable(solver)} by other code, which do not count")
    return [run for run in log.earlier if run["cold"] == cold and not is_outdated(run, codes)]


def _judged_run_of_each(trials: list[Trial], runs: list[Record], *, cold: bool) -> list[Record]:
    """Return the run that counts for each trial, with faults marked, and note disagreements."""
    trial_of: dict[Key, Trial] = {trial.key: trial for trial in trials}
    relevant = []
    for run in runs:
        if trial := trial_of.get(key_of(run)):
            relevant.append(_with_current_knowledge(run, trial))
    marked, disagreements = judged(relevant)
    for disagreement in disagreements:
        note(f"DISAGREEMENT on {printable(str(disagreement))}")
    chosen = runs_that_count(marked, cold=cold)
    return [chosen[key] for key in trial_of]


def _with_current_knowledge(run: Record, trial: Trial) -> Record:
    """Return a copy of a run, with its benchmark's present origin and known answer.

    The run may have been logged before that answer was known.
    """
    benchmark = trial.benchmark
    updated = run | benchmark.origin
    if benchmark.has_known_answer:
        updated |= benchmark.known._asdict()
    return cast(Record, updated)
