"""What is different when this process is the ``tilesat`` command, and not a user's program."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

#: How far the loading of libraries may take a command past its time limit. The promise is 1.5 s,
#: of which the rest is for Python to start and exit.
_START_UP_SECONDS = 1.0
#: A command that has run for longer would hardly notice the loading of numba.
_BRIEF_SECONDS = 1.0

#: When the command began, moved on by each `uncounted` block. ``None`` in any other process.
began: float | None = None
#: Whether the command asks one question and ends, unlike an experiment.
asks_once = False


def begin() -> None:
    """Note that the command begins."""
    global began
    began = time.monotonic()


def is_brief() -> bool:
    """Say whether the command may well end sooner by doing without kernels."""
    if began is None or not asks_once or "numba" in sys.modules:
        return False
    return time.monotonic() - began < _BRIEF_SECONDS


@contextmanager
def uncounted() -> Iterator[None]:
    """Leave out a block that no limit covers, such as the reading of the input."""
    global began
    start = time.monotonic()
    yield
    if began is not None:
        began += time.monotonic() - start


def deadline(timeout: float) -> float:
    """Return the seconds that a run may take from now, with all its loading of libraries.

    That is the ``timeout`` and what is left of the command's allowance for start-up. A user's
    program has no such deadline.
    """
    if began is None:
        return math.inf
    return timeout + max(0.0, began + _START_UP_SECONDS - time.monotonic())
