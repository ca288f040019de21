"""Limits on the size of input, checked before any memory is taken.

Each can be raised by an environment variable: ``cells`` by ``TILESAT_MAX_CELLS``, and so on.
"""

import os
from typing import Literal

from tilesat.errors import InputError

Limit = Literal["cells", "placements", "variables", "file_bytes", "nesting", "jobs"]

DEFAULTS: dict[Limit, int] = {
    "cells": 100_000_000,
    "placements": 100_000_000,
    "variables": 100_000_000,
    "file_bytes": 1_000_000_000,
    "nesting": 100,
    "jobs": 1024,
}


def variable(limit: Limit) -> str:
    """Return the environment variable that overrides a limit."""
    return f"TILESAT_MAX_{limit.upper()}"


def ceiling(limit: Limit) -> int:
    """Return the limit now in force."""
    text = os.environ.get(variable(limit))
    if text is None:
        return DEFAULTS[limit]
    if not text.isdecimal():
        raise InputError(f"{variable(limit)} must be a whole number, not {text!r}")
    return int(text)


def enforce(limit: Limit, amount: int, what: str) -> None:
    """Refuse an ``amount`` above the limit. ``what`` says what was measured."""
    if amount > ceiling(limit):
        raise InputError(
            f"{what} is {amount:,}, over the limit of {ceiling(limit):,}; "
            f"set {variable(limit)} to raise it"
        )
