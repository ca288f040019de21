"""One run, as one flat dictionary: a line of the log, and a row of a data frame."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict, cast, get_args, get_type_hints

from msgspec import Meta

from tilesat.errors import InputError
from tilesat.formats import schema
from tilesat.model import Goal

#: The version of the log's format, with which each line starts.
FORMAT = 1
#: The time limit of a run whose experiment has only a budget of conflicts.
BACKSTOP_SECONDS = 3600.0

#: How a run ended. Only a report, which sees all runs, can find one ``disputed``.
Outcome = Literal["answer", "timeout", "budget", "memout", "declined", "crash", "wrong", "disputed"]
#: The outcomes of a run that a limit ended, and that would have gone on.
CUT_OFF = ("timeout", "budget", "memout")

#: The largest size or budget that a record holds: what fits a data frame's column of integers.
LARGEST_AMOUNT = 2**63 - 1
#: No measurement is as large as this, so sums and products of them stay finite.
_TOO_LARGE = 1e100

#: A run is starved if it had less than this share of a core...
_FAIR_SHARE = 0.8
#: ...and lost more than so many seconds by that.
_LOST_SECONDS = 0.1

#: The instance's digest, the question with its goal, and the seed: what every strategy is given.
Task = tuple[str, str, int]
#: A task and a strategy, which identify a run.
Key = tuple[Task, str]
Seconds = Annotated[float, Meta(ge=0, lt=_TOO_LARGE)]
_Amount = Annotated[int, Meta(ge=0, le=LARGEST_AMOUNT)]


class Record(TypedDict):
    """One run. ``pandas.DataFrame`` takes a list of these as it is.

    ``solver`` is the strategy as it was written, and ``strategy`` its normal form. ``seconds``
    leaves start-up out and ``elapsed`` does not. ``memory`` is in GB, ``peak_memory`` in bytes.
    ``code`` is a hash of any plug-in's code. Counts are decimal strings. An optimisation ends
    with its ``value``, or with a ``lower`` and an ``upper`` bound on that. ``size`` and
    ``parameters`` are those of a generated instance. What was not measured is ``None``.
    """

    format: int
    instance: str
    digest: str
    family: str
    cells: int
    question: Literal["solve", "count", "optimize"]
    solver: str
    strategy: str
    seed: int
    timeout: Annotated[float, Meta(gt=0, lt=_TOO_LARGE)]
    memory: float | None
    cold: bool
    outcome: Outcome
    status: Literal["tileable", "untileable", "counted", "optimal", "unknown"]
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


#: Every field of a record, in the log's order.
BLANK: dict[str, Any] = dict.fromkeys(Record.__annotations__)
#: The fields that a line may leave out.
_UNMEASURED = {
    key: None for key, hint in get_type_hints(Record).items() if type(None) in get_args(hint)
}


def checked(line: object) -> Record:
    """Return parsed JSON as a record, or say why it is none. Fields of the user's own are kept."""
    if not isinstance(line, dict) or "format" not in line:
        raise InputError("this is not a run: a log has one JSON object a line, as bench writes it")
    if line["format"] != FORMAT:
        raise InputError(f"this run is in format {line['format']!r:.20}; tilesat reads {FORMAT}")
    # In a column with gaps, pandas has NaN for None, and 24.0 for 24. Only NaN differs from itself.
    without_nan = {key: None if value != value else value for key, value in line.items()}
    conformed = schema.conform(_UNMEASURED | without_nan, Record, "a run", strict=False)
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
    if has_goal != (run["question"] == "optimize"):
        raise InputError("a run has a goal exactly if its question is optimize")
    if not 0 <= run["cells"] < _TOO_LARGE:
        raise InputError(f"a run cannot have {run['cells']!r:.40} cells")


def task_of(run: Record) -> Task:
    """Return what a run was asked."""
    return run["digest"], run["goal"] or run["question"], run["seed"]


def key_of(run: Record) -> Key:
    """Return what identifies a run in a log: content, and no names."""
    return task_of(run), run["strategy"]


def is_starved(run: Record) -> bool:
    """Say whether a run spent much of its time waiting."""
    cpu = run["cpu_seconds"]
    if cpu is None or run["outcome"] not in ("answer", *CUT_OFF):
        return False
    wall = run["seconds"]
    return cpu < _FAIR_SHARE * wall and cpu < wall - _LOST_SECONDS


def is_limited_by_conflicts(run: Record) -> bool:
    """Say whether a budget of conflicts was the only limit that a run was given."""
    if run["conflicts_only"] is not None:
        return run["conflicts_only"]
    # A log without that field shows it by its time limit.
    return run["conflict_limit"] is not None and run["timeout"] == BACKSTOP_SECONDS


def number(value: object) -> float | None:
    """Return a statistic or a parameter, which a log may hold in any form, if it is a number."""
    if type(value) not in (int, float):  # A bool is none.
        return None
    amount = cast(float, value)
    return float(amount) if abs(amount) < _TOO_LARGE else None


def is_outdated(run: Record, codes: Mapping[str, str | None]) -> bool:
    """Say whether a run was made by other code than ``codes`` gives for its strategy."""
    current = codes.get(run["strategy"])
    if current is None or run["code"] is None:
        return False
    return run["code"] != current


def runs_that_count(runs: list[Record], *, cold: bool) -> dict[Key, Record]:
    """Return the one run that counts for each task and strategy, whatever the order of the lines.

    A fault is never hidden by a repeat. Otherwise a run that is as ``cold`` as wanted comes first;
    then an answer beats a failure, a higher limit a lower one, and a later run an earlier one.
    Speed plays no part, so repeating an experiment does not improve a score.
    """
    chosen: dict[Key, Record] = {}
    for run in runs:
        key = key_of(run)
        if key not in chosen or _rank(run, cold=cold) > _rank(chosen[key], cold=cold):
            chosen[key] = run
    return chosen


def _rank(run: Record, *, cold: bool) -> tuple[Any, ...]:
    """Return what repeats of a run are compared by, the weightiest first."""
    return (
        run["outcome"] == "wrong",
        run["outcome"] == "disputed",
        run["cold"] == cold,
        run["outcome"] == "answer",
        run["conflict_limit"] or math.inf,
        run["timeout"],
        run["finished"],
    )
