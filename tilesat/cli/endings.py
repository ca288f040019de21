"""How a command ends: the one place where errors become messages and exit statuses."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

import click

from tilesat.cli.output import Status, remark
from tilesat.errors import LimitReached, SolverError, TilesatError


@contextlib.contextmanager
def ending_cleanly(reword: Callable[[str], str] = str) -> Iterator[None]:
    """Turn each expected error into a message and a status, without a traceback.

    A message about bad input is passed through ``reword``, which by default leaves it as it is.
    """
    try:
        yield
    except KeyboardInterrupt:
        _end(Status.INTERRUPTED, "interrupted")
    except LimitReached as limit:
        _end(Status.LIMIT, f"stopped early: {limit}")
    except MemoryError:
        _end(Status.LIMIT, "error: out of memory")
    except SolverError as error:
        _end(Status.FAULT, _crash_message(error))
    except TilesatError as error:
        _end(Status.BAD_INPUT, reword(f"error: {error}"))
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        _end(Status.ANSWERED)
    except OSError as error:
        place = error.filename or "cannot write the output"
        _end(Status.BAD_INPUT, f"error: {place}: {error.strerror or error}")


def _crash_message(error: SolverError) -> str:
    """Return the first line of an error, or all of it and its notes under ``TILESAT_DEBUG``."""
    lines = f"error: {error}".splitlines()
    if not os.environ.get("TILESAT_DEBUG"):
        return lines[0]
    return "\n".join(lines + getattr(error, "__notes__", []))


def _end(status: Status, message: str = "") -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would flush again at exit, and print the error. So the rest goes to /dev/null.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if message:
        remark(message)
    raise click.exceptions.Exit(status)
