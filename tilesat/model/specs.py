"""Piece specs: ``NAME[:COUNT][/TURN]``, set apart by commas."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tilesat.errors import InputError
from tilesat.model import catalogue
from tilesat.model.piece import Piece

#: Returns the pieces that go by a name.
Lookup = Callable[[Any], Sequence[Piece]]

#: The pieces of an instance that names none.
DEFAULT_PIECES = "I3"

#: A name, which may be the path of a ``.txt`` file, then a count and a turn.
_SPEC = re.compile(r"(.*\.txt|[^:/]*)\s*(?::([^/]*))?(?:/(.*))?", re.IGNORECASE | re.DOTALL)
#: A number, a range such as ``0-3``, or an open range such as ``1-``.
_COUNT = re.compile(r"([0-9]{1,30})\s*(?:([-\u2013])\s*([0-9]{1,30})?)?")


def _built_in(name: object) -> Sequence[Piece]:
    if not isinstance(name, str) or name.lower().endswith(".txt"):
        raise InputError(f"an Instance reads no files: use tilesat.load for the pieces in {name}")
    return catalogue.named(name)


def pieces_of(source: object, lookup: Lookup = _built_in) -> list[Piece]:
    """Return the pieces that specs, `Piece` objects, or any mix of them stand for.

    >>> [(piece.name, piece.supply, piece.turn) for piece in pieces_of("w:2, I3:0-3/fixed")]
    [('W5', 'exactly 2', None), ('I3', '0 to 3', 'fixed')]
    """
    if isinstance(source, Piece):
        return [source]
    if isinstance(source, str):
        specs = (spec.strip() for spec in source.split(","))
        return [piece for spec in specs for piece in _parse_spec(spec, source, lookup)]
    if isinstance(source, os.PathLike):
        return list(lookup(source))
    if isinstance(source, Iterable) and not isinstance(source, Mapping):
        return [piece for item in source for piece in pieces_of(item, lookup)]
    raise InputError(f"pieces are specs such as 'I3,L3:2' or Piece objects, not {source!r:.60}")


def in_catalogue(piece: Piece) -> bool:
    """Say whether the name of a piece is enough to tell its shape."""
    with suppress(InputError):
        return catalogue.named(piece.name) == (Piece(piece.name, piece.cells),)
    return False


def _parse_spec(spec: str, specs: str, lookup: Lookup) -> list[Piece]:
    """Return the pieces of one spec. ``specs`` is the whole list, for a message."""
    match = _SPEC.fullmatch(spec)
    if match is None or not match[1]:
        raise InputError(f"a name is missing in the pieces {specs[:40]!r}")
    name, count, turn = match.groups()
    changes: dict[str, Any] = {}
    if turn is not None:
        changes["turn"] = turn.strip().lower()
    if count is not None:
        changes["least"], changes["most"] = _parse_count(count, spec)
    return [replace(piece, **changes) if changes else piece for piece in lookup(name.strip())]


def _parse_count(count: str, spec: str) -> tuple[int, int | None]:
    """Return the least and the most copies that a count allows."""
    match = _COUNT.fullmatch(count.strip())
    if match is None:
        raise InputError(
            f"in piece {spec[:40]!r}, the count must be like 2, 0-3 or 1- (at least one)"
        )
    least, dash, most = match.groups()
    if not dash:
        return int(least), int(least)
    return int(least), int(most) if most else None
