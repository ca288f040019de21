"""Checks for the arguments of public constructors and functions.

Each returns the value in its plain Python type, or raises an `InputError` that names ``what``.
"""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from tilesat.errors import InputError

T = TypeVar("T")


def wrong(value: object, what: str, expected: str) -> InputError:
    """Return the error for a value that is not what its place calls for."""
    return InputError(f"{what} must be {expected}, not {value!r:.60}")


def whole(value: Any, what: str, least: float = -math.inf) -> int:
    """Return a whole number. NumPy's and 3.0 will do, but not 3.5, ``"3"`` or ``True``."""
    if type(value) is not int:
        exact = isinstance(value, Integral) or (isinstance(value, Real) and value % 1 == 0)
        if not exact or isinstance(value, bool):
            raise wrong(value, what, "a whole number")
        value = int(value)
    if value < least:
        raise wrong(value, what, f"at least {least}")
    return int(value)


def positive(value: Any, what: str) -> float:
    """Return a number above zero."""
    if not (isinstance(value, Real) and float(value) > 0):
        raise wrong(value, what, "a number above zero")
    return float(value)


def of_type(value: object, kind: type[T] | Any, what: str, expected: str) -> T:
    """Return a value that has the right type."""
    if not isinstance(value, kind):
        raise wrong(value, what, expected)
    return value


def text(value: object, what: str) -> str:
    """Return a string."""
    return str(of_type(value, str, what, "a string"))


def switch(value: object, what: str) -> bool:
    """Return true or false. Text is refused, since ``"off"`` would count as true."""
    return bool(one_of(value, what, (None, False, True)))


def listed(value: object, what: str) -> list[Any]:
    """Return the members of a collection. Those of a string or a mapping are never meant."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise wrong(value, what, "a list")
    return list(value)


def wholes(value: object, what: str) -> tuple[int, ...]:
    """Return some whole numbers, such as the coordinates of a cell."""
    return tuple(whole(x, f"each number in {what}") for x in listed(value, what))


def one_of(value: T, what: str, choices: Iterable[object]) -> T:
    """Return one of some choices."""
    if value not in (choices := tuple(choices)):
        named = ", ".join(str(choice) for choice in choices if choice is not None)
        raise InputError(f"{what} is one of {named}, not {value!r:.60}")
    return value


def settle(record: object, **fields: object) -> None:
    """Store checked values in a frozen dataclass, from its ``__post_init__``."""
    for name, value in fields.items():
        object.__setattr__(record, name, value)


def check_fields(record: Any) -> None:
    """Hold each field of a frozen dataclass to its annotation."""
    kind: Any = type(record)
    for name, hint in _hints(kind):
        what = f"{type(record).__name__}: {name}"
        object.__setattr__(record, name, _conforming(getattr(record, name), hint, what))


@cache
def _hints(kind: Any) -> list[tuple[str, Any]]:
    hints = get_type_hints(kind)
    return [(each.name, hints[each.name]) for each in dataclasses.fields(kind)]


def _conforming(value: Any, hint: Any, what: str) -> Any:
    """Look into unions with ``None`` and into sequences, but not into mappings."""
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if type(None) in inner:
        return None if value is None else _conforming(value, inner[0], what)
    if kind in (tuple, list):
        return kind(_conforming(x, inner[0], f"each of {what}") for x in listed(value, what))
    if kind is Literal:
        return one_of(value, what, inner)
    if kind is int:
        return whole(value, what)
    return of_type(value, Real if kind is float else kind, what, f"of type {kind.__name__}")
