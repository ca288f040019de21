"""JSON with nothing left to chance: no repeated or unknown keys, and ``true`` is no number.

Each kind of file declares its `Schema`. msgspec holds the data to that, and its messages are put
into the words of the manual.
"""

import difflib
import gc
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

T = TypeVar("T")

_TYPES = {"int": "a whole number", "float": "a number", "str": "a string", "array": "a list"}
_TYPES |= {"object": "an object", "bool": "true or false"}
_WORDINGS = {
    r"Expected `(.*?)`, got `(.*?)`": "{place} must be {0}, not {1}",
    r"Object contains unknown field `(.*)`": "unknown key {0!r:.40} in {place}{advice}",
    r"Object missing required field `(.*)`": "{place} needs the key {0!r}",
    r"Expected `str` matching regex (.*)": "{place} must be a decimal string",
    r"Invalid enum value (.*)": "{place} cannot be {0:.40}",
    r"(.*)": "{place}: {0}",
}
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NO_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class Schema(msgspec.Struct, forbid_unknown_fields=True):
    """An object with known keys."""


def parse(text: str) -> Any:
    """Return the value that a JSON text holds."""
    limits.enforce("nesting", _depth(text), "the depth of nested brackets")
    collecting = gc.isenabled()
    gc.disable()  # JSON has no cycles, and a search for them among a million lists is slow.
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_no_constant)
    except json.JSONDecodeError as error:
        found = shortened(text[error.pos : error.pos + 30].partition("\n")[0], 20)
        raise InputError(
            f"line {error.lineno}, column {error.colno}: not valid JSON: "
            f"{error.msg.removesuffix(' at')}, at {repr(found) if found else 'the end of the line'}"
        ) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply") from None
    finally:
        if collecting:
            gc.enable()


def _depth(text: str) -> int:
    brackets = _STRING.sub("", text).encode(errors="replace").translate(None, _NO_BRACKETS)
    codes = np.frombuffer(brackets, np.uint8)
    steps = np.where((codes == ord("[")) | (codes == ord("{")), np.int8(1), np.int8(-1))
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
    """Return JSON data as a type, or raise an `InputError`. ``name`` stands for the whole."""
    try:
        return msgspec.convert(value, kind, strict=strict)
    except ValueError as error:
        message, _, path = str(error).partition(" - at `$")
    path = path.rstrip("`")
    place = path[1:] if path.startswith(".") else name + path
    match, wording = next(
        (m, w) for p, w in _WORDINGS.items() if (m := re.fullmatch(p, message, re.S))
    )
    words = match.groups()
    if "must be" in wording:
        words = tuple(" or ".join(_TYPES.get(t, t) for t in word.split(" | ")) for word in words)
    keys = {key for schema in Schema.__subclasses__() for key in schema.__struct_fields__}
    close = difflib.get_close_matches(words[0].lower(), keys - {words[0]}, 1)
    advice = f"; did you mean {close[0]!r}?" if close else ""
    raise InputError(wording.format(*words, place=place, advice=advice))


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
    return re.sub(r"\[\n[-\d\s,nul]*\]", lambda m: f"[{' '.join(m[0][1:-1].split())}]", text) + "\n"
