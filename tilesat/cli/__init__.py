"""The ``tilesat`` command: argument parsing and printing, nothing else.

Modules here import only click and light things at their top, so that ``--help`` and completion
answer at once. The rest loads when a command runs.
"""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from tilesat.runtime import command

#: As in the shell, a signal ends the command with this status plus the signal's number.
_SIGNALLED = 128
#: Python looks for garbage after every 700 new objects, which slows the loading of libraries.
_OBJECTS_A_COLLECTION = 300_000


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit with its status."""
    command.begin()  # Notes the time, since start-up counts towards a command's deadline.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads only slow the start.
    for number in (signal.SIGTERM, signal.SIGHUP):
        # A signal that is ignored, as under nohup, stays ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        from tilesat.cli.app import app

        sys.exit(app.main(arguments, prog_name="tilesat"))
    except KeyboardInterrupt:
        sys.exit(_SIGNALLED + signal.SIGINT)
    finally:
        gc.freeze()  # Nothing is gained by collecting the libraries' objects on the way out.


def _unwind(number: int, _: FrameType | None) -> NoReturn:
    """End by an exception, so that workers are killed and half-written files removed."""
    sys.exit(_SIGNALLED + number)
