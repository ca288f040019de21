"""JSON with nothing left to chance: no repeated or unknown keys, and ``true`` is no number.

Each kind of file declares its `Schema`. msgspec holds the data to that, and its messages are put
into the words of the manual.
"""

import difflib
import json
import re
from collections import Counter
from itertools import chain
from typing import Any, NoReturn, TypeVar

import msgspec
import numpy as np

from tilesat import limits
from tilesat.errors import InputError, shortened
from tilesat.model import Array
from tilesat.runtime.garbage import uncollected

T = TypeVar("T")

#: msgspec's names of types, in the words of the manual.
_TYPES = {
    "int": "a whole number",
    "float": "a number",
    "str": "a string",
    "array": "a list",
    "object": "an object",
    "bool": "true or false",
}
#: A string, which may lack its closing quote.
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
#: Every byte that is no bracket.
_NON_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
#: A list that is spread over lines, and holds only whole numbers and ``null``.
_LIST_OF_NUMBERS = re.compile(r"\[\n[-\d\s,nul]*\]")


class Schema(msgspec.Struct, forbid_unknown_fields=True):
    """An object with known keys."""


@uncollected()
def parse(text: str) -> Any:
    """Return the value that a JSON text holds."""
    limits.enforce("nesting", _depth(text), "the depth of nested brackets")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_no_constant)
    except json.JSONDecodeError as error:
        raise InputError(_syntax_message(text, error)) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply") from None


def _syntax_message(text: str, error: json.JSONDecodeError) -> str:
    rest_of_line = text[error.pos : error.pos + 30].partition("\n")[0]
    found = repr(shortened(rest_of_line, 20)) if rest_of_line else "the end of the line"
    cause = error.msg.removesuffix(" at")
    return f"line {error.lineno}, column {error.colno}: not valid JSON: {cause}, at {found}"


def _depth(text: str) -> int:
    """Return how deeply the brackets outside strings are nested."""
    without_strings = _STRING.sub("", text).encode(errors="replace")
    brackets = without_strings.translate(None, delete=_NON_BRACKETS)
    codes = np.frombuffer(brackets, np.uint8)
    opens = (codes == ord("[")) | (codes == ord("{"))
    steps = np.where(opens, np.int8(1), np.int8(-1))
    return int(steps.cumsum(dtype=np.int32).max(initial=0))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} is given twice")
    return fields


def _no_constant(word: str) -> NoReturn:
    raise InputError(f"not valid JSON: {word} is no number")


def conform(value: Any, kind: type[T], name: str, strict: bool = True) -> T:
    """Return JSON data as a type, or raise an `InputError`. ``name`` stands for the whole.

    Without ``strict``, msgspec also converts between types, as from a string to a number.
    """
    try:
        return msgspec.convert(value, kind, strict=strict)
    except ValueError as error:
        message, _, path = str(error).partition(" - at `$")
    path = path.rstrip("`")
    # msgspec ends its message with a path such as `$.board.size` or `$[0]`. A path that starts with
    # a key is clear by itself, and any other needs the name of the whole.
    place = path[1:] if path.startswith(".") else name + path
    raise InputError(_reworded(message, place))


def _reworded(message: str, place: str) -> str:
    """Put a message of msgspec about some place in the data into the words of the manual."""

    def matching(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, message, re.DOTALL)

    if match := matching(r"Expected `(.*?)`, got `(.*?)`"):
        return f"{place} must be {_types_in_words(match[1])}, not {_types_in_words(match[2])}"
    if match := matching(r"Object contains unknown field `(.*)`"):
        return f"unknown key {match[1]!r:.40} in {place}{_advice_on_key(match[1])}"
    if match := matching(r"Object missing required field `(.*)`"):
        return f"{place} needs the key {match[1]!r}"
    if matching(r"Expected `str` matching regex .*"):
        return f"{place} must be a decimal string"
    if match := matching(r"Invalid enum value (.*)"):
        return f"{place} cannot be {match[1]:.40}"
    return f"{place}: {message}"


def _types_in_words(union: str) -> str:
    return " or ".join(_TYPES.get(name, name) for name in union.split(" | "))


def _advice_on_key(unknown: str) -> str:
    """Return the end of a message: the key of any schema that an unknown one resembles."""
    keys = {key for schema in Schema.__subclasses__() for key in schema.__struct_fields__}
    close = difflib.get_close_matches(unknown.lower(), keys - {unknown}, n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


def cells(listed: list[list[int]], where: str) -> Array:
    """Return a list of cells as an array with one cell a row."""
    lengths = set(map(len, listed))
    if len(lengths) > 1:
        raise InputError(f"the cells in {where} differ in their number of coordinates")
    try:
        flat = np.fromiter(chain.from_iterable(listed), np.int64)
    except OverflowError:
        raise InputError(f"a coordinate in {where} is too large") from None
    return flat.reshape(len(listed), max(lengths, default=0))


def dumps(data: Any) -> str:
    """Return a file's text for people to read too: indented, with a list of numbers on one line."""
    text = json.dumps(data, indent=2, allow_nan=False)
    return _LIST_OF_NUMBERS.sub(_on_one_line, text) + "\n"


def _on_one_line(spread_list: re.Match[str]) -> str:
    entries = spread_list[0].strip("[]").split()
    return f"[{' '.join(entries)}]"
