"""Where the parts of a run are done: on threads here, or on a Dask cluster.

A *part* is a function without arguments that can be pickled. An algorithm makes parts, and gives
them to a `Pool` without knowing which kind it is.
"""

import math
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from tilesat import limits
from tilesat.arguments import settle, text, whole
from tilesat.runtime import cluster
from tilesat.runtime.checkpoints import Checkpoint, PartName
from tilesat.runtime.events import Listener

R = TypeVar("R")

#: Local threads yield their new results this often, even if there are none.
_POLL_SECONDS = 0.2
#: Dask's overhead for a task is as great as the work in a small part, so parts travel in batches.
_BATCHES_PER_THREAD = 8
#: A checkpoint keeps what has ended, so smaller batches lose less to a kill.
_BATCHES_PER_THREAD_WITH_CHECKPOINT = 32


def checked_jobs(given: object) -> int:
    """Return a number of jobs, or raise `InputError`."""
    jobs = whole(given, "jobs", least=1)
    limits.enforce("jobs", jobs, "the number of jobs")
    return jobs


class Pool(Protocol):
    """Some threads that do parts."""

    #: How many parts are done at a time.
    size: int
    #: Whether parts are done in this process, so that their changes to objects can be seen here.
    shares_memory: bool

    def call(self, part: Callable[[], R]) -> R:
        """Do one part, and wait for it."""

    def map(self, parts: Sequence[Callable[[], R]]) -> Generator[dict[int, R], None, None]:
        """Do all parts. Yield now and then the results that are new, by their parts' indices."""


@dataclass(frozen=True)
class Executor:
    """The cores or the cluster that a run may use, and the checkpoint that keeps its parts."""

    jobs: int = 1
    #: The address of a Dask scheduler.
    scheduler: str | None = None
    checkpoint: Checkpoint | None = None
    #: False in the user's own process, which must not fork.
    may_fork: bool = True

    def __post_init__(self) -> None:
        settle(self, jobs=checked_jobs(self.jobs))
        text(self.scheduler or "", "scheduler")

    @property
    def is_remote(self) -> bool:
        """Whether parts are done on other machines."""
        return bool(self.scheduler)

    @property
    def parts_travel(self) -> bool:
        """Whether parts go to a cluster or a checkpoint.

        If they do, the way that the work is cut into parts must not depend on ``jobs``.
        """
        return self.is_remote or self.checkpoint is not None

    def finished_parts(self) -> dict[PartName, int]:
        """Return the count of each part that an earlier run has finished."""
        return self.checkpoint.finished() if self.checkpoint else {}

    @contextmanager
    def pool(self) -> Iterator[Pool]:
        """Yield the threads, here or on the cluster."""
        if not self.scheduler:
            yield _Threads(self.jobs)
            return
        batches = _BATCHES_PER_THREAD_WITH_CHECKPOINT if self.checkpoint else _BATCHES_PER_THREAD
        with cluster.Cluster(self.scheduler) as dask:
            yield _DaskThreads(dask, batches)


class _Threads:
    """A `Pool` in this process."""

    shares_memory = True

    def __init__(self, size: int) -> None:
        self.size = size

    def call(self, part: Callable[[], R]) -> R:
        return part()

    def map(self, parts: Sequence[Callable[[], R]]) -> Generator[dict[int, R], None, None]:
        threads = ThreadPoolExecutor(self.size)
        pending = {threads.submit(part): index for index, part in enumerate(parts)}
        try:
            while pending:
                ended = wait(pending, _POLL_SECONDS, FIRST_EXCEPTION).done
                results = {pending[future]: future.result() for future in ended}
                for future in ended:
                    del pending[future]
                yield results
        finally:  # A kernel cannot be stopped, so after an error it is not waited for.
            threads.shutdown(wait=not pending, cancel_futures=True)


class _DaskThreads:
    """A `Pool` on a cluster."""

    shares_memory = False

    def __init__(self, dask: cluster.Cluster, batches_per_thread: int) -> None:
        self.size = dask.threads
        self._dask = dask
        self._batches = batches_per_thread * self.size

    def call(self, part: Callable[[], R]) -> R:
        [results] = self.map([part])
        return results[0]

    def map(self, parts: Sequence[Callable[[], R]]) -> Generator[dict[int, R], None, None]:
        numbered = list(enumerate(parts))
        length = max(1, math.ceil(len(parts) / self._batches))
        slices = (numbered[at : at + length] for at in range(0, len(parts), length))
        batches = (_Batch(pickle.dumps(dict(some))) for some in slices)
        yield from self._dask.map(cluster.launched, batches)


@dataclass
class _Batch:
    """Some parts by their indices. They stay pickled until they reach their process."""

    parts: bytes

    def __call__(self, report: Listener) -> dict[int, Any]:
        return {index: part() for index, part in pickle.loads(self.parts).items()}
