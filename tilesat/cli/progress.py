"""Progress on standard error.

The line is redrawn from a timer signal, not from a thread: solvers run in forked workers, and a
fork would copy whatever lock a thread held.
"""

import signal
import sys
import threading
from contextlib import ExitStack
from types import FrameType
from typing import Self

from tilesat.cli.output import remark

#: Work that ends sooner shows nothing.
_DELAY_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


class Progress(ExitStack):
    """Inside ``with``, a ``progress`` callback of the public functions. `close` ends it early.

    Only a terminal gets a live line. That a kernel is being compiled is said anywhere, once.
    """

    def __init__(self) -> None:
        super().__init__()
        self._text = "working"
        self._done: float | None = None
        self._said: set[str] = set()
        self._remarks: list[str] | None = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and threading.current_thread() is threading.main_thread():
            self._animate()
        return self

    def __call__(self, text: str, done: float | None = None) -> None:
        from tilesat.runtime.run import COMPILING

        if text != COMPILING:
            self._text, self._done = text, done
        elif text not in self._said:
            self._said.add(text)
            (remark if self._remarks is None else self._remarks.append)(text)

    def _animate(self) -> None:
        from rich import progress
        from rich.console import Console

        # A stream of its own: the timer may fire in the middle of a write to sys.stderr.
        stream = open(sys.stderr.fileno(), "w", closefd=False, errors="replace")  # noqa: SIM115
        line = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(20),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(file=self.enter_context(stream)),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        line.add_task(self._text, total=None)
        [task] = line.tasks
        remarks: list[str] = []
        self._remarks = remarks

        def redraw(_: int, __: FrameType | None) -> None:
            while remarks:
                line.console.print(remarks.pop(0), markup=False, highlight=False)
            task.description, task.completed = self._text, self._done or 0
            task.total = None if self._done is None else 1
            line.start()
            line.refresh()
            signal.setitimer(signal.ITIMER_REAL, _REDRAW_SECONDS)

        self.callback(setattr, self, "_remarks", None)
        self.callback(line.live.stop)
        self.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, redraw))
        self.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        self.callback(signal.signal, signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, _DELAY_SECONDS)
