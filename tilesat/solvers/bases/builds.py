"""Tell one build of an outside program from another: by its file's hash, and by its version."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tilesat.errors import printable, shortened
from tilesat.files import decode

#: A program has so many seconds to tell its version.
_PATIENCE = 2.0
#: A line with a version, such as ``1.5.3`` or ``sc2021``.
_VERSION_LINE = re.compile(r"^.*(?:\d\.\d|\d{4}).*$", re.MULTILINE)
_LONGEST_VERSION = 80


class Build(NamedTuple):
    """A program's file, as it is now."""

    path: Path
    hash: str


def build_of(program: str) -> Build | None:
    """Return the build that a name or a path leads to, if there is one that can be read."""
    found = shutil.which(program)
    if found is None or not os.access(found, os.R_OK):
        return None
    path = Path(found).absolute()
    return Build(path, _hash_of(path, path.stat().st_ctime_ns))


@cache
def _hash_of(path: Path, changed_at: int) -> str:
    """Return a file's hash. ``changed_at`` only keys the cache, so a changed file is read again."""
    with path.open("rb") as program:
        return "sha256:" + hashlib.file_digest(program, "sha256").hexdigest()[:12]


@cache
def version_of(build: Build) -> str | None:
    """Return the version that a program prints for ``--version``, if it knows that flag."""
    if _is_script_without_flag(build.path):
        return None
    with TemporaryDirectory(prefix="tilesat-") as scratch, suppress(OSError):
        printed = Path(scratch, "version")
        with printed.open("w") as stream:
            has_ended_well = _ends_well([str(build.path), "--version"], scratch, stream.fileno())
        if has_ended_well and (line := _VERSION_LINE.search(decode(printed.read_bytes()))):
            return printable(shortened(line[0].strip(), _LONGEST_VERSION))
    return None


def _is_script_without_flag(path: Path) -> bool:
    """Say whether a file is a script that might take ``--version`` for the name of its input."""
    with path.open("rb") as program:
        return program.read(2) == b"#!" and b"--version" not in program.read()


def _ends_well(command: list[str], folder: str, output: int) -> bool:
    """Run a command for a moment, and leave none of its processes behind."""
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as process:
        try:
            return process.wait(_PATIENCE) == 0
        except subprocess.TimeoutExpired:
            return False
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
