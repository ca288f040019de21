"""Check the settings of an experiment, and list the trials that they call for."""

import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from tilesat import ranges
from tilesat.api.options import LimitBy, limits_of
from tilesat.errors import InputError
from tilesat.experiments.running.gathering import Benchmark
from tilesat.experiments.running.trials import Trial
from tilesat.experiments.running.workers import Workers
from tilesat.model import Question
from tilesat.plugins import fingerprint
from tilesat.runtime.limits import Limits
from tilesat.solvers.contract import Solver
from tilesat.solvers.strategy import Strategy, grid

SolverLike = str | Solver | Strategy

#: An experiment takes no more seeds than this.
_MOST_SEEDS = 100_000
#: A seed must fit a signed integer of 32 bits.
_LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Setup:
    """How each benchmark of an experiment is run."""

    #: The strategies in normal form, by label. A label is the strategy as its user wrote it.
    strategies: dict[str, Strategy]
    limits: Limits
    workers: Workers
    _: KW_ONLY
    seeds: Sequence[int] = (0,)
    #: Whether each run starts a new interpreter.
    cold: bool = False
    #: Whether a budget of conflicts was the only limit that was asked for.
    conflicts_only: bool = False

    def trials(self, benchmarks: Iterable[Benchmark], question: Question[Any]) -> list[Trial]:
        """Return a trial for each benchmark, seed and strategy, in the order of their making."""
        codes = {label: _code_of(strategy.solver) for label, strategy in self.strategies.items()}
        trials = [
            Trial(
                benchmark=benchmark,
                question=question,
                label=label,
                strategy=self.strategies[label],
                code=codes[label],
                seed=seed,
                limits=self.limits,
                cold=self.cold,
                conflicts_only=self.conflicts_only,
            )
            for benchmark, seed, label in itertools.product(benchmarks, self.seeds, self.strategies)
        ]
        if self.workers.scheduler:  # Each Dask worker shares out its own machine's memory.
            return trials
        return [trial.sharing_memory(self.workers.jobs) for trial in trials]


def _code_of(solver: Solver) -> str | None:
    """Return what changes when a plug-in or an outside program does, if the solver has either."""
    hashes = [fingerprint(*solver.code_objects()), solver.outside_code()]
    return " ".join(filter(None, hashes)) or None


def finite_limits(
    timeout: float, memory: float | None, limit_by: LimitBy = "wall", conflicts: int | None = None
) -> Limits:
    """Return the limits of so many seconds and gigabytes, neither of which may be infinite."""
    limits = limits_of(timeout, memory, limit_by, conflicts)
    if not math.isfinite(limits.timeout + (memory or 0)):
        raise InputError("the limits of an experiment must be finite")
    return limits


def seeds_of(seeds: int | str | Iterable[int]) -> list[int]:
    """Return the given seeds without repeats. A number n stands for the seeds 0 to n - 1.

    >>> seeds_of(3), seeds_of("3"), seeds_of("3-3"), seeds_of("10-12,7")
    ([0, 1, 2], [0, 1, 2], [3], [10, 11, 12, 7])
    """
    if isinstance(seeds, str):
        listed = ranges.whole_numbers(seeds, "--seeds")
        seeds = listed[0] if seeds.strip().isdecimal() else listed
    given = seeds if isinstance(seeds, Iterable) else range(seeds)
    first_given = itertools.islice(given, _MOST_SEEDS + 1)  # The iterable may be endless.
    distinct = list(dict.fromkeys(operator.index(seed) for seed in first_given))
    are_in_range = all(0 <= seed <= _LARGEST_SEED for seed in distinct)
    if not (1 <= len(distinct) <= _MOST_SEEDS and are_in_range):
        raise InputError(f"an experiment takes 1 to {_MOST_SEEDS:,} seeds, each from 0 to 2^31 - 1")
    return distinct


def strategies_of(solvers: SolverLike | Iterable[SolverLike]) -> dict[str, Strategy]:
    """Return the strategies in normal form, each by the first label that it was given.

    A string that repeats a strategy is dropped. Two different solver objects with one normal form
    are refused, since the log could not tell their runs apart.
    """
    by_label: dict[str, Strategy] = {}
    by_normal_form: dict[str, Strategy] = {}
    for source in _with_grids_expanded(solvers):
        given = _strategy(source)
        label = source.strip() if isinstance(source, str) else str(given)
        strategy = _normalised(given)
        first = by_normal_form.get(str(strategy))
        if first is None:
            by_normal_form[str(strategy)] = strategy
            by_label[label] = strategy
        elif not isinstance(source, str) and first.solver is not strategy.solver:
            raise InputError(f"two solvers are both {label}: vary their names or settings")
    if not by_label:
        raise InputError("there are no solvers to run")
    return by_label


def one_strategy(solver: SolverLike) -> dict[str, Strategy]:
    """Like `strategies_of`, but refuse a grid of several."""
    strategies = strategies_of(solver)
    if len(strategies) > 1:
        raise InputError(f"name one strategy, not {len(strategies)}")
    return strategies


def _with_grids_expanded(solvers: SolverLike | Iterable[SolverLike]) -> Iterator[SolverLike]:
    if isinstance(solvers, str) or not isinstance(solvers, Iterable):
        solvers = [solvers]
    for source in solvers:
        if isinstance(source, str):
            yield from grid(source)
        else:
            yield source


def _strategy(source: SolverLike) -> Strategy:
    if not isinstance(source, SolverLike):
        raise InputError(f"a solver is a string or an object of a Solver class, not {source!r}")
    strategy = Strategy.of(source)
    if not hasattr(strategy.solver, "name"):
        raise InputError(f"the solver class {type(strategy.solver).__name__} needs a name")
    return strategy


def _normalised(strategy: Strategy) -> Strategy:
    """Return the normal form, which is the same for all spellings of a strategy.

    It always states presolve, and leaves out the defaults of seed 0 and one thread.
    """
    presolve = strategy.presolve
    if presolve is None:
        presolve = strategy.solver.name == "auto"
    seed = strategy.seed or None
    threads = None if strategy.threads == 1 else strategy.threads
    return replace(strategy, presolve=presolve, seed=seed, threads=threads)
