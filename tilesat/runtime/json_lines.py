"""Logs in JSON Lines, which are only ever appended to.

Every entry starts with the same few characters, which cannot occur inside a JSON string. So one
that a crash cut short is known for what it is, even when another log was joined on behind it.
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

T = TypeVar("T")

_START = '{"format":'
_PADDING = " \t\r\x1a\ufeff"
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class Log(Generic[T]):
    """A kind of log. ``checked`` makes an entry of any JSON value, or raises `InputError`."""

    #: What each entry starts with, as it is written.
    opening: str
    checked: Callable[[Any], T]

    def read(self, path: StrPath) -> tuple[list[T], list[int]]:
        """Return the entries, and the numbers of the lines on which one was cut short."""
        return self.parse(read_bytes(path), path)

    def parse(self, data: bytes, path: StrPath) -> tuple[list[T], list[int]]:
        """Like `read`, for some lines that have been read already."""
        entries, torn = [], []
        text = decode(data).replace("\0", "")  # A power cut can leave blocks of zeros.
        for number, line in enumerate(text.split("\n"), 1):
            while line := line.lstrip(_PADDING):
                try:
                    value, end = _decode(line)
                except (ValueError, RecursionError):
                    value, end = None, (line + _START).find(_START, 1)
                    if self.opening.startswith(line[:end].rstrip(_PADDING)[: len(self.opening)]):
                        torn.append(number)
                        line = line[end:]
                        continue
                try:
                    entries.append(self.checked(value))
                except InputError as error:
                    raise InputError(f"{name_of(path)}, line {number}: {error}") from None
                line = line[end:]
        return entries, torn

    @contextlib.contextmanager
    def appending(self, path: StrPath) -> Iterator[Callable[[object], None]]:
        """Yield a function that adds an entry by a single write. Read the log first."""
        target, separators = Path(path), (", ", ": ") if ": " in self.opening else (",", ":")
        if os.fspath(path) == "-" or target.suffix[1:].lower() in COMPRESSIONS:
            raise InputError(f"cannot append to {path}: name a plain file, such as runs.jsonl")
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            stream = target.open("a+b", buffering=0)

        def write(data: bytes) -> None:
            with writing(path):
                while data:
                    data = data[stream.write(data) :]

        with stream:
            if size := os.fstat(stream.fileno()).st_size:
                head = os.pread(stream.fileno(), 1 << 20, 0).strip(b"\0 \t\r\n")
                if b'"format"' not in head and not _START.encode().startswith(head):
                    raise InputError(f"cannot append to {path}: save it as plain UTF-8 first")
                if os.pread(stream.fileno(), 1, size - 1) != b"\n":
                    write(b"\n")
            yield lambda entry: write(json.dumps(entry, separators=separators).encode() + b"\n")
