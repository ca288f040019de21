"""Keep a command from writing over a file that it reads.

A file is known by its device and inode, so a link, another spelling of its path and a redirected
standard input are all the same file.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from tilesat.errors import InputError

#: A file's device and inode.
_Identity = tuple[int, int]


@dataclass
class _Files:
    """What one command reads and writes."""

    inputs: set[_Identity] = field(default_factory=set)
    #: The name of each announced output that exists already, and so could also be read.
    outputs: dict[_Identity, str] = field(default_factory=dict)
    #: The full path of each output that has been announced.
    announced: set[str] = field(default_factory=set)


#: ``None`` while the guard is off.
_files: ContextVar[_Files | None] = ContextVar("files", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Refuse to replace any file that a block reads. This serves as a decorator too."""
    token = _files.set(_files.get() or _Files())  # Nested blocks share one record.
    try:
        yield
    finally:
        _files.reset(token)


@contextmanager
def unguarded() -> Iterator[None]:
    """Leave the guard off for a file that is read in order to be updated."""
    token = _files.set(None)
    try:
        yield
    finally:
        _files.reset(token)


def note_input(status: os.stat_result) -> None:
    """Remember a file that is being read, and refuse it if it has been announced as an output."""
    files = _files.get()
    if files is None or not stat.S_ISREG(status.st_mode):
        return
    identity = _identity(status)
    if identity in files.outputs:
        raise _clash(files.outputs[identity])
    files.inputs.add(identity)


def announce_output(path: str | os.PathLike[str]) -> None:
    """Name an output before the work starts, so that a clash is refused at once."""
    files = _files.get()
    if files is None:
        return
    check_output(path)
    with suppress(OSError, ValueError):  # The output need not exist yet.
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):  # A device such as /dev/null may take many outputs.
            return
        files.outputs[_identity(status)] = os.fspath(path)
    full_path = os.path.realpath(path)
    if full_path in files.announced:
        raise InputError(f"{path} is named for two outputs: give each a file of its own")
    files.announced.add(full_path)


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse to write a file that has been read."""
    files = _files.get()
    if files is None or not os.path.isfile(path):  # noqa: PTH113
        return
    status = os.stat(path)  # noqa: PTH116
    if _identity(status) in files.inputs:
        raise _clash(os.fspath(path))


def _identity(status: os.stat_result) -> _Identity:
    return status.st_dev, status.st_ino


def _clash(name: str) -> InputError:
    return InputError(f"{name} is an input, and the output would replace it: name another file")
