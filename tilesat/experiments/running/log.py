"""The run log: one run a line, appended by any number of experiments at once."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tilesat.errors import note
from tilesat.experiments.running.records import FORMAT, Key, Record, checked
from tilesat.files import StrPath, name_of
from tilesat.runtime.json_lines import Log

_LOG = Log(f'{{"format":{FORMAT},"instance":"', checked)
#: Who holds each claim in this process, whose threads the system's locks do not tell apart.
_claims: dict[tuple[int, int], object] = {}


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


@dataclass
class SharedLog:
    """An open log, with the ``earlier`` runs that it held.

    Whoever makes a run first *claims* it, by locking a byte far beyond the end of the file. The
    system drops the locks of a process that dies, so nothing is ever left to clean up.
    """

    path: StrPath
    earlier: list[Record]
    append: Callable[[Record], None]
    _handle: int
    #: The bytes that have been read.
    _seen: int

    def news(self) -> list[Record]:
        """Return the runs that have been added since the last call, by anyone."""
        if (more := os.fstat(self._handle).st_size - self._seen) <= 0:
            return []
        lines = b"".join(os.pread(self._handle, more, self._seen).rpartition(b"\n")[:2])
        self._seen += len(lines)
        return _LOG.parse(lines, self.path)[0] if lines else []

    def claim(self, key: Key) -> bool:
        """Try to become the only one who makes a run."""
        if _claims.setdefault(place := self._place(key), self) is not self:
            return False
        try:
            fcntl.lockf(self._handle, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place[1])
        except (BlockingIOError, PermissionError):
            del _claims[place]
            return False
        except OSError:  # A file system without locks still serves one experiment.
            pass
        return True

    def release(self, key: Key) -> None:
        """Give up a claim."""
        with suppress(OSError):
            fcntl.lockf(self._handle, fcntl.LOCK_UN, 1, self._place(key)[1])
        del _claims[self._place(key)]

    def _place(self, key: Key) -> tuple[int, int]:
        digest = hashlib.sha256(ascii(key).encode()).hexdigest()
        return os.fstat(self._handle).st_ino, 2**61 + int(digest[:15], 16)


@contextmanager
def opened(path: StrPath) -> Iterator[SharedLog]:
    """Yield a log, which is made if it is new. Any other kind of file is left as it is."""
    size = Path(path).stat().st_size if Path(path).is_file() else 0
    earlier = read_runs(path) if size else []
    with _LOG.appending(path) as append, Path(path).open("a+b", buffering=0) as locks:
        log = SharedLog(path, earlier, append, locks.fileno(), size)
        try:
            yield log
        finally:
            for place in [place for place, holder in _claims.copy().items() if holder is log]:
                del _claims[place]
