"""Describe the software and the machine on which a run is made, for its record."""

import os
import platform
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from tilesat import __version__

#: The libraries whose versions can bear on a run.
_LIBRARIES = ("numba", "numpy", "ortools", "pyganak", "python-sat", "scipy")


@cache
def versions() -> dict[str, str]:
    """Return the versions of tilesat, of Python, and of the libraries that are installed."""
    from importlib.metadata import PackageNotFoundError, version

    found = {"tilesat": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


@cache
def machine() -> dict[str, Any]:
    """Return this machine's name, processor and operating system."""
    return {
        "host": platform.node(),
        "cpu": _cpu_model(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.release()}",
    }


def _cpu_model() -> str:
    """Return the processor's model where the system tells it, and else its architecture."""
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            field, _, value = line.partition("\t: ")
            if field == "model name":
                return value
    return platform.machine()
