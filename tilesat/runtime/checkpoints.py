"""The one store of what long counts have done, so that a count that is killed can resume.

The finished parts of a count are JSON Lines, only ever appended to. A part that takes long by
itself may also keep *snapshots*, which are NumPy archives beside that file.
"""

import glob
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesat.errors import InputError
from tilesat.files import replacing
from tilesat.runtime import clock
from tilesat.runtime.json_lines import Log

FORMAT = 1
SNAPSHOT_FORMAT = 1
#: The pause after a snapshot is at least this many times as long as the snapshot took to write.
_PAUSE_FACTOR = 10
#: What reading a damaged archive may raise.
_DAMAGE = (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile)


class PartName(NamedTuple):
    """What identifies one part of a count in a checkpoint."""

    #: A hash of what is counted, and of how it is cut into parts.
    search: str
    #: The number of the part.
    shard: int


def _checked(entry: Any) -> tuple[PartName, int]:
    """Return the part and the count that one line of a checkpoint records."""
    match entry:
        case {"format": 1, "search": str(search), "shard": int(shard), "count": str(count)}:
            if count.isdecimal():
                return PartName(search, shard), int(Decimal(count))  # int() alone limits digits.
    raise InputError(f"not a checkpoint of format {FORMAT}")


_LOG = Log(f'{{"format": {FORMAT}, "search": "', _checked)


@dataclass(frozen=True)
class Checkpoint:
    """A file of finished parts. One file can serve many counts."""

    path: str

    def finished(self) -> dict[PartName, int]:
        """Return the count of each part that has ended."""
        if not Path(self.path).is_file():
            return {}
        entries, _ = _LOG.read(self.path)
        return dict(entries)

    @contextmanager
    def recording(self) -> Iterator[Callable[[PartName, int], None]]:
        """Yield a function that adds a finished part. Call `finished` first, to check the file."""
        with _LOG.appending(self.path) as append:

            def record(name: PartName, count: int) -> None:
                decimal = str(Decimal(count))  # str() alone refuses past 4,300 digits.
                append({"format": FORMAT, **name._asdict(), "count": decimal})

            yield record

    def count_once(self, search: str, interval: float, count: Callable[["Snapshots"], int]) -> int:
        """Return a count that is one long part: as recorded, or else by calling ``count``.

        ``count`` is given `Snapshots` to resume from, and to add to every ``interval`` seconds.
        """
        name = PartName(search, 0)
        snapshots = Snapshots(Path(f"{self.path}.{search}"), search, interval)
        total = self.finished().get(name)
        with self.recording() as record:
            if total is None:
                total = count(snapshots)
                record(name, total)
        snapshots.clear()
        return total


class Snapshots:
    """The latest arrays of each leg of one count, as ``CHECKPOINT.SEARCH.LEG.npz``.

    A *leg* is a named stretch of a sweep that can resume by itself. ``stem`` is the path up to
    ``SEARCH``, and ``interval`` is the least number of seconds between two snapshots.
    """

    def __init__(self, stem: Path, search: str, interval: float) -> None:
        self._stem = stem
        self._search = search
        self._interval = interval
        self._first_due = clock.now() + interval
        self._next_due = self._first_due
        # A kill in the middle of a snapshot leaves the temporary file of `replacing` behind.
        self._remove(".*.part", prefix=f".{stem.name}")

    def load(self, leg: str, names: Sequence[str]) -> tuple[list[NDArray[Any]], int] | None:
        """Return a leg's latest arrays, and the number of steps that led to them."""
        path = self._path(leg)
        if not path.exists():
            return None
        try:
            with np.load(path) as saved:
                if saved["format"] == SNAPSHOT_FORMAT and saved["search"] == self._search:
                    return [saved[name] for name in names], int(saved["step"])
        except _DAMAGE:
            pass
        raise InputError(
            f"{path} is damaged, or is no layer of format {SNAPSHOT_FORMAT}; delete it to go on"
        )

    def offer(self, leg: str, arrays: Mapping[str, Any], step: int, *, is_last: bool) -> None:
        """Save the arrays that a leg has after ``step`` steps, if a snapshot is due.

        Nothing is due in the first interval. After that, a leg's last arrays are always saved.
        """
        began = clock.now()
        due = self._first_due if is_last else self._next_due
        if began < due:
            return
        with replacing(self._path(leg)) as stream:
            np.savez(stream, format=SNAPSHOT_FORMAT, search=self._search, step=step, **arrays)
        if self._interval:
            writing_took = clock.now() - began
            self._next_due = clock.now() + max(self._interval, _PAUSE_FACTOR * writing_took)

    def clear(self) -> None:
        """Delete the snapshots of a count that has ended."""
        self._remove(".*.npz", prefix=self._stem.name)

    def _path(self, leg: str) -> Path:
        return Path(f"{self._stem}.{leg}.npz")

    def _remove(self, pattern: str, prefix: str) -> None:
        """Delete the files whose names are a literal ``prefix`` and then a glob ``pattern``."""
        for path in self._stem.parent.glob(glob.escape(prefix) + pattern):
            path.unlink(missing_ok=True)
