"""`bench`: every instance, with every strategy and seed, less what the log already holds."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Literal, cast

from tilesat.api.options import run_with
from tilesat.errors import InputError, note
from tilesat.experiments.judging import judged
from tilesat.experiments.log import appending
from tilesat.experiments.records import Record, outdated, standing, task_of
from tilesat.experiments.subjects import gather
from tilesat.experiments.tables import printable
from tilesat.experiments.trials import Trial, run_locally, run_on_cluster
from tilesat.files import StrPath
from tilesat.formats.load import BoardLike, PiecesLike
from tilesat.model.named_rules import RulesLike
from tilesat.plugins import fingerprint
from tilesat.runtime.run import Progress
from tilesat.solvers.base import Solver
from tilesat.solvers.strategy import Strategy, grid

SolverLike = str | Solver | Strategy


def bench(
    instances: BoardLike | Iterable[BoardLike],
    solvers: SolverLike | Iterable[SolverLike],
    *,
    timeout: float,
    output: StrPath | None = None,
    question: Literal["solve", "count"] = "solve",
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
) -> list[Record]:
    """Run every solver on every instance with every seed, and return one record for each run.

    ``instances`` are boards, files or folders. ``solvers`` are strategies, grids of them, or
    `Solver` objects; all but ``auto`` run without presolve unless they ask for it. ``seeds`` is how
    many, or which. Each run may take ``timeout`` seconds and ``memory`` GB, and ``jobs`` of them go
    at once, here or else on the Dask cluster at ``scheduler``.

    Runs are appended to the log ``output``. Those that it holds are not made again, unless a limit
    that ended them has been raised, a plug-in's code has changed, or they crashed or were declined
    and ``retry`` is set. With ``cold`` each run starts a new interpreter, so that ``elapsed``
    includes all of its start-up.

    >>> runs = bench(["3x4", "4x4"], ["dlx", "sat"], pieces="I2", question="count", timeout=30)
    >>> [(run["solver"], run["count"]) for run in runs]
    [('dlx', '11'), ('sat', '11'), ('dlx', '36'), ('sat', '36')]
    """
    limits = run_with(timeout, memory, jobs)
    if not math.isfinite(limits.timeout + (memory or 0)):
        raise InputError("the limits of an experiment must be finite")
    if question not in ("solve", "count"):
        raise InputError(f"question must be solve or count, not {question!r}")
    strategies, chosen_seeds = _strategies(solvers), _seeds(seeds)
    codes = {str(each): fingerprint(*each.solver._code) for each in strategies.values()}
    plan = [
        Trial(subject, question, label, strategy, run, cold, codes[str(strategy)])
        for subject in gather(instances, pieces, cell_chars, rules)
        for run in [replace(limits, jobs=1, seed=seed) for seed in chosen_seeds]
        for label, strategy in strategies.items()
    ]
    if scheduler is None:
        plan = [trial.sharing_memory(jobs) for trial in plan]

    with ExitStack() as stack:
        runs, append = stack.enter_context(appending(output)) if output else ([], lambda _: None)
        for changed in sorted({run["solver"] for run in runs if outdated(run, codes)}):
            note(f"the log has runs of {printable(changed)} by other code, which do not count")
        runs = [run for run in runs if run["cold"] == cold and not outdated(run, codes)]
        earlier = standing(runs, cold)
        to_do = [trial for trial in plan if _is_due(trial, earlier.get(trial.key), retry)]
        show = _meter(progress, len(plan), len(plan) - len(to_do))
        if to_do:
            made = run_on_cluster(to_do, scheduler) if scheduler else run_locally(to_do, jobs)
            for run in stack.enter_context(closing(made)):
                [run], _ = judged([run])
                append(run)
                runs.append(run)
                show(run)

    # Runs from the log may have been made before their instance's answer was known.
    known = {
        trial.key: trial.subject.expected if trial.subject.expected_by else {} for trial in plan
    }
    marked, disagreements = judged(
        cast(Record, run | known[key])
        for run in runs
        if (key := (task_of(run), run["strategy"])) in known
    )
    for disagreement in disagreements:
        note(f"DISAGREEMENT on {printable(str(disagreement))}")
    chosen = standing(marked, cold)
    return [chosen[key] for key in known]


def _strategies(solvers: SolverLike | Iterable[SolverLike]) -> dict[str, Strategy]:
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


def _is_due(trial: Trial, earlier: Record | None, retry: bool) -> bool:
    """Say whether a trial is to be run, given the run that the log holds for it."""
    if earlier is None:
        return True
    if earlier["outcome"] == "timeout":
        return earlier["timeout"] < trial.run.timeout
    if earlier["outcome"] == "memout":
        return (earlier["memory"] or 0) < trial.run.memory / 1e9 < math.inf
    return retry and earlier["outcome"] in ("crash", "declined")


def _meter(progress: Progress | None, total: int, done: int) -> Callable[[Record], None]:
    """Return a function that takes each new run and tells how far the experiment is."""
    wrong = 0

    def show(run: Record | None) -> None:
        nonlocal done, wrong
        if run:
            done, wrong = done + 1, wrong + (run["outcome"] == "wrong")
        if progress:
            alarm = f", {wrong} WRONG" if wrong else ""
            progress(f"{done:,} of {total:,} runs{alarm}", done / total)

    show(None)
    return show
