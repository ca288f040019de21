"""A panel in plain characters, for pipes and terminals without colour.

A *panel* is one flat layer of a board, and a *place* is a cell or a hole. A place's *paint* is an
index into `palette.COLOURS`, and its *mark* is the character that stands for that paint.
"""

import string

import numpy as np

from tilesat.model import Array
from tilesat.render import palette
from tilesat.render.scene import Panel

#: Box-drawing characters, indexed by the sum of their arms: up 1, down 2, left 4 and right 8.
_JUNCTIONS = np.array(list(" ╵╷│╴┘┐┤╶└┌├─┴┬┼"))
#: The same for a route, whose ends are dots.
_ROUTE_JUNCTIONS = np.array(list("·●●│●╯╮┤●╰╭├─┴┬┼"))
#: What an outlined drawing shows inside an uncovered cell, by the cell's mark.
_INSIDES = {"#": " · ", "?": " ? ", "+": " + ", "-": " - "}
#: The characters that a label may take.
_LABEL_WIDTH = 3
#: `Panel.owner` is -1 for holes and uncovered cells alike. To get a line between the two, holes and
#: the margin round the board are given this owner.
_OUTSIDE = -2


def _marks(panel: Panel) -> Array:
    """Return the mark of each place."""
    marks = np.full(len(palette.COLOURS), "#")  # An uncovered required cell keeps this mark.
    marks[palette.PAPER] = "."  # A hole.
    marks[palette.SPARE] = "?"  # An uncovered optional cell.
    # The palette ends with four runs of paints: heat, weights from 0 up, negative ones, and tiles.
    marks[palette.FROZEN : palette.POSITIVE] = list(string.digits)
    marks[palette.POSITIVE : palette.NEGATIVE] = "+"
    marks[palette.NEGATIVE : palette.FIRST_TILE] = "-"
    tiles = marks[palette.FIRST_TILE :]
    tiles[:] = list(string.ascii_uppercase[: len(tiles)])
    chosen: Array = marks[panel.paint]
    return chosen


def lettered(panel: Panel, spacing: str) -> list[str]:
    """Return lines with one mark for each place. A tile shows as the letter of its colour."""
    return [spacing.join(row) for row in _marks(panel).tolist()]


def outlined(panel: Panel) -> list[str]:
    """Return lines that show each tile's outline. A place takes four columns and two lines."""
    height, width = panel.paint.shape
    vertical, horizontal = _borders(panel)
    # Even rows and columns hold the lines, and odd ones the places between them.
    text = np.empty((2 * height + 1, 2 * width + 1), object)
    text[::2, ::2] = _junctions(vertical, horizontal)
    text[::2, 1::2] = np.where(horizontal, "───", "   ")
    text[1::2, ::2] = np.where(vertical, "│", " ")
    text[1::2, 1::2] = _insides(panel)
    return ["".join(row) for row in text.tolist()]


def _borders(panel: Panel) -> tuple[Array, Array]:
    """Return where the vertical lines run, and where the horizontal ones.

    ``vertical[y, x]`` is the line to the left of place (y, x), and ``horizontal[y, x]`` the line
    above it. They have one more column and one more row respectively, for the far edges.
    """
    holes = panel.paint == palette.PAPER
    region = np.pad(np.where(holes, _OUTSIDE, panel.owner), 1, constant_values=_OUTSIDE)
    vertical = region[1:-1, 1:] != region[1:-1, :-1]
    horizontal = region[1:, 1:-1] != region[:-1, 1:-1]
    # Where a tile crosses the seam of a wrapped board, neither of the glued edges gets a line.
    down, right = panel.links
    vertical[:, [0, -1]] &= ~right[:, -1:]
    horizontal[[0, -1]] &= ~down[-1:]
    return vertical, horizontal


def _junctions(vertical: Array, horizontal: Array) -> Array:
    """Return the character that joins the lines at each corner of a place."""
    vertical = np.pad(vertical, ((1, 1), (0, 0)))
    horizontal = np.pad(horizontal, ((0, 0), (1, 1)))
    arms = _arms(
        up=vertical[:-1], down=vertical[1:], left=horizontal[:, :-1], right=horizontal[:, 1:]
    )
    junctions: Array = _JUNCTIONS[arms]
    return junctions


def _arms(*, up: Array, down: Array, left: Array, right: Array) -> Array:
    """Return indices into a table of junctions."""
    arms: Array = up + 2 * down + 4 * left + 8 * right
    return arms


def _insides(panel: Panel) -> Array:
    """Return the three characters within each place."""
    marks = _marks(panel).tolist()
    insides = np.array([[_INSIDES.get(mark, "   ") for mark in row] for row in marks], object)
    holes = panel.paint == palette.PAPER
    # Shade the holes within the board, which would otherwise look like tiles.
    insides[holes & _hemmed_in(~holes)] = "░░░"
    for place, label in panel.labels.items():
        if text := fitted(label):
            insides[place] = text
    return insides


def _hemmed_in(cells: Array) -> Array:
    """Return the places that have a cell in each of the four directions, at any distance."""
    seen = np.ones_like(cells)
    for axis in (0, 1):
        seen &= np.maximum.accumulate(cells, axis)
        seen &= np.flip(np.maximum.accumulate(np.flip(cells, axis), axis), axis)
    return seen


def fitted(label: str) -> str:
    """Return a label cut or padded to three characters, or "" for a number that would be cut."""
    is_number = label.lstrip("-").isdecimal()
    if is_number and len(label) > _LABEL_WIDTH:
        return ""
    in_ascii = label.encode("ascii", "replace").decode()
    return in_ascii[:_LABEL_WIDTH].center(_LABEL_WIDTH)


def threaded(panel: Panel) -> list[str]:
    """Return lines that show a route. A place takes two columns: its joint, and its step right."""
    down, right = panel.links
    # A band cut from a wider panel brings its own left links, since some start in another band.
    left = panel.links_from_left
    if left is None:
        left = np.roll(right, 1, axis=1)
    arms = _arms(up=np.roll(down, 1, axis=0), down=down, left=left, right=right)
    joints = np.where(panel.paint == palette.PAPER, " ", _ROUTE_JUNCTIONS[arms])
    # A label has an arrow, < or >, for each step to another layer. An x stands for two arrows.
    for place, label in panel.labels.items():
        joints[place] = label if len(label) == 1 else "x"
    steps = np.where(right, "─", " ")
    lines = ["".join(row) for row in np.char.add(joints, steps).tolist()]
    _, columns_wrap = panel.wraps
    if not columns_wrap:
        return lines
    # A step across the seam shows at both ends of its line.
    first_steps = np.where(left[:, 0], "─", " ").tolist()
    return [step + line for step, line in zip(first_steps, lines, strict=True)]


def threaded_in_ascii(panel: Panel) -> list[str]:
    """Like `threaded`, for a stream that takes no other characters."""
    to_ascii = str.maketrans("·●│─╭╮╰╯", ".o|-++++")
    return [line.translate(to_ascii) for line in threaded(panel)]
