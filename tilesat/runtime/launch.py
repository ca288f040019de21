"""The one launcher: it hands tasks to servers, from any thread of the caller's process.

A caller with one thread is forked to make a server, which then has the libraries that the caller
has loaded. A fork of a caller with more threads could hang, so its server is a new interpreter.
Either kind is kept for later calls, and is sent its tasks as pickles.

Some tasks are *inherited* instead: the caller is forked to make a server that has them in its
memory already. Such a server, an *heir*, lasts for one call. That serves a user's own code, which
may not pickle or may change between calls, and the ``tilesat`` command, which makes only one call.

A *cold* task gets a new interpreter to itself, so that a benchmark can time the whole start-up. It
is never inherited, since a fork would have the caller's libraries loaded already.
"""

import select
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence

from tilesat.errors import InputError
from tilesat.runtime import command
from tilesat.runtime.messages import Unloadable
from tilesat.runtime.pickling import pickled
from tilesat.runtime.server_link import Ending, News, ServerLink, Task, keep_idle, take_idle
from tilesat.runtime.threads import is_safe_to_fork
from tilesat.runtime.usage import own_peak

_HEARTBEAT_MILLISECONDS = 200
#: A fork keeps the caller's memory in use, even after the caller has freed it. So a caller whose
#: resident memory has ever reached so many bytes gets a new interpreter as its lasting server.
_LARGEST_FORK = 500e6


def launch(
    tasks: Sequence[Task],
    *,
    at_once: int = 1,
    cold: bool = False,
    heartbeat: Callable[[], None] | None = None,
    admit: Callable[[int], bool] = lambda number: True,
) -> Generator[News, None, None]:
    """Run some tasks, and yield their news. Closing the generator ends those under way.

    Up to ``at_once`` tasks run at a time, each on its own server. With ``cold`` each task starts a
    new interpreter. ``heartbeat`` is called often, and may raise. When a task's turn comes,
    ``admit`` is called with the task's index, and may return false to have it skipped.
    """
    launcher = _Launcher(tasks, cold=cold)
    try:
        while launcher.waiting or launcher.busy:
            while launcher.waiting and len(launcher.busy) < at_once:
                number = launcher.waiting.popleft()
                if admit(number):
                    launcher.start(number)
            yield from launcher.news(_HEARTBEAT_MILLISECONDS if heartbeat else None)
            if heartbeat:
                heartbeat()
    except GeneratorExit:
        launcher.cancel()
        raise
    finally:
        launcher.close()


class _Launcher:
    """The state of one call of `launch`. A task's *number* is its index in ``tasks``."""

    def __init__(self, tasks: Sequence[Task], *, cold: bool) -> None:
        self.tasks = tasks
        self.cold = cold
        self.waiting = deque(range(len(tasks)))
        #: The servers at work, by the handles of their connections.
        self.busy: dict[int, ServerLink] = {}
        #: The idle servers that have inherited these tasks.
        self.heirs: list[ServerLink] = []
        #: The numbers of the tasks that are to be inherited.
        self.inherited: set[int] = set()
        is_command_line = command.began is not None
        has_user_code = any(task.terms.foreign for task in tasks)
        prefers_to_inherit = is_command_line or has_user_code
        if prefers_to_inherit and not cold and is_safe_to_fork():
            self.inherited.update(self.waiting)

    def start(self, number: int) -> None:
        """Hand a task to a server: as a pickle to a lasting server, or by number to an heir."""
        began = time.perf_counter()
        task = self.tasks[number]
        work = None
        if number not in self.inherited:
            try:
                work = pickled(task.work, foreign=task.terms.foreign)
            except InputError as obstacle:
                self._inherit_instead(number, obstacle)
        link = self._heir() if work is None else self._lasting_server()
        self.busy[link.connection.fileno()] = link
        link.begin(number, task, work, began)

    def _heir(self) -> ServerLink:
        if self.heirs:
            return self.heirs.pop()
        return ServerLink(fork=True, inherited=[task.work for task in self.tasks])

    def _lasting_server(self) -> ServerLink:
        if self.cold:
            return ServerLink(fork=False)
        if idle := take_idle():
            return idle
        caller_is_small = own_peak() < _LARGEST_FORK
        return ServerLink(fork=caller_is_small and is_safe_to_fork())

    def _inherit_instead(self, number: int, obstacle: BaseException) -> None:
        """Have a task inherited, since pickling met an ``obstacle``; or raise if it cannot be."""
        if self.cold or number in self.inherited:
            raise InputError(str(obstacle)) from None
        if not is_safe_to_fork():
            raise InputError(
                f"{obstacle}; and this program has threads, so a fork of it could hang"
            ) from None
        self.inherited.add(number)

    def news(self, milliseconds: int | None) -> Iterator[News]:
        """Yield one message from each server that has one. With ``None``, wait without limit."""
        if not self.busy:
            return
        watched = select.poll()
        for handle in self.busy:
            watched.register(handle, select.POLLIN)
        for handle, _ in watched.poll(milliseconds):
            news = self.busy[handle].receive()
            if isinstance(news.content, Ending):
                self._release(self.busy.pop(handle))
                if isinstance(news.content.error, Unloadable):  # Try the task again, inherited.
                    self._inherit_instead(news.task, news.content.error)
                    self.waiting.appendleft(news.task)
                    continue
            yield news

    def _release(self, link: ServerLink) -> None:
        """Close a server whose task has ended, or keep it for another task."""
        if self.cold or not link.is_alive:
            link.close()
        elif link.inherits:
            self.heirs.append(link)
        else:
            keep_idle(link)

    def cancel(self) -> None:
        """End the tasks under way, and keep their servers."""
        for handle in list(self.busy):
            self.busy[handle].cancel()
            self._release(self.busy.pop(handle))

    def close(self) -> None:
        """End the servers that are of no use to a later call."""
        for link in [*self.busy.values(), *self.heirs]:
            link.close()
