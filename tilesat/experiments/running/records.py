"""One run, as one flat dictionary: a line of the log, and a row of a data frame."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict, cast, get_args, get_type_hints

from msgspec import Meta

from tilesat.errors import InputError
from tilesat.formats import schema
from tilesat.model import Estimated, Goal

#: The version of the log's format, with which each line starts.
FORMAT = 1
#: The time limit of a run whose experiment has only a budget of conflicts.
BACKSTOP_SECONDS = 3600.0

#: How a run ended. ``budget`` is a limit other than time or memory, such as that on conflicts.
#: ``disputed`` is never logged: it arises when `judged` compares several runs.
Outcome = Literal["answer", "timeout", "budget", "memout", "declined", "crash", "wrong", "disputed"]
QuestionName = Literal["solve", "count", "estimate", "prove", "optimize"]
#: The outcomes of a run that a limit ended, and that would have gone on.
CUT_OFF = ("timeout", "budget", "memout")

#: The largest size or budget that a record holds: what fits a data frame's column of integers.
LARGEST_AMOUNT = 2**63 - 1
#: An experiment has at most so many runs.
MOST_RUNS = 10_000_000
#: No measurement is as large as this, so sums and products of them stay finite.
_TOO_LARGE = 1e100

#: A run is *starved* of CPU if it had less than this share of a core...
_FAIR_SHARE = 0.8
#: ...and its wall time exceeds its CPU time by more than this.
_LOST_SECONDS = 0.1

#: The instance's digest, the question with its goal, and the seed: what every strategy is given.
Task = tuple[str, str, int]
#: A task and a strategy, which identify a run.
Key = tuple[Task, str]
Seconds = Annotated[float, Meta(ge=0, lt=_TOO_LARGE)]
_Logarithm = Annotated[float, Meta(gt=-_TOO_LARGE, lt=_TOO_LARGE)]
_Amount = Annotated[int, Meta(ge=0, le=LARGEST_AMOUNT)]
_Decimal = Annotated[str, Meta(pattern="^[0-9]+$")]


class Plan(TypedDict):
    """The runs that an experiment calls for: each instance, with each seed and each strategy."""

    #: The question, or the goal of an optimisation.
    question: str
    #: The digests of the instances, by family.
    instances: dict[str, list[str]]
    seeds: list[int]
    #: In normal form.
    strategies: list[str]


class Record(TypedDict):
    """One run. ``pandas.DataFrame`` takes a list of these as it is.

    ``status`` is what the solver found, and ``outcome`` is how the run ended and is scored. A run
    that was cut off or failed has the status ``unknown``. The ``expected_`` fields hold the answer
    that was known beforehand. A ``cold`` run started a new interpreter.

    ``solver`` is the strategy as it was written, and ``strategy`` its normal form. ``seconds``
    leaves start-up out and ``elapsed`` does not. ``memory`` is in GB, ``peak_memory`` in bytes.
    ``code`` is a hash of any plug-in or outside program. Counts are decimal strings, and one that
    was cut off is ``at_least`` so much. An optimisation ends with its ``value``, or with a
    ``lower`` and an ``upper`` bound on that. An estimate is a ``log10``, with the ends of its 95%
    interval. ``size``, ``instance_seed`` and ``parameters`` are those of a generated instance, and
    ``features`` are the other numbers in its ``meta``. What was not measured is ``None``.

    Only the first run that an experiment logs has its ``plan``, so that every line is a run.
    """

    format: int
    instance: str
    digest: str
    family: str
    cells: int
    question: QuestionName
    solver: str
    strategy: str
    seed: int
    timeout: Annotated[float, Meta(gt=0, lt=_TOO_LARGE)]
    memory: float | None
    cold: bool
    outcome: Outcome
    status: Literal["tileable", "untileable", "counted", "estimated", "optimal", "unknown"]
    count: str | None
    detail: str | None
    expected_status: Literal["tileable", "untileable"] | None
    expected_count: str | None
    seconds: Seconds
    elapsed: Seconds
    cpu_seconds: Seconds | None
    encode_seconds: float | None
    peak_memory: int | None
    variables: int | None
    clauses: int | None
    stats: dict[str, Any]
    finished: str
    versions: dict[str, Any]
    machine: dict[str, Any]
    expected_by: str | None
    code: str | None
    limit_by: Literal["wall", "cpu"] | None
    conflict_limit: _Amount | None
    conflicts_only: bool | None
    goal: Goal | None
    value: int | None
    lower: int | None
    upper: int | None
    size: _Amount | None
    parameters: dict[str, Any] | None
    log10: _Logarithm | None
    log10_low: _Logarithm | None
    log10_high: _Logarithm | None
    at_least: _Decimal | None
    instance_seed: int | None
    features: dict[str, Any] | None
    progress: dict[str, list[list[float]]] | None
    plan: Plan | None


#: Every field of a record set to ``None``. Merging into this puts fields in the log's order.
BLANK: dict[str, Any] = dict.fromkeys(Record.__annotations__)
#: The fields whose type allows ``None``, each set to it. A line may leave these out.
_OPTIONAL_FIELDS = {
    key: None for key, hint in get_type_hints(Record).items() if type(None) in get_args(hint)
}


def checked(line: object) -> Record:
    """Return parsed JSON as a record, or raise `InputError`. A user's extra fields are kept."""
    if not isinstance(line, dict) or "format" not in line:
        raise InputError("this is not a run: a log has one JSON object a line, as bench writes it")
    if line["format"] != FORMAT:
        raise InputError(f"this run is in format {line['format']!r:.20}; tilesat reads {FORMAT}")
    # The run may have been through pandas, which in a column with gaps has NaN for None and 24.0
    # for 24. `value != value` finds the NaNs, and `strict=False` accepts the floats.
    without_nan = {key: None if value != value else value for key, value in line.items()}
    conformed = schema.conform(_OPTIONAL_FIELDS | without_nan, Record, "a run", strict=False)
    run = cast(Record, BLANK | line | conformed)
    _check_consistency(run)
    return run


def _check_consistency(run: Record) -> None:
    """Refuse a run whose fields contradict one another."""
    status = run["status"]
    has_count = run["count"] is not None
    has_value = run["value"] is not None
    has_goal = run["goal"] is not None
    is_empty_answer = run["outcome"] == "answer" and status == "unknown"
    if has_count != (status == "counted") or is_empty_answer:
        raise InputError(f"a run's status {status} does not fit its count or its outcome")
    if has_value != (status == "optimal"):
        raise InputError(f"a run's status {status} does not fit its value")
    logarithms = [run["log10_low"], run["log10"], run["log10_high"]]
    given = [each for each in logarithms if each is not None]
    if len(given) != (3 if status == "estimated" else 0) or given != sorted(given):
        raise InputError(f"a run's status {status} does not fit its log10 and its interval")
    if has_goal != (run["question"] == "optimize"):
        raise InputError("a run has a goal exactly if its question is optimize")
    if not 0 <= run["cells"] < _TOO_LARGE:
        raise InputError(f"a run cannot have {run['cells']!r:.40} cells")
    for points in (run["progress"] or {}).values():
        if not all(len(point) == 2 for point in points):
            raise InputError("each point of a run's progress is a time and a value")
    if run["plan"]:
        check_size(run["plan"])


def check_size(plan: Plan) -> None:
    """Refuse a plan of more than `MOST_RUNS`."""
    n_instances = sum(map(len, plan["instances"].values()))
    n_runs = n_instances * len(plan["seeds"]) * len(plan["strategies"])
    if n_runs > MOST_RUNS:
        raise InputError(f"an experiment takes at most {MOST_RUNS:,} runs, not {n_runs:,}")


def estimate_of(run: Record) -> Estimated | None:
    """Return a run's estimate, if it has one."""
    log10, low, high = run["log10"], run["log10_low"], run["log10_high"]
    if log10 is None or low is None or high is None:
        return None
    return Estimated(log10, (low, high))


def task_of(run: Record) -> Task:
    """Return what a run was asked."""
    return run["digest"], run["goal"] or run["question"], run["seed"]


def key_of(run: Record) -> Key:
    """Return what identifies a run in a log. Renaming an instance does not change it."""
    return task_of(run), run["strategy"]


def is_starved(run: Record) -> bool:
    """Say whether a run spent much of its wall time waiting, as for a core on a busy machine."""
    cpu = run["cpu_seconds"]
    if cpu is None or run["outcome"] not in ("answer", *CUT_OFF):
        return False
    wall = run["seconds"]
    return cpu < _FAIR_SHARE * wall and cpu < wall - _LOST_SECONDS


def is_limited_by_conflicts(run: Record) -> bool:
    """Say whether a budget of conflicts was the only limit that a run was given."""
    if run["conflicts_only"] is not None:
        return run["conflicts_only"]
    # In a log without that field, the sign is a budget together with the backstop time limit.
    return run["conflict_limit"] is not None and run["timeout"] == BACKSTOP_SECONDS


def number(value: object) -> float | None:
    """Return a logged statistic or parameter as a float, or None if it is no usable number."""
    if type(value) not in (int, float):  # Unlike isinstance, this refuses a bool.
        return None
    amount = cast(float, value)
    return float(amount) if abs(amount) < _TOO_LARGE else None


def logged_features(run: Mapping[str, Any]) -> dict[str, float]:
    """Return the numbers that a run holds about its instance."""
    found = {"size": run["size"], "cells": run["cells"]}
    found = (run["features"] or {}) | found | (run["parameters"] or {})
    return {name: value for name, value in found.items() if number(value) is not None}


def is_outdated(run: Record, codes: Mapping[str, str | None]) -> bool:
    """Say whether a plug-in or an outside program has changed since a run was made.

    ``codes`` has the present hash of each strategy's code, or ``None`` if all of it is tilesat's.
    """
    current = codes.get(run["strategy"])
    if current is None or run["code"] is None:
        return False
    return run["code"] != current


def runs_that_count(runs: list[Record], *, cold: bool) -> dict[Key, Record]:
    """Return the one run that counts for each task and strategy, whatever the order of the lines.

    Among repeats, a wrong or disputed run comes first, so that no repeat hides a fault. Next comes
    a run whose ``cold`` field equals the argument. Then an answer beats a failure, a higher limit
    beats a lower limit, and a later run beats an earlier run.
    Speed plays no part, so repeating an experiment does not improve a score.
    """
    chosen: dict[Key, Record] = {}
    for run in runs:
        key = key_of(run)
        if key not in chosen or _rank(run, cold=cold) > _rank(chosen[key], cold=cold):
            chosen[key] = run
    return chosen


def _rank(run: Record, *, cold: bool) -> tuple[Any, ...]:
    """Return the sort key of `runs_that_count`: the repeat with the greatest key counts."""
    return (
        run["outcome"] == "wrong",
        run["outcome"] == "disputed",
        run["cold"] == cold,
        run["outcome"] == "answer",
        run["conflict_limit"] or math.inf,
        run["timeout"],
        run["finished"],
    )
