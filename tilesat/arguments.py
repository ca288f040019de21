"""The checks of arguments: for public functions, for the fields of dataclasses, and for settings.

Each check returns the value in its plain Python type, or raises an `InputError`. ``what`` is what
the error's message calls the value, such as ``"the modulus"``.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from tilesat.errors import InputError, UnknownKeyword

T = TypeVar("T")
N = TypeVar("N", int, float)


def wrong(value: object, what: str, expected: str) -> InputError:
    """Return the error for a value that is not what its place calls for."""
    return InputError(f"{what} must be {expected}, not {value!r:.60}")


def whole(value: Any, what: str, least: float = -math.inf, most: float = math.inf) -> int:
    """Return a whole number. NumPy's and 3.0 will do, but not 3.5, ``"3"`` or ``True``."""
    if type(value) is not int and not _is_whole(value):
        raise wrong(value, what, "a whole number")
    return within(int(value), what, least, most)


def _is_whole(value: Any) -> bool:
    if isinstance(value, bool):
        return False
    return isinstance(value, Integral) or (isinstance(value, Real) and value % 1 == 0)


def number(value: object, what: str) -> float:
    """Return a real number. ``"3"`` and ``True`` are refused."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise wrong(value, what, "a number")
    return float(value)


def positive(value: object, what: str) -> float:
    """Return a number above zero."""
    amount = number(value, what)
    if amount > 0:
        return amount
    raise wrong(value, what, "a number above zero")


def within(value: N, what: str, least: float, most: float) -> N:
    """Return a number that lies from ``least`` to ``most``, which NaN never does."""
    if least <= value <= most:
        return value
    raise wrong(value, what, bounds_in_words(least, most) or "a number")


def bounds_in_words(least: float, most: float) -> str:
    """Return a range as a phrase for a message. An infinite bound is left out.

    >>> bounds_in_words(0, 1), bounds_in_words(1, math.inf)
    ('at least 0 and at most 1', 'at least 1')
    """
    phrases = []
    if math.isfinite(least):
        phrases.append(f"at least {least}")
    if math.isfinite(most):
        phrases.append(f"at most {most}")
    return " and ".join(phrases)


def of_type(value: object, kind: type[T] | Any, what: str, expected: str) -> T:
    """Return a value of the type ``kind``, which the error describes as ``expected``."""
    if not isinstance(value, kind):
        raise wrong(value, what, expected)
    return value


def text(value: object, what: str) -> str:
    """Return a string."""
    return str(of_type(value, str, what, "a string"))


def switch(value: object, what: str) -> bool:
    """Return true or false. Text is refused, since ``"off"`` would count as true."""
    if value not in (None, False, True):
        raise wrong(value, what, "on or off (True or False)")
    return bool(value)


def listed(value: object, what: str) -> list[Any]:
    """Return a collection's members. A string or a mapping is refused, though it is iterable."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise wrong(value, what, "a list")
    return list(value)


def wholes(value: object, what: str) -> tuple[int, ...]:
    """Return some whole numbers, such as the coordinates of a cell."""
    each = f"each number in {what}"
    return tuple(whole(member, each) for member in listed(value, what))


def one_of(value: T, what: str, choices: Iterable[object], noun: str | None = None) -> T:
    """Return a value that is among the ``choices``. ``noun`` is the error's word for a choice."""
    choices = tuple(choices)
    if value in choices:
        return value
    named = ", ".join(str(choice) for choice in choices if choice is not None)
    message = f"{what} is one of {named}, not {value!r:.60}"
    if noun is not None:
        message += f": there is no {noun} of that name"
    raise InputError(message)


def check_keywords(given: Iterable[str], known: Iterable[str], noun: str = "keyword") -> None:
    """Refuse a keyword that is not ``known``, and name the one that was likely meant."""
    known = list(known)
    for keyword in given:
        if keyword not in known:
            from difflib import get_close_matches

            close = get_close_matches(keyword, known, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise UnknownKeyword(f"there is no {noun} {keyword!r:.40}; {advice}")


def settle(record: object, **fields: object) -> None:
    """Store checked values in a frozen dataclass, from its ``__post_init__``."""
    for name, value in fields.items():
        object.__setattr__(record, name, value)


def check_fields(record: Any) -> None:
    """Check each field of a frozen dataclass against its annotation, and store the plain value."""
    kind: Any = type(record)
    for name, annotation in _annotations(kind):
        checked = _conforming(getattr(record, name), annotation, f"{kind.__name__}: {name}")
        object.__setattr__(record, name, checked)


@cache
def _annotations(kind: Any) -> list[tuple[str, Any]]:
    """Return the name and the annotation of each field of a dataclass."""
    hints = get_type_hints(kind)
    return [(field.name, hints[field.name]) for field in dataclasses.fields(kind)]


#: The check that each plain type stands for in an annotation.
_CHECKS: dict[type, Callable[[Any, str], Any]] = {
    bool: switch,
    int: whole,
    float: number,
    str: text,
}


def _conforming(value: Any, annotation: Any, what: str) -> Any:
    """Return a value that fits an annotation. The keys and values of a mapping are not checked."""
    kind = get_origin(annotation) or annotation
    arguments = get_args(annotation)
    is_optional = type(None) in arguments
    if is_optional:  # The annotation must be written `X | None`, with `X` first.
        return None if value is None else _conforming(value, arguments[0], what)
    if kind in (tuple, list):
        members = listed(value, what)
        return kind(_conforming(member, arguments[0], f"each of {what}") for member in members)
    if kind is Literal:
        return one_of(value, what, arguments)
    if kind in _CHECKS:
        return _CHECKS[kind](value, what)
    return of_type(value, kind, what, f"of type {kind.__name__}")
