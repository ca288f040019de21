"""The one connection to Dask.

An argument carries all that its call needs, so no file system is shared. Dask repeats the calls of
a worker that dies, and each future is collected once: no result is lost, and none comes twice. The
calls run in the threads of Dask's workers, so they should `launch` whatever is heavy.
"""

import itertools
import pickle
import secrets
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from typing import Any, Self, TypeVar, cast

from tilesat.errors import InputError, SolverError, missing_extra
from tilesat.runtime import clock
from tilesat.runtime.events import Listener
from tilesat.runtime.launch import launch
from tilesat.runtime.messages import Terms
from tilesat.runtime.pickling import pickled
from tilesat.runtime.server_link import Ending, Task

A = TypeVar("A")
R = TypeVar("R")

#: At most so many calls are with the scheduler at a time. Each that ends makes room for the next.
_WINDOW = 4096
_CONNECT_SECONDS = 10
#: A server on a Dask worker waits this long for the next call, and so ends soon after the last.
LINGER_SECONDS = 2.0


class Cluster:
    """A client of the scheduler at an address, for a ``with`` block."""

    def __init__(self, address: str) -> None:
        self.address = address
        try:
            with clock.importing():
                from distributed import Client
        except ImportError:
            raise missing_extra("dask[distributed]", "dask") from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def threads(self) -> int:
        """How many calls the cluster makes at a time."""
        return max(1, sum(self._client.nthreads().values()))

    def map(self, function: Callable[[A], R], arguments: Iterable[A]) -> Generator[R, None, None]:
        """Call a function on each argument, and yield the results in the order that they end."""
        from distributed import KilledWorker, as_completed

        def submit(argument: A) -> Any:
            key = f"tilesat-{secrets.token_hex(16)}"
            return self._client.submit(_call, pickled((function, argument)), key=key)

        waiting = iter(arguments)
        abandoned = 0
        first = map(submit, itertools.islice(waiting, _WINDOW))
        futures = as_completed(first, loop=self._client.loop)
        for future in futures:
            try:
                yield future.result()
            except KilledWorker:
                abandoned += 1
            except (CancelledError, OSError) as error:
                raise SolverError(f"the cluster at {self.address} failed: {error}") from None
            except ImportError as error:
                raise InputError(f"every Dask worker needs tilesat installed: {error}") from None
            future.release()
            for argument in itertools.islice(waiting, 1):  # The next argument, if any is left.
                futures.add(submit(argument))
        if abandoned:
            raise SolverError(f"Dask gave up {abandoned} tasks whose workers kept dying; try again")


def _call(packed: bytes) -> Any:
    """On a Dask worker, unpickle a function with its argument, and call it."""
    try:
        with clock.importing():
            function, argument = pickle.loads(packed)
    except Exception as error:
        raise InputError(f"a solver cannot be loaded where it is to run: {error}") from None
    return function(argument)


def threads_here() -> int:
    """On a Dask worker, return how many calls it makes at a time."""
    from distributed import get_worker

    return int(get_worker().state.nthreads)


def heartbeat() -> None:
    """On a Dask worker, drop the call in hand if its caller has gone or the worker is closing."""
    from distributed import Reschedule, get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled" or worker.status.name in ("closing", "closed"):
        raise Reschedule  # Dask's way to give a call back without failing it.


def launched(work: Callable[[Listener], R]) -> R:
    """On a Dask worker, do some work in a process that ends if its caller goes."""
    *_, last = launch([Task(work, Terms(linger=LINGER_SECONDS))], heartbeat=heartbeat)
    ending = cast(Ending, last.content)
    if ending.error:
        raise ending.error
    return cast(R, ending.value)
