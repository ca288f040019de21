"""Survive the way in which PySAT ends a search on SIGINT."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pysolvers


@contextmanager
def interruptible(backend: Any) -> Iterator[None]:
    """Never free a back end whose search within the block is interrupted.

    PySAT jumps out of the search wherever it stands, and raises an error. The solver may then be
    half way through moving its clauses, and to free it would abort the process.
    """
    try:
        yield
    except pysolvers.error:
        getattr(backend, "solver", backend).delete = lambda: None
        raise
