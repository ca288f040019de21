"""The run log: JSON Lines that are only ever appended to.

Every line starts with the same few characters, which cannot occur inside a JSON string. So a
line that a crash cut short is known for what it is, even when another log was joined on behind it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tilesat.errors import InputError
from tilesat.experiments.records import Record, checked
from tilesat.files import StrPath
from tilesat.formats.text import decode, name_of, note, read_bytes

_OPENING = '{"format":'
_PADDING = " \t\r\x1a\ufeff"
_decode = json.JSONDecoder().raw_decode


def read_runs(*paths: StrPath) -> list[Record]:
    """Return every run in some logs, in order. Lines that were cut short are left out."""
    runs: list[Record] = []
    for path in paths:
        torn = []
        text = decode(read_bytes(path)).replace("\0", "")  # A power cut can leave blocks of zeros.
        for number, line in enumerate(text.split("\n"), 1):
            try:
                for run in _runs_in(line):
                    if run:
                        runs.append(run)
                    else:
                        torn.append(number)
            except InputError as error:
                raise InputError(f"{name_of(path)}, line {number}: {error}") from None
        if torn:
            more = f" and {len(torn) - 1} more" if len(torn) > 1 else ""
            note(f"{name_of(path)}: left out the unfinished run on line {torn[0]}{more}")
    return runs


def _runs_in(text: str) -> Iterator[Record | None]:
    """Yield the runs on one line, and ``None`` for each stump of a run."""
    while text := text.lstrip(_PADDING):
        try:
            parsed, end = _decode(text)
        except (ValueError, RecursionError):
            next_run = text.find(_OPENING, 1)
            end = next_run if next_run > 0 else len(text)
            yield None if _is_stump(text[:end]) else checked(None)
        else:
            yield checked(parsed)
        text = text[end:]


def _is_stump(text: str) -> bool:
    opening = f'{_OPENING}1,"instance":"'
    return opening.startswith(text.rstrip(_PADDING)) or text.startswith(opening)


@contextmanager
def appending(path: StrPath) -> Iterator[tuple[list[Record], Callable[[Record], None]]]:
    """Yield the runs that a log holds, and a function that adds one by a single write."""
    target = Path(path)
    if os.fspath(path) == "-" or target.suffix.lower() in (".gz", ".xz"):
        raise InputError(f"cannot append runs to {path}: name a plain file, such as runs.jsonl")
    earlier = read_runs(target) if target.is_file() and target.stat().st_size else []
    with _writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        stream = target.open("a+b", buffering=0)

    def write(data: bytes) -> None:
        with _writing(path):
            while data:
                data = data[stream.write(data) :]

    with stream:
        if size := os.fstat(stream.fileno()).st_size:
            if earlier and b'"format"' not in os.pread(stream.fileno(), 1 << 20, 0):
                raise InputError(f"cannot append runs to {path}: save it as plain UTF-8 first")
            if os.pread(stream.fileno(), 1, size - 1) != b"\n":
                write(b"\n")
        yield earlier, lambda run: write(json.dumps(run, separators=(",", ":")).encode() + b"\n")


@contextmanager
def _writing(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
