"""A panel in plain characters, for pipes and terminals without colour."""

import string

import numpy as np

from tilesat.model import Array
from tilesat.render import palette
from tilesat.render.scene import Panel

#: The character whose arms point up (1), down (2), left (4) and right (8).
_JUNCTIONS = np.array(list(" ╵╷│╴┘┐┤╶└┌├─┴┬┼"))
_ROUTE_JUNCTIONS = np.array(list("·●●│●╯╮┤●╰╭├─┴┬┼"))


def _marks(panel: Panel) -> Array:
    marks = np.full(len(palette.COLOURS), "#")
    marks[[palette.PAPER, palette.SPARE]] = ".", "?"
    marks[palette.POSITIVE :], marks[palette.NEGATIVE :] = "+", "-"
    tiles = marks[palette.FIRST_TILE :]
    tiles[:] = list(string.ascii_uppercase[: len(tiles)])
    chosen: Array = marks[panel.paint]
    return chosen


def lettered(panel: Panel, spacing: str) -> list[str]:
    """Return a character a place: a picture as it is typed, with a letter for each colour."""
    return [spacing.join(row) for row in _marks(panel).tolist()]


def outlined(panel: Panel) -> list[str]:
    """Return four characters and two lines a place, with a line around each tile."""
    height, width = panel.paint.shape
    holes = panel.paint == palette.PAPER
    region = np.pad(np.where(holes, -2, panel.owner), 1, constant_values=-2)
    down, right = panel.links
    upright = region[1:-1, 1:] != region[1:-1, :-1]
    level = region[1:, 1:-1] != region[:-1, 1:-1]
    upright[:, [0, -1]] &= ~right[:, -1:]  # A tile that crosses the seam stays open there.
    level[[0, -1]] &= ~down[-1:]
    tall, wide = np.pad(upright, ((1, 1), (0, 0))), np.pad(level, ((0, 0), (1, 1)))
    text = np.empty((2 * height + 1, 2 * width + 1), object)
    text[::2, ::2] = _JUNCTIONS[tall[:-1] + 2 * tall[1:] + 4 * wide[:, :-1] + 8 * wide[:, 1:]]
    text[::2, 1::2] = np.where(level, "───", "   ")
    text[1::2, ::2] = np.where(upright, "│", " ")
    inside = {"#": " · ", "?": " ? ", "+": " + ", "-": " - "}
    text[1::2, 1::2] = [[inside.get(mark, "   ") for mark in row] for row in _marks(panel).tolist()]
    text[1::2, 1::2][holes & _hemmed_in(~holes)] = "░░░"
    for (row, column), label in panel.labels.items():
        text[2 * row + 1, 2 * column + 1] = fitted(label) or text[2 * row + 1, 2 * column + 1]
    return ["".join(row) for row in text.tolist()]


def _hemmed_in(cells: Array) -> Array:
    """Return the places that have a cell somewhere on each of their four sides."""
    seen = np.ones_like(cells)
    for axis in (0, 1):
        seen &= np.maximum.accumulate(cells, axis)
        seen &= np.flip(np.maximum.accumulate(np.flip(cells, axis), axis), axis)
    return seen


def fitted(label: str) -> str:
    """Return a label in three characters, or nothing for a number that needs more."""
    if len(label) > 3 and label.lstrip("-").isdecimal():
        return ""
    return label.encode("ascii", "replace").decode()[:3].center(3)


def threaded(panel: Panel) -> list[str]:
    """Return two characters a place, with the route as a line."""
    down, right = panel.links
    arms = np.roll(down, 1, 0) + 2 * down + 4 * np.roll(right, 1, 1) + 8 * right
    joints = np.where(panel.paint == palette.PAPER, " ", _ROUTE_JUNCTIONS[arms])
    for place, label in panel.labels.items():
        joints[place] = label if len(label) == 1 else "x"
    rows = np.char.add(joints, np.where(right, "─", " ")).tolist()
    edge = np.where(right[:, -1], "─", " ").tolist() if panel.wraps[1] else [""] * len(rows)
    return [start + "".join(row) for start, row in zip(edge, rows, strict=True)]
