"""The run log: one run a line, appended by any number of experiments at once."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tilesat.errors import note
from tilesat.experiments.running.records import FORMAT, Key, Record, checked
from tilesat.files import StrPath, name_of
from tilesat.runtime.json_lines import Log

#: Reads and writes the lines. By the opening that all lines share, it knows one that was cut short.
_LOG = Log(f'{{"format":{FORMAT},"instance":"', checked)
#: The bytes that are locked for claims start here, far beyond the end of any log.
_FIRST_CLAIM_OFFSET = 2**61


class _ClaimByte(NamedTuple):
    """The byte of a log whose lock stands for the claim to some run."""

    inode: int
    offset: int


#: The open log that holds each claim in this process. POSIX locks belong to a whole process, so
#: they alone would not keep two threads from claiming the same run.
_holders: dict[_ClaimByte, "SharedLog"] = {}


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
    _bytes_read: int

    def new_runs(self) -> list[Record]:
        """Return the runs that have been added since the last call, by anyone."""
        n_unread = os.fstat(self._handle).st_size - self._bytes_read
        if n_unread <= 0:
            return []
        unread = os.pread(self._handle, n_unread, self._bytes_read)
        whole_lines = unread[: unread.rfind(b"\n") + 1]  # The rest is still being written.
        if not whole_lines:
            return []
        self._bytes_read += len(whole_lines)
        runs, _ = _LOG.parse(whole_lines, self.path)
        return runs

    def claim(self, key: Key) -> bool:
        """Try to become the only one who makes a run. Claiming it again does no harm."""
        byte = self._claim_byte(key)
        holder = _holders.setdefault(byte, self)
        if holder is not self:
            return False
        try:
            fcntl.lockf(self._handle, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte.offset)
        except (BlockingIOError, PermissionError):  # Another process has it.
            del _holders[byte]
            return False
        except OSError:  # A file system without locks still serves one experiment.
            pass
        return True

    def release(self, key: Key) -> None:
        """Give up a claim."""
        byte = self._claim_byte(key)
        with suppress(OSError):
            fcntl.lockf(self._handle, fcntl.LOCK_UN, 1, byte.offset)
        del _holders[byte]

    def _claim_byte(self, key: Key) -> _ClaimByte:
        digest = hashlib.sha256(ascii(key).encode()).hexdigest()
        # 15 hex digits are 60 bits, so the sum still fits a signed file offset of 64 bits.
        offset = _FIRST_CLAIM_OFFSET + int(digest[:15], 16)
        return _ClaimByte(os.fstat(self._handle).st_ino, offset)


@contextmanager
def open_log(path: StrPath) -> Iterator[SharedLog]:
    """Open a log, or create it. A file that is not a run log is refused, and left unchanged."""
    file = Path(path)
    size = file.stat().st_size if file.is_file() else 0
    earlier = read_runs(path) if size else []
    with _LOG.appending(path) as append, file.open("a+b", buffering=0) as stream:
        log = SharedLog(path, earlier, append, _handle=stream.fileno(), _bytes_read=size)
        try:
            yield log
        finally:
            # Closing the file drops the system's locks, but not our entries in `_holders`. The loop
            # is over a copy, since other threads may be changing that dictionary.
            for byte, holder in _holders.copy().items():
                if holder is log:
                    del _holders[byte]
