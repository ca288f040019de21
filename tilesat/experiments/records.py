"""One run, as one flat dictionary: a line of the log, and a row of a data frame."""

from __future__ import annotations

import math
from typing import Any, Literal, TypedDict, cast, get_args

from tilesat.errors import InputError

FORMAT = 1

#: How a run ended. Only a report, which sees all runs, can find one ``disputed``.
Outcome = Literal["answer", "timeout", "memout", "declined", "crash", "wrong", "disputed"]

#: The instance's digest, the question and the seed: what every strategy is given in turn.
Task = tuple[str, str, int]


class Record(TypedDict):
    """One run. ``pandas.DataFrame`` takes a list of these as it is.

    ``solver`` is the strategy as it was written, and ``strategy`` its normal form. ``seconds``
    leaves start-up out and ``elapsed`` does not. ``memory`` is in GB, ``peak_memory`` in bytes.
    Counts are decimal strings. What was not measured is ``None``.
    """

    format: int
    instance: str
    digest: str
    family: str
    cells: int
    question: str
    solver: str
    strategy: str
    seed: int
    timeout: float
    memory: float | None
    cold: bool
    outcome: Outcome
    status: str
    count: str | None
    detail: str | None
    expected_status: str | None
    expected_count: str | None
    seconds: float
    elapsed: float
    cpu_seconds: float | None
    encode_seconds: float | None
    peak_memory: int | None
    variables: int | None
    clauses: int | None
    stats: dict[str, Any]
    finished: str
    versions: dict[str, str]
    machine: dict[str, Any]
    expected_by: str | None


_JSON_TYPES = {
    "str": (str,),
    "Outcome": (str,),
    "int": (int,),
    "float": (int, float),
    "bool": (bool,),
    "dict": (dict,),
    "None": (type(None),),
}
_TYPES = {
    field: frozenset(
        kind
        for word in hint.__forward_arg__.partition("[")[0].split(" | ")
        for kind in _JSON_TYPES[word]
    )
    for field, hint in Record.__annotations__.items()
}
_CHOICES = {
    "outcome": get_args(Outcome),
    "question": ("solve", "count"),
    "status": ("tileable", "untileable", "counted", "unknown"),
    "expected_status": (None, "tileable", "untileable"),
}


def checked(line: object) -> Record:
    """Return parsed JSON as a record, or say why it is none. Fields of the user's own are kept."""
    if not isinstance(line, dict) or "format" not in line:
        raise InputError("this is not a run: a log has one JSON object a line, as bench writes it")
    if line["format"] != FORMAT:
        raise InputError(f"this run is in format {line['format']!r:.20}; tilesat reads {FORMAT}")
    for field, kinds in _TYPES.items():
        if type(line.setdefault(field, None)) not in kinds:
            line[field] = _unfloated(line[field])
            if type(line[field]) not in kinds:
                raise _bad(line, field)
    for field, choices in _CHOICES.items():
        if line[field] not in choices:
            raise _bad(line, field)
    for field in ("seconds", "elapsed", "timeout", "cells"):
        if not 0 <= line[field] < 1e100:
            raise _bad(line, field)
    if not line["timeout"]:
        raise _bad(line, "timeout")
    if (line["status"] == "counted") == (line["count"] is None):
        raise _bad(line, "count")
    if line["status"] == "unknown" and line["outcome"] == "answer":
        raise _bad(line, "status")
    return cast(Record, line)


def _unfloated(value: object) -> object:
    """Undo what pandas does to a column with gaps: NaN for ``None``, and 24.0 for 24."""
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else int(value) if value.is_integer() else value


def _bad(line: dict[str, Any], field: str) -> InputError:
    if line[field] is None:
        return InputError(f"this is not a run: it has no {field!r}")
    return InputError(f"a run's {field!r} cannot be {line[field]!r:.40}")


def task_of(run: Record) -> Task:
    """Return what a run was asked."""
    return run["digest"], run["question"], run["seed"]


def standing(runs: list[Record], cold: bool) -> dict[tuple[Task, str], Record]:
    """Return the one run that counts for each task and strategy, whatever the order of the lines.

    A fault is never hidden by a repeat. Otherwise a run that is as ``cold`` as wanted comes first;
    then an answer beats a failure, a longer limit a shorter one, and a later run an earlier one.
    Speed plays no part, so repeating a sweep does not improve a score.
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
