"""What a report is made from: logs, records or a data frame, and perhaps features."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tilesat.arguments import listed
from tilesat.errors import InputError
from tilesat.experiments.instance_features.rows import FeatureRow, read_rows, rows_in
from tilesat.experiments.running.log import read_runs
from tilesat.experiments.running.records import Record, checked
from tilesat.files import StrPath
from tilesat.formats import schema

#: A log, a pandas ``DataFrame`` of runs, or any mix of logs and records.
RunsLike = StrPath | Iterable[StrPath | Record]
#: The CSV file that `features` writes, a ``DataFrame`` of it, or the rows that it returns.
FeaturesLike = StrPath | Iterable[FeatureRow]

#: The fields that hold a count as a decimal string.
_COUNTS = ("count", "expected_count", "at_least")
#: A float holds every whole number below this.
_EXACT_FLOATS = 2**53


def own_runs(source: RunsLike) -> list[Record]:
    """Return checked records that nobody else holds, and that a report may therefore change."""
    members: Iterable[Any]
    if isinstance(source, str | os.PathLike):
        members = [source]
    elif hasattr(source, "columns"):
        members = _rows_of_frame(source)
    else:
        members = listed(source, "runs")
    runs = []
    for member in members:
        runs += read_runs(member) if isinstance(member, str | os.PathLike) else [checked(member)]
    if not runs:
        raise InputError("there are no runs to report on")
    return runs


def _rows_of_frame(frame: Any) -> Iterator[Mapping[str, Any]]:
    """Yield a frame's rows. pandas has its own marks for None, and reads a count as a number."""
    for row in frame.astype(object).where(frame.notna(), None).to_dict("records"):
        for field in _COUNTS:
            count = row.get(field)
            if isinstance(count, float) and count >= _EXACT_FLOATS:
                raise InputError(
                    f"the frame has lost digits of a {field}: make it by DataFrame(read_runs(...))"
                )
            if isinstance(count, int | float):
                row[field] = str(int(count))
        yield row


def feature_rows(source: FeaturesLike | None) -> list[FeatureRow]:
    """Return the features, which are none if there is no source."""
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        return read_rows(source)
    if hasattr(source, "to_csv"):
        return rows_in(source.to_csv(), "the frame of features")
    return schema.conform(listed(source, "features"), list[FeatureRow], "features")
