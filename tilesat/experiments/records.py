"""One run, as one flat dictionary: a line of the log, and a row of a data frame."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict, cast, get_args, get_type_hints

from msgspec import Meta

from tilesat.errors import InputError
from tilesat.formats import schema

FORMAT = 1

#: How a run ended. Only a report, which sees all runs, can find one ``disputed``.
Outcome = Literal["answer", "timeout", "memout", "declined", "crash", "wrong", "disputed"]

#: The instance's digest, the question and the seed: what every strategy is given in turn.
Task = tuple[str, str, int]
Seconds = Annotated[float, Meta(ge=0, lt=1e100)]


class Record(TypedDict):
    """One run. ``pandas.DataFrame`` takes a list of these as it is.

    ``solver`` is the strategy as it was written, and ``strategy`` its normal form. ``seconds``
    leaves start-up out and ``elapsed`` does not. ``memory`` is in GB, ``peak_memory`` in bytes.
    ``code`` is a hash of any plug-in's code. Counts are decimal strings. What was not measured is
    ``None``.
    """

    format: int
    instance: str
    digest: str
    family: str
    cells: int
    question: Literal["solve", "count"]
    solver: str
    strategy: str
    seed: int
    timeout: Annotated[float, Meta(gt=0, lt=1e100)]
    memory: float | None
    cold: bool
    outcome: Outcome
    status: Literal["tileable", "untileable", "counted", "unknown"]
    count: str | None
    detail: str | None
    expected_status: Literal["tileable", "untileable"] | None
    expected_count: str | None
    seconds: Seconds
    elapsed: Seconds
    cpu_seconds: float | None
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


_FIELDS = dict.fromkeys(Record.__annotations__)
_UNMEASURED = {
    key: None for key, hint in get_type_hints(Record).items() if type(None) in get_args(hint)
}


def checked(line: object) -> Record:
    """Return parsed JSON as a record, or say why it is none. Fields of the user's own are kept."""
    if not isinstance(line, dict) or "format" not in line:
        raise InputError("this is not a run: a log has one JSON object a line, as bench writes it")
    if line["format"] != FORMAT:
        raise InputError(f"this run is in format {line['format']!r:.20}; tilesat reads {FORMAT}")
    # In a column with gaps, pandas has NaN for None, and 24.0 for 24.
    given = _UNMEASURED | {key: None if value != value else value for key, value in line.items()}
    run = cast(Record, _FIELDS | line | schema.conform(given, Record, "a run", strict=False))
    answered = run["status"] != "unknown" or run["outcome"] != "answer"
    if (run["status"] == "counted") == (run["count"] is None) or not answered:
        raise InputError(f"a run's status {run['status']} does not fit its count or its outcome")
    if not 0 <= run["cells"] < 1e100:
        raise InputError(f"a run cannot have {run['cells']!r:.40} cells")
    return run


def task_of(run: Record) -> Task:
    """Return what a run was asked."""
    return run["digest"], run["question"], run["seed"]


def outdated(run: Record, codes: Mapping[str, str | None]) -> bool:
    """Say whether a run was made by other code than its strategy has now."""
    now = codes.get(run["strategy"])
    return None not in (now, run["code"]) and now != run["code"]


def standing(runs: list[Record], cold: bool) -> dict[tuple[Task, str], Record]:
    """Return the one run that counts for each task and strategy, whatever the order of the lines.

    A fault is never hidden by a repeat. Otherwise a run that is as ``cold`` as wanted comes first;
    then an answer beats a failure, a longer limit a shorter one, and a later run an earlier one.
    Speed plays no part, so repeating an experiment does not improve a score.
    """
    chosen: dict[tuple[Task, str], Record] = {}
    for run in runs:
        key = task_of(run), run["strategy"]
        if key not in chosen or _precedence(run, cold) > _precedence(chosen[key], cold):
            chosen[key] = run
    return chosen


def _precedence(run: Record, cold: bool) -> tuple[Any, ...]:
    outcome = run["outcome"]
    faults = outcome == "wrong", outcome == "disputed"
    return *faults, run["cold"] == cold, outcome == "answer", run["timeout"], run["finished"]
