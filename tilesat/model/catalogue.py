"""The pieces that have names."""

import itertools
import math
import re
from dataclasses import replace
from functools import cache

from tilesat import limits
from tilesat.errors import InputError
from tilesat.model.piece import Box, Piece, Shape, cells_beside, normalised

#: Rows are separated by "/", layers by "|".
_DRAWN = {
    "L3": "#./##",
    "L4": "#./#./##",
    "O4": "##/##",
    "S4": ".##/##.",
    "T4": "###/.#.",
    "F5": ".##/##./.#.",
    "L5": "#./#./#./##",
    "N5": ".#/.#/##/#.",
    "P5": "##/##/#.",
    "T5": "###/.#./.#.",
    "U5": "#.#/###",
    "V5": "#../#../###",
    "W5": "#../##./.##",
    "X5": ".#./###/.#.",
    "Y5": ".#/##/.#/.#",
    "Z5": "##./.#./.##",
}
#: The mirror images of L4 and S4.
_MIRRORED = {"J4": ".#/.#/##", "Z4": "##./.##"}
#: The mirror images of the six pentominoes that differ from theirs.
_MIRRORED_PENTOMINOES = {
    f"{letter}5m": "/".join(row[::-1] for row in _DRAWN[f"{letter}5"].split("/"))
    for letter in "FLNPYZ"
}
_SOMA = {
    "soma-V": "#./##",
    "soma-L": "#./#./##",
    "soma-T": "###/.#.",
    "soma-Z": "##./.##",
    "soma-A": "##/#.|.#/..",
    "soma-B": "##/#.|../#.",
    "soma-P": "##/#.|#./..",
}
#: The names of the sets that `polyominoes` generates, by (area, dimensions). The sets in three
#: dimensions leave out the flat shapes, which have names already.
_GROWN = {
    (6, 2): tuple(f"H{number:02}" for number in range(1, 36)),
    (7, 2): tuple(f"H7-{number:03}" for number in range(1, 109)),
    (4, 3): tuple(f"C4-{number}" for number in range(1, 4)),
    (5, 3): tuple(f"C5-{number:02}" for number in range(1, 18)),
}
#: For the name of a grown piece in capitals: its own spelling, its set, and its index there.
_NUMBERED = {
    name.upper(): (name, area_and_ndim, index)
    for area_and_ndim, names in _GROWN.items()
    for index, name in enumerate(names)
}
_TETROMINOES = tuple(f"{letter}4" for letter in "ILOST")
_PENTOMINOES = tuple(f"{letter}5" for letter in "FILNPTUVWXYZ")
#: The names that stand for several pieces.
SETS = {
    "trominoes": ("I3", "L3"),
    "tetrominoes": _TETROMINOES,
    "pentominoes": _PENTOMINOES,
    "one-sided-pentominoes": (*_PENTOMINOES, *_MIRRORED_PENTOMINOES),
    "hexominoes": _GROWN[6, 2],
    "heptominoes": _GROWN[7, 2],
    "soma": tuple(_SOMA),
    "tetracubes": (*_TETROMINOES, *_GROWN[4, 3]),
    "pentacubes": (*_PENTOMINOES, *_GROWN[5, 3]),
}


def _drawn(picture: str) -> Shape:
    cells = [
        (z, y, x)
        for z, layer in enumerate(picture.split("|"))
        for y, row in enumerate(layer.split("/"))
        for x, mark in enumerate(row)
        if mark == "#"
    ]
    has_layers = "|" in picture
    return normalised(cell if has_layers else cell[1:] for cell in cells)


@cache
def polyominoes(area: int, ndim: int = 2) -> tuple[Shape, ...]:
    """Return the polyominoes of an area, each in its least orientation, in sorted order.

    Mirror images count as one shape in two dimensions, and as two in three dimensions.

    Each is grown from a polyomino of one cell less, by adding a neighbouring cell.

    >>> [len(polyominoes(area)) for area in range(1, 7)]
    [1, 1, 2, 5, 12, 35]
    """
    if area <= 1:
        origin = (0,) * ndim
        monomino = (origin,)
        return (monomino,)
    grown: set[Shape] = set()
    for shape in polyominoes(area - 1, ndim):
        around = {neighbour for cell in shape for neighbour in cells_beside(cell)} - set(shape)
        grown.update(normalised((*shape, cell)) for cell in around)
    least = []
    while grown:
        turned = Piece("grown", grown.pop()).orientations(ndim)
        grown.difference_update(turned)
        least.append(min(turned))
    return tuple(sorted(least))


def _numbered(name: str, area_and_ndim: tuple[int, int], index: int) -> Piece:
    area, ndim = area_and_ndim
    shapes = [shape for shape in polyominoes(area, ndim) if ndim == 2 or not _is_flat(shape)]
    return Piece(name, shapes[index])


def _is_flat(shape: Shape) -> bool:
    return any(max(axis) == 0 for axis in zip(*shape, strict=True))


def _box(name: str, sides: list[int]) -> Piece:
    # A piece holds each cell as a Python tuple, which takes far more room than a cell of a grid.
    limits.enforce("cells", 100 * math.prod(sides), f"100 times the area of piece {name}")
    if 0 in sides:
        raise InputError(f"piece {name} has no cells")
    return Piece(name, Box.of(sides))


def _members(set_name: str) -> tuple[Piece, ...]:
    members = tuple(piece for member in SETS[set_name] for piece in named(member))
    if set_name.startswith("one-sided"):
        return tuple(replace(piece, turn="rotate") for piece in members)
    return members


def named(name: str) -> tuple[Piece, ...]:
    """Return the piece with a name, or the members of a set, in unlimited supply.

    >>> [piece.name for piece in named("w") + named("Trominoes") + named("2X3")]
    ['W5', 'I3', 'L3', '2x3']
    """
    key = name.strip().upper()
    if key.lower() in SETS:
        return _members(key.lower())
    if re.fullmatch(r"I[0-9]{1,18}", key):
        length = int(key[1:])
        return (_box(f"I{length}", [1, length]),)
    # Two or three sides, joined by an x, a multiplication sign or a star.
    if re.fullmatch(r"[0-9]{1,18}([X\u00d7*][0-9]{1,18}){1,2}", key):
        sides = [int(side) for side in re.findall("[0-9]+", key)]
        return (_box("x".join(map(str, sides)), sides),)
    if key in _NUMBERED:
        return (_numbered(*_NUMBERED[key]),)
    for known, picture in (_DRAWN | _MIRRORED | _MIRRORED_PENTOMINOES | _SOMA).items():
        if known.upper() == key:
            return (Piece(known, _drawn(picture)),)
    candidates = names_with_letter(key)
    if len(candidates) == 1:
        return named(candidates[0])
    if candidates:
        raise InputError(f"piece {name!r} could be {', '.join(candidates)}: say which")
    raise InputError(f"there is no piece named {name!r}; `tilesat pieces` lists the names")


def names_with_letter(letter: str) -> list[str]:
    """Return the names of the small pieces that go by a letter.

    >>> names_with_letter("z")
    ['Z4', 'Z5']
    """
    names = sorted(("I2", "I3", "I4", "I5", *_DRAWN, *_MIRRORED))
    return [name for name in names if name[0] == letter.upper()]


def single_names() -> tuple[str, ...]:
    """Return the names of the pieces that are neither bars nor rectangles."""
    drawn = (*_DRAWN, *_MIRRORED, *_MIRRORED_PENTOMINOES, *_SOMA)
    return (*drawn, *itertools.chain(*_GROWN.values()))
