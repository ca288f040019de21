"""`bench`: every instance, with every strategy and seed, less what the log already holds."""

import itertools
import math
import operator
from collections.abc import Iterable
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any, Literal, cast

from tilesat.api.options import limits_of
from tilesat.arguments import one_of, whole
from tilesat.errors import InputError, note, printable
from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.log import opened
from tilesat.experiments.running.records import BACKSTOP_SECONDS, Record, key_of, outdated, standing
from tilesat.experiments.running.subjects import Subject, gather
from tilesat.experiments.running.sweeping import Sweep, meter
from tilesat.experiments.running.trials import Trial
from tilesat.files import StrPath
from tilesat.formats.load import BoardLike, PiecesLike
from tilesat.model import Count, Goal, Optimize, Question, Solve
from tilesat.model.named_rules import RulesLike
from tilesat.plugins import fingerprint, is_foreign
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.limits import Limits
from tilesat.runtime.run import Progress
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy, grid

SolverLike = str | Solver | Strategy


def bench(
    instances: BoardLike | Iterable[BoardLike],
    solvers: SolverLike | Iterable[SolverLike],
    *,
    timeout: float | None = None,
    output: StrPath | None = None,
    question: Literal["solve", "count", "optimize"] = "solve",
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

    ``instances`` are boards, files or folders. ``solvers`` are strategies, grids of them, or
    `Solver` objects; all but ``auto`` run without presolve unless they ask for it. ``seeds`` is how
    many, or which. Each run may take ``timeout`` seconds and ``memory`` GB, and ``jobs`` of them go
    at once, here or else on the Dask cluster at ``scheduler``. The seconds are those of the clock
    that ``limit_by`` names. A solver that counts ``conflicts`` is cut off after so many. If they
    are the only limit, every solver must count them, and a run still ends after an hour.

    Runs are appended to the log ``output``. Those that it holds are not made again, unless a limit
    that ended them has been raised, a plug-in's code has changed, or they crashed or were declined
    and ``retry`` is set. With ``cold`` each run starts a new interpreter, so that ``elapsed``
    includes all of its start-up.

    >>> runs = bench(["3x4", "4x4"], ["dlx", "sat"], pieces="I2", question="count", timeout=30)
    >>> [(run["solver"], run["count"]) for run in runs]
    [('dlx', '11'), ('sat', '11'), ('dlx', '36'), ('sat', '36')]
    """
    by_cpu = one_of(limit_by, "limit_by", ("wall", "cpu")) == "cpu"
    budget = None if conflicts is None else whole(conflicts, "conflicts", least=1)
    if timeout is None and budget is None:
        raise InputError("an experiment needs a limit: give --timeout, or --conflicts")
    conflicts_only = timeout is None
    limits = finite_limits(BACKSTOP_SECONDS if timeout is None else timeout, memory)
    jobs = checked_jobs(jobs)
    limits = replace(limits, by_cpu=by_cpu, conflicts=budget)
    asked, strategies, chosen_seeds = (
        _question(question, goal),
        strategies_of(solvers),
        _seeds(seeds),
    )
    if budget is not None:
        for label, strategy in strategies.items():
            _check_budget(label, strategy.solver, conflicts_only)
    subjects = gather(instances, pieces, cell_chars, rules)
    plan = trials_of(subjects, asked, strategies, limits, jobs, scheduler, chosen_seeds, cold)
    plan = [replace(trial, conflicts_only=conflicts_only) for trial in plan]
    codes = {trial.key[1]: trial.code for trial in plan}

    with opened(output) if output else nullcontext() as log:
        runs = log.earlier if log else []
        for changed in sorted({run["solver"] for run in runs if outdated(run, codes)}):
            note(f"the log has runs of {printable(changed)} by other code, which do not count")
        runs = [run for run in runs if run["cold"] == cold and not outdated(run, codes)]
        earlier = standing(runs, cold)
        to_do = [trial for trial in plan if trial.is_due(earlier.get(trial.key), retry)]
        show = meter(progress, len(plan), len(plan) - len(to_do))
        with closing(Sweep(to_do, log).runs(jobs, scheduler)) as sweep:
            for made in sweep:
                runs.append(made.run)
                show(made)

    # Runs from the log may have been made before their instance's answer was known.
    known = {
        trial.key: trial.subject.origin
        | (trial.subject.expected if trial.subject.expected_by else {})
        for trial in plan
    }
    marked, disagreements = judged(
        cast(Record, run | known[key_of(run)]) for run in runs if key_of(run) in known
    )
    for disagreement in disagreements:
        note(f"DISAGREEMENT on {printable(str(disagreement))}")
    chosen = standing(marked, cold)
    return [chosen[key] for key in known]


def finite_limits(timeout: float, memory: float | None) -> Limits:
    """Return the limits of an experiment."""
    limits = limits_of(timeout, memory)
    if not math.isfinite(limits.timeout + (memory or 0)):
        raise InputError("the limits of an experiment must be finite")
    return limits


def trials_of(
    subjects: Iterable[Subject],
    question: Question[Any],
    strategies: dict[str, Strategy],
    limits: Limits,
    jobs: int,
    scheduler: str | None,
    seeds: Iterable[int] = (0,),
    cold: bool = False,
) -> list[Trial]:
    """Return every trial of an experiment, in the order in which they are made."""
    codes = {name: fingerprint(*each.solver.code_objects()) for name, each in strategies.items()}
    plan = [
        Trial(subject, question, name, strategies[name], limits, seed, cold, codes[name])
        for subject, seed, name in itertools.product(subjects, seeds, strategies)
    ]
    return plan if scheduler else [trial.sharing_memory(jobs) for trial in plan]


def _check_budget(label: str, solver: Solver, is_only_limit: bool) -> None:
    """Refuse a budget of conflicts that would not end a solver's runs."""
    if reason := solver.budget_obstacle():
        raise InputError(f"solver {label} cannot be held to --conflicts: {reason}")
    may_count = solver.counts_conflicts or is_foreign(solver)
    if is_only_limit and not may_count:
        raise InputError(f"solver {label} counts no conflicts, so it needs a --timeout")


def _question(kind: str, goal: Goal | None) -> Question[Any]:
    if kind not in ("solve", "count", "optimize"):
        raise InputError(f"question must be solve or count, or optimize with a goal, not {kind!r}")
    if (kind == "optimize") == (goal is None):
        raise InputError("the question optimize needs a goal, and no other question takes one")
    return Optimize(goal) if goal is not None else Solve() if kind == "solve" else Count()


def strategies_of(solvers: SolverLike | Iterable[SolverLike]) -> dict[str, Strategy]:
    """Return the strategies in normal form, by the names that they were given."""
    found: dict[str, tuple[str, Strategy]] = {}
    for source in (
        solvers if isinstance(solvers, Iterable) and not isinstance(solvers, str) else [solvers]
    ):
        for each in grid(source) if isinstance(source, str) else [source]:
            given = _strategy(each)
            presolve = given.solver.name == "auto" if given.presolve is None else given.presolve
            threads = None if given.threads == 1 else given.threads
            strategy = replace(given, presolve=presolve, seed=given.seed or None, threads=threads)
            label = each.strip() if isinstance(each, str) else str(given)
            _, first = found.setdefault(str(strategy), (label, strategy))
            if not isinstance(each, str) and first.solver is not strategy.solver:
                raise InputError(f"two solvers are both {label}: vary their names or settings")
    if not found:
        raise InputError("there are no solvers to run")
    return dict(found.values())


def _strategy(source: SolverLike) -> Strategy:
    if not isinstance(source, SolverLike):
        raise InputError(f"a solver is a string or an object of a Solver class, not {source!r}")
    strategy = Strategy.of(source)
    if not hasattr(strategy.solver, "name"):
        raise InputError(f"the solver class {type(strategy.solver).__name__} needs a name")
    return strategy


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    chosen = map(operator.index, seeds if isinstance(seeds, Iterable) else range(seeds))
    distinct = list(dict.fromkeys(itertools.islice(chosen, 100_001)))
    if not 0 < len(distinct) <= 100_000 or not all(0 <= seed < 2**31 for seed in distinct):
        raise InputError("an experiment takes 1 to 100,000 seeds, each from 0 to 2^31 - 1")
    return distinct
