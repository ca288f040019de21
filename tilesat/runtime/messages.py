"""What the caller, a server and a worker send each other.

One piece of `Work` goes like this:

1. The caller sends a server an `Order`: the work, its `Terms`, and the caller's `Context`.
2. The server passes the work on to a worker.
3. The worker sends each event in an `Envelope`, and last a `Receipt`. If the server kills the
   worker at a limit, or the worker dies, the server makes the receipt itself.
4. The server passes these on to the caller, each paired with the seconds on the worker's clock.

Until it has the receipt, the only thing that the caller may send is `CANCEL`.

Whatever may hold a user's objects travels pickled, so that a server can pass it on unopened and
runs none of a user's code.
"""

import math
import pickle
import signal
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from tilesat.errors import SolverError, TilesatError
from tilesat.runtime.events import Event, Listener
from tilesat.runtime.limits import Limits

#: Does some work, and reports events on the way.
Work = Callable[[Listener], Any]

#: The message with which a caller asks a server to end the work in hand.
CANCEL = None


class Terms(NamedTuple):
    """The conditions under which some work is done."""

    limits: Limits = Limits()
    #: Whether the work holds a user's code, which may leave anything behind in its process.
    foreign: bool = False
    #: Whether the work is measured, as in a benchmark, and so needs a fresh worker.
    measured: bool = False
    #: A time limit in seconds that, unlike the one in ``limits``, counts the loading of libraries.
    #: It is lifted if a kernel has to be compiled.
    deadline: float = math.inf
    #: Seconds for which the server waits for more work after this, before it exits.
    linger: float = 600.0


class Context(NamedTuple):
    """The state of the caller's process that its work may depend on."""

    folder: str
    import_path: list[str]
    environment: dict[str, str]


class Order(NamedTuple):
    """Work for a server: pickled, or as the index of some work that the server has inherited."""

    work: int | bytes
    #: The module of the work's class, which the server loads once for all its workers.
    module: str
    terms: Terms
    context: Context


class Envelope(NamedTuple):
    """An event, pickled, with its type on the outside."""

    kind: type[Event]
    content: bytes

    @classmethod
    def of(cls, event: Event) -> Self:
        """Return an event's envelope."""
        return cls(type(event), pickle.dumps(event))

    def opened(self) -> Any:
        """Return the event, which is of the type ``kind``."""
        return pickle.loads(self.content)


class Receipt(NamedTuple):
    """The last message about some work: what it returned or raised, pickled, and what it took."""

    outcome: bytes
    has_failed: bool
    seconds: float
    cpu_seconds: float
    peak_memory: int
    #: Whether the work has left its worker as it was, so that the worker can take more work.
    reusable: bool = False


class Unloadable(TilesatError):
    """The work was pickled, but cannot be unpickled where it is to run."""


def crash(exit_code: int | None) -> SolverError:
    """Return the error for a process that died. A negative code is minus a signal's number."""
    if exit_code is None:
        how = ""
    elif exit_code < 0:
        how = f" by signal {signal.Signals(-exit_code).name}"
    else:
        how = f" with status {exit_code}"
    return SolverError(f"the solver's process ended{how} before it answered")
