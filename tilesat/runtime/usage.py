"""The memory and CPU time of a process with its descendants, as far as the system tells them."""

from __future__ import annotations

import resource
import sys
from collections.abc import Callable
from contextlib import suppress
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

    def read(reading: Callable[[], float], of: Resource) -> float:
        try:
            return reading()
        except psutil.AccessDenied:
            denied.add(of)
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
    # Descendants share pages with the root, so only their private memory is added.
    memory = read(lambda: root.memory_info().rss, "memory")
    memory += sum(read(partial(_own_memory, each), "memory") for each in descendants)
    cpu_seconds = sum(read(partial(_cpu, each), "CPU time") for each in [root, *descendants])
    return Usage(int(memory), cpu_seconds, frozenset(denied))


def own_cpu_of(pid: int) -> float:
    """Return the CPU seconds of a process without its descendants, or 0 if they are hidden."""
    import psutil

    with suppress(psutil.Error):
        times = psutil.Process(pid).cpu_times()
        return float(times.user + times.system)
    return 0.0


def own_peak() -> int:
    """Return the most resident bytes that this process has had."""
    return peak_of(resource.getrusage(resource.RUSAGE_SELF))


def peak_of(usage: resource.struct_rusage) -> int:
    """Return the peak resident bytes. macOS reports bytes, and Linux kilobytes."""
    return usage.ru_maxrss if sys.platform == "darwin" else 1024 * usage.ru_maxrss


def _cpu(process: Process) -> float:
    """Return the CPU seconds of a process, with those of the children that it has waited for."""
    times = process.cpu_times()
    return float(times.user + times.system + times.children_user + times.children_system)


def _own_memory(process: Process) -> int:
    """Return the bytes that a process shares with no other; on macOS, all that it has resident."""
    import psutil

    try:
        return int(process.memory_full_info().uss)
    except psutil.AccessDenied:
        return int(process.memory_info().rss)
