"""The features of an instance as one row, and such rows as CSV.

In CSV, the features of each group are followed by the column ``seconds.GROUP``, which is their
cost. Any columns after the last of those cost nothing, so users can add their own at the end.
"""

import csv
import io
from typing import TypedDict

from tilesat.errors import InputError
from tilesat.experiments.running.records import number
from tilesat.files import StrPath, name_of, read_text
from tilesat.settings import parsed
from tilesat.tables import Table, Value

#: The columns that say which instance a row is about.
_NAMING = ("instance", "digest", "family")
_COST = "seconds."
#: A terminal shows so many instances side by side.
_SIDE_BY_SIDE = 4


class FeatureRow(TypedDict):
    """An instance's ``features`` by name. What does not apply, or was cut off, is left out."""

    instance: str
    digest: str
    family: str
    features: dict[str, float]
    #: The names of the features in each group. Those from the instance's ``meta`` are in none.
    groups: dict[str, list[str]]
    #: What each group cost.
    seconds: dict[str, float]


def is_reserved(name: str) -> bool:
    """Say whether a name has a meaning of its own in CSV, so that no feature can have it."""
    return name.lower() in _NAMING or name.startswith(_COST) or not name.strip()


def members_of_groups(rows: list[FeatureRow]) -> dict[str, list[str]]:
    """Return the features that each group has in any of some rows."""
    members: dict[str, dict[str, None]] = {}
    for row in rows:
        for group in row["seconds"]:
            members.setdefault(group, {}).update(dict.fromkeys(row["groups"].get(group, ())))
    return {group: list(names) for group, names in members.items()}


def _columns(rows: list[FeatureRow]) -> list[str]:
    columns = []
    for group, names in members_of_groups(rows).items():
        columns += [*names, _COST + group]
    every_name = (name for row in rows for name in row["features"])
    return list(dict.fromkeys([*columns, *every_name]))


def _numbers(row: FeatureRow) -> dict[str, float]:
    return row["features"] | {_COST + group: each for group, each in row["seconds"].items()}


def as_table(rows: list[FeatureRow]) -> Table:
    """Return the rows for a terminal, with the instances side by side, a few at a time."""
    lines: list[list[Value]] = []
    for first in range(0, len(rows), _SIDE_BY_SIDE):
        some = rows[first : first + _SIDE_BY_SIDE]
        blanks = [None] * (min(len(rows), _SIDE_BY_SIDE) - len(some))
        lines.append(["instance", *(row["instance"] for row in some), *blanks])
        for name in _columns(some):
            lines.append([name, *(_numbers(row).get(name) for row in some), *blanks])
        lines.append([None] * len(lines[0]))
    return Table([], lines)


def as_csv(rows: list[FeatureRow]) -> str:
    """Return the rows as CSV."""
    columns = _columns(rows)
    cells: list[list[Value]] = []
    for row in rows:
        numbers = _numbers(row)
        cells.append([row["instance"], row["digest"], row["family"], *map(numbers.get, columns)])
    return Table([*_NAMING, *columns], cells).csv()


def read_rows(path: StrPath) -> list[FeatureRow]:
    """Return the rows of a CSV file."""
    return rows_in(read_text(path), name_of(path))


def rows_in(text: str, source: str) -> list[FeatureRow]:
    """Return the rows of CSV text. A row names its instance by ``digest``, or by ``instance``."""
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)  # As spreadsheets save it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        lines = (line for line in reader if any(cell.strip() for cell in line))
        titles = [cell.strip() for cell in next(lines, [])]
        header = [title.lower() if title.lower() in _NAMING else title for title in titles]
        _check_header(header)
        for line in lines:
            if len(line) != len(header):
                raise InputError(f"it has {len(line)} fields, and the header has {len(header)}")
            rows.append(_row(dict(zip(header, map(str.strip, line), strict=True))))
    except (InputError, csv.Error) as error:
        raise InputError(f"{source}, line {reader.line_num or 1}: {error}") from None
    features_of: dict[str, dict[str, float]] = {}
    for row in rows:
        name = row["digest"] or row["instance"]
        if features_of.setdefault(name, row["features"]) != row["features"]:
            raise InputError(f"{source}: two rows give other features for {name!r:.60}")
    return rows


def _check_header(header: list[str]) -> None:
    if "digest" not in header and "instance" not in header:
        raise InputError("features need a header with the column digest or instance")
    if len(set(header)) < len(header):
        raise InputError("two columns have the same name")


def _row(cells: dict[str, str]) -> FeatureRow:
    instance, digest, family = (cells.pop(column, "") for column in _NAMING)
    row = FeatureRow(
        instance=instance, digest=digest, family=family, features={}, groups={}, seconds={}
    )
    since_last_cost: list[str] = []
    for column, text in cells.items():
        value = _number_in(text, column)
        if column.startswith(_COST):
            if value is not None:
                row["seconds"][column.removeprefix(_COST)] = value
                row["groups"][column.removeprefix(_COST)] = since_last_cost
            since_last_cost = []
        elif value is not None and column:  # pandas writes its index in a column without a name.
            row["features"][column] = value
            since_last_cost.append(column)
    return row


def _number_in(text: str, column: str) -> float | None:
    if text.lower() in ("", "na", "n/a", "nan"):
        return None
    value = number(parsed(text, float))
    if value is None:
        raise InputError(f"{column} must be a number, not {text!r:.40}")
    return value
