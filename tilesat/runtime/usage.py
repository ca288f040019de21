"""The memory and CPU time of a process with its descendants, as far as the system tells them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from psutil import Process

Resource = Literal["memory", "CPU time"]


class Usage(NamedTuple):
    """Resident bytes and CPU seconds. What is ``denied`` could not be read for some process."""

    memory: int
    cpu_seconds: float
    denied: frozenset[Resource]


def usage_of(pid: int) -> Usage:
    """Return the usage of a process and its descendants. One that has just ended counts nothing."""
    import psutil

    denied: set[Resource] = set()

    def read(reading: Callable[[], float], resource: Resource) -> float:
        try:
            return reading()
        except psutil.AccessDenied:
            denied.add(resource)
        except psutil.NoSuchProcess:
            pass
        return 0

    try:
        root = psutil.Process(pid)
        descendants = root.children(recursive=True)
    except psutil.AccessDenied:
        return Usage(0, 0.0, frozenset({"memory", "CPU time"}))
    except psutil.NoSuchProcess:
        return Usage(0, 0.0, frozenset())
    memory = read(lambda: root.memory_info().rss, "memory")
    memory += sum(read(partial(_own_memory, each), "memory") for each in descendants)
    cpu_seconds = sum(read(partial(_cpu, each), "CPU time") for each in [root, *descendants])
    return Usage(int(memory), cpu_seconds, frozenset(denied))


def _cpu(process: Process) -> float:
    """Return the CPU seconds of a process, with those of the children that it has waited for."""
    return float(sum(process.cpu_times()[:4]))


def _own_memory(process: Process) -> int:
    """Return the bytes that a process shares with no other; on macOS, all that it has resident."""
    import psutil

    try:
        return int(process.memory_full_info().uss)
    except psutil.AccessDenied:
        return int(process.memory_info().rss)
