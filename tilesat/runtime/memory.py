"""How much memory this process may use: the machine's, or less under a container or a scheduler."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_USABLE_SHARE = 0.85
_MEBIBYTE = 2**20


@cache
def default_memory() -> float:
    """Return the bytes that a run may use unless it has a limit: 85% of what there is."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cgroups = _cgroup_limits(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    return _USABLE_SHARE * min([machine, *cgroups, *_slurm_limits()])


def _cgroup_limits(membership: Path, mount: Path) -> Iterator[int]:
    """Yield the limits of this process's control group, and of each group that holds it.

    Each line of the file ``membership`` reads ``ID:CONTROLLERS:GROUP``.
    """
    lines = ["0::/"]  # The root group of version 2 is tried even if that file cannot be read.
    with suppress(OSError):
        lines += membership.read_text().splitlines()
    for line in lines:
        _, controllers, group = line.split(":", 2)
        if not controllers:  # Version 2 has one tree for all controllers.
            tree, file = mount, "memory.max"
        elif "memory" in controllers.split(","):
            tree, file = mount / controllers, "memory.limit_in_bytes"
        else:
            continue
        own = PurePosixPath(group.lstrip("/"))
        for folder in own, *own.parents:
            with suppress(OSError, ValueError):  # A group without a limit says "max".
                yield int((tree / folder / file).read_text())


def _slurm_limits() -> Iterator[int]:
    """Yield a Slurm job's allowance, which a cluster may enforce without control groups."""
    with suppress(KeyError, ValueError):
        if per_node := int(os.environ["SLURM_MEM_PER_NODE"]):  # 0 asks for the whole node.
            yield per_node * _MEBIBYTE
    with suppress(KeyError, ValueError):
        if per_cpu := int(os.environ["SLURM_MEM_PER_CPU"]):
            yield per_cpu * int(os.environ["SLURM_CPUS_ON_NODE"]) * _MEBIBYTE
