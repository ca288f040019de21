"""Progress on standard error.

The line is redrawn from a timer signal, not from a thread: solvers run in forked workers, and a
fork would copy whatever lock a thread held.
"""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType
from typing import TYPE_CHECKING, Self, TextIO

from tilesat.cli.output import remark

if TYPE_CHECKING:
    import rich.progress

#: Work that ends sooner shows nothing.
_DELAY_SECONDS = 0.5
#: The time from one drawing of the line to the next.
_REDRAW_SECONDS = 0.1


class Progress(ExitStack):
    """A context manager that is also the ``progress`` callback for the public functions.

    On a terminal it shows a live line until the block ends or `close` is called. The notice that a
    kernel is being compiled is printed once, even if standard error is no terminal.

    ``meanwhile`` is called once, at the first news of the work. A worker does not wait for it.
    """

    def __init__(self, meanwhile: Callable[[], None] | None = None) -> None:
        super().__init__()
        self._meanwhile = meanwhile
        self._text = "working"
        #: The share of the work that is done, from 0 to 1, if that is known.
        self._done: float | None = None
        self._has_said_compiling = False
        self._is_live = False
        #: What the next redrawing prints above the live line.
        self._pending_remarks: list[str] = []

    def __enter__(self) -> Self:
        # Only the main thread may set a signal handler.
        if sys.stderr.isatty() and threading.current_thread() is threading.main_thread():
            self._go_live()
        return self

    def __call__(self, text: str, done: float | None = None) -> None:
        from tilesat.runtime.run import COMPILING

        if self._meanwhile:
            self._meanwhile()
            self._meanwhile = None
        if text != COMPILING:
            self._text = text
            self._done = done
        elif not self._has_said_compiling:
            self._has_said_compiling = True
            self._remark(text)

    def _remark(self, text: str) -> None:
        if self._is_live:
            self._pending_remarks.append(text)
        else:
            remark(text)

    def _go_live(self) -> None:
        """Start the timer that draws the line, and arrange for `close` to undo that."""
        # A stream of its own: the timer may fire in the middle of a write to sys.stderr.
        stream = open(sys.stderr.fileno(), "w", closefd=False, errors="replace")  # noqa: SIM115
        line = _progress_line(self.enter_context(stream))
        line.add_task(self._text, total=None)
        [task] = line.tasks

        def redraw(_: int, __: FrameType | None) -> None:
            while self._pending_remarks:
                line.console.print(self._pending_remarks.pop(0), markup=False, highlight=False)
            task.description = self._text
            task.completed = self._done or 0
            task.total = None if self._done is None else 1
            line.start()  # This does nothing after the first time.
            line.refresh()
            signal.setitimer(signal.ITIMER_REAL, _REDRAW_SECONDS)

        self._is_live = True
        previous_handler = signal.signal(signal.SIGALRM, redraw)

        # These run from the last to the first. The signal is ignored before the timer is stopped,
        # so that no late redrawing starts the timer again.
        self.callback(setattr, self, "_is_live", False)
        self.callback(line.live.stop)
        self.callback(signal.signal, signal.SIGALRM, previous_handler)
        self.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        self.callback(signal.signal, signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, _DELAY_SECONDS)


def _progress_line(stream: TextIO) -> "rich.progress.Progress":
    """Return a line that is drawn only on demand, and that vanishes when it is stopped."""
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(file=stream),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
