"""Logs in JSON Lines, which are only ever appended to.

Every entry starts with the same few characters, which cannot occur inside a JSON string. So a
*torn* entry, which a crash cut short, can be recognised and skipped, even when another log has
been appended on the same line.
"""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from tilesat.errors import InputError
from tilesat.files import COMPRESSIONS, StrPath, decode, name_of, read_bytes, writing
from tilesat.runtime.garbage import uncollected

T = TypeVar("T")

#: What every entry of every kind of log starts with.
_START = '{"format":'
#: What may stand between entries: blanks, the end-of-file mark of DOS, and a byte-order mark.
_PADDING = " \t\r\x1a\ufeff"
#: So many bytes at the start of a log are read to tell its encoding.
_HEAD_BYTES = 1 << 20
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class Log(Generic[T]):
    """A kind of log. ``checked`` makes an entry of any JSON value, or raises `InputError`."""

    #: What each entry of this kind starts with. Its spacing also sets that of new entries.
    opening: str
    checked: Callable[[Any], T]

    def read(self, path: StrPath) -> tuple[list[T], list[int]]:
        """Return the entries, and the numbers of the lines that hold a torn entry."""
        return self.parse(read_bytes(path), path)

    @uncollected()
    def parse(self, data: bytes, path: StrPath) -> tuple[list[T], list[int]]:
        """Like `read`, for some lines that have been read already."""
        entries = []
        torn = []
        text = decode(data).replace("\0", "")  # A power cut can leave blocks of zeros.
        for number, line in enumerate(text.split("\n"), 1):
            rest = line.lstrip(_PADDING)
            while rest:
                value, length = _first_value(rest)
                if value is None and self._could_begin_an_entry(rest[:length]):
                    torn.append(number)
                else:
                    entries.append(self._entry(value, f"{name_of(path)}, line {number}"))
                rest = rest[length:].lstrip(_PADDING)
        return entries, torn

    def _could_begin_an_entry(self, text: str) -> bool:
        """Say whether a text agrees with ``opening``, as far as the shorter of the two goes."""
        return self.opening.startswith(text.rstrip(_PADDING)[: len(self.opening)])

    def _entry(self, value: Any, place: str) -> T:
        try:
            return self.checked(value)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    @contextlib.contextmanager
    def appending(self, path: StrPath) -> Iterator[Callable[[object], None]]:
        """Yield a function that adds an entry in one write. Check the log by `read` first."""
        target = Path(path)
        separators = (", ", ": ") if ": " in self.opening else (",", ":")
        if os.fspath(path) == "-" or target.suffix[1:].lower() in COMPRESSIONS:
            raise InputError(f"cannot append to {path}: name a plain file, such as runs.jsonl")
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            stream = target.open("a+b", buffering=0)

        def write(data: bytes) -> None:
            with writing(path):
                while data:  # An unbuffered write may take only some of the bytes.
                    data = data[stream.write(data) :]

        def append(entry: object) -> None:
            write(json.dumps(entry, separators=separators).encode() + b"\n")

        with stream:
            handle = stream.fileno()
            size = os.fstat(handle).st_size
            head = os.pread(handle, _HEAD_BYTES, 0).strip(b"\0 \t\r\n")
            # In UTF-16 or a compressed file the key would not appear as these bytes. The second
            # test passes a file that is empty, or whose only entry was torn before the key's end.
            is_utf_8 = b'"format"' in head or _START.encode().startswith(head)
            if not is_utf_8:
                raise InputError(f"cannot append to {path}: save it as plain UTF-8 first")
            if size and os.pread(handle, 1, size - 1) != b"\n":  # The last entry may be torn.
                write(b"\n")
            yield append


def _first_value(text: str) -> tuple[Any, int]:
    """Return the JSON value that a text starts with, and its length.

    If the text does not start with JSON, the value is ``None``, and the length reaches to the start
    of the next entry, or else to the end of the text.
    """
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return None, (text + _START).find(_START, 1)
