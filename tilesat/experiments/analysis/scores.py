"""What a score holds, and what it measures: which cost of a run, up to which limit.

The cost is a time by one of three clocks, or a *metric*: a logged statistic such as the number of
conflicts.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tilesat.arguments import check_fields
from tilesat.errors import InputError
from tilesat.experiments.running.records import Record, is_limited_by_conflicts, number

Clock = Literal["seconds", "elapsed", "cpu_seconds"]

#: What each clock counts, in words.
_UNITS = {"seconds": "seconds", "elapsed": "seconds with start-up", "cpu_seconds": "CPU seconds"}
#: The fields of a record that can be a metric, beside its ``stats``.
_METRIC_FIELDS = ("encode_seconds", "peak_memory", "variables", "clauses")
#: The least difference that matters between costs that are not whole numbers.
_FINEST = 1e-4


@dataclass(frozen=True)
class Score:
    """How one strategy did on a number of ``tasks``.

    ``unique`` counts the tasks that no other strategy solved, and ``fastest`` those that no other
    solved more cheaply. ``unsolved`` counts the unsolved tasks by outcome, with ``missing`` for
    those that were not run. ``par2`` is the mean cost, with twice the limit for an unsolved task,
    and ``interval`` is its 95% interval. The other fields are means of what
    `qualities` defines, and are ``None`` where the question has no such thing.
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
    shortfall: float | None = None
    error: float | None = None
    margin: float | None = None
    proof_steps: float | None = None
    proof_bytes: float | None = None
    check_seconds: float | None = None

    def __post_init__(self) -> None:
        check_fields(self)


class Scale(NamedTuple):
    """How the costs of an experiment are counted."""

    #: What they are counted in, in words.
    unit: str
    #: What a task may cost.
    limit: float
    #: The least difference between costs that matters. Before a logarithm, costs are raised to it.
    resolution: float

    @property
    def is_whole(self) -> bool:
        """Whether costs are whole numbers."""
        return self.resolution == 1


def scale_of(runs: list[Record], timeout: float, clock: Clock, metric: str | None) -> Scale:
    """Return the scale of a metric, or else of a clock.

    A metric is limited by the budget that the runs had, or else by its greatest value.
    """
    if not metric:
        return Scale(_UNITS[clock], limit=timeout, resolution=min(_FINEST, timeout))
    values = [statistic(run, metric) or 0.0 for run in runs]
    limit: float | None = _fair_conflict_limit(runs) if metric == "conflicts" else None
    if not limit:
        limit = max(values) or 1.0
    are_whole = all(value.is_integer() for value in values)
    return Scale(metric, limit, resolution=1.0 if are_whole else min(_FINEST, limit))


def default_clock(runs: list[Record]) -> Clock:
    """Return CPU time if it limited some run and every answer has it; else the wall clock."""
    answers = [run for run in runs if run["outcome"] == "answer"]
    is_limited_by_cpu = any(run["limit_by"] == "cpu" for run in runs)
    is_measured = all(run["cpu_seconds"] is not None for run in answers)
    return "cpu_seconds" if is_limited_by_cpu and is_measured else "seconds"


def default_metric(runs: list[Record]) -> str | None:
    """Return ``conflicts`` if those were the only limit of all runs."""
    are_logged = any(statistic(run, "conflicts") is not None for run in runs)
    are_the_limit = all(is_limited_by_conflicts(run) for run in runs)
    return "conflicts" if are_logged and are_the_limit else None


def fair_timeout(runs: list[Record], wanted: float | None) -> float:
    """Return the time limit to score at: ``wanted``, or else the greatest fair limit.

    A limit is unfair if some run timed out sooner, since that run might have answered in time.
    """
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


def _fair_conflict_limit(runs: list[Record]) -> int | None:
    """Return the conflicts to score at, as `fair_timeout` does the time; None for no limit."""
    cut_at = []
    budgets = []
    for run in runs:
        if budget := run["conflict_limit"]:
            budgets.append(budget)
            if run["outcome"] == "budget":
                cut_at.append(budget)
    if cut_at:
        return min(cut_at)
    all_had_budgets = len(budgets) == len(runs)
    return max(budgets) if all_had_budgets else None


def seconds_of(run: Record, clock: Clock) -> float:
    """Return a run's time by a clock. For a failure that lacks it, the wall clock will do."""
    seconds = run[clock]
    if seconds is not None:
        return seconds
    if run["outcome"] == "answer":
        raise InputError(f"the run of {run['solver']} on {run['instance']} has no {clock}")
    return run["seconds"]


def statistic(run: Record, name: str) -> float | None:
    """Return a number, not below zero, that a run has logged under a name; or else None."""
    logged = run.get(name) if name in _METRIC_FIELDS else run["stats"].get(name)
    is_optimum = run["question"] == "optimize" and run["outcome"] == "answer"
    if name == "seconds_to_best" and logged is None and is_optimum:
        logged = run["seconds"]  # Its first packing was its answer.
    value = number(logged)
    if value is None or value < 0:
        return None
    return value


def with_statistic(runs: list[Record], name: str) -> list[Record]:
    """Return the runs of those strategies that log a statistic."""
    strategies = {run["strategy"] for run in runs if statistic(run, name) is not None}
    if not strategies:
        known = ", ".join(_logged_statistics(runs)) or "no statistics"
        raise InputError(f"no run has logged {name!r}; they have {known}")
    return [run for run in runs if run["strategy"] in strategies]


def _logged_statistics(runs: list[Record]) -> list[str]:
    names = set()
    for run in runs:
        for name in (*_METRIC_FIELDS, *run["stats"]):
            if statistic(run, name) is not None:
                names.add(name)
    return sorted(names)
