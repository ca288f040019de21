"""The run log: one run a line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tilesat.errors import note
from tilesat.experiments.records import FORMAT, Record, checked
from tilesat.files import StrPath, name_of
from tilesat.runtime.json_lines import Log

_LOG = Log(f'{{"format":{FORMAT},"instance":"', checked)


def read_runs(*paths: StrPath) -> list[Record]:
    """Return every run in some logs, in order. Lines that were cut short are left out."""
    runs: list[Record] = []
    for path in paths:
        found, torn = _LOG.read(path)
        runs += found
        if torn:
            more = f" and {len(torn) - 1} more" if len(torn) > 1 else ""
            note(f"{name_of(path)}: left out the unfinished run on line {torn[0]}{more}")
    return runs


@contextmanager
def appending(path: StrPath) -> Iterator[tuple[list[Record], Callable[[Record], None]]]:
    """Yield the runs that a log holds, and a function that adds one."""
    earlier = read_runs(path) if Path(path).is_file() else []
    with _LOG.appending(path) as append:
        yield earlier, append
