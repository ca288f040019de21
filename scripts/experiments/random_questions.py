"""Draw mid-sized questions at random, as people's own might be.

Each has a board (a rectangle, a disc, a staircase, any of them with holes, or a box) and pieces
(unlimited, a set that just fits, a loose set with gaps, or some of each). A frame may be among the
pieces, and a rule may apply.
"""

import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import tilesat
from tilesat import Board, Piece

SMALL = ["I2", "I3", "L3", "I4", "L4", "O4", "S4", "T4"]
PENTOMINOES = [letter + "5" for letter in "FILNPTUVWXYZ"]
RULES = ["tatami", "fault-free", "apart"]
#: The range of a board's area, by the kind of its pieces and by the question.
AREAS = {
    "unlimited": {"solve": (100, 900), "count": (50, 200), "optimize": (40, 110)},
    "mixed": {"solve": (80, 400), "count": (40, 110), "optimize": (40, 90)},
    "exact": {"solve": (50, 130), "count": (40, 66)},
    "loose": {"solve": (50, 110), "count": (30, 56), "optimize": (30, 60)},
}


class Drawn(NamedTuple):
    question: str
    instance: tilesat.Instance


def flat_grid(rng, area):
    outline = rng.choice(["rectangle", "rectangle", "disc", "staircase"])
    if outline == "rectangle":
        height = max(4, round(math.sqrt(area / rng.uniform(1, 3))))
        grid = np.ones((height, round(area / height)), bool)
    elif outline == "disc":
        side = round(math.sqrt(area * 4 / math.pi))
        grid = np.hypot(*(np.indices((side, side)) - (side - 1) / 2)) < side / 2
    else:
        side = round(math.sqrt(area * 1.4))
        grid = np.indices((side, side)).sum(axis=0) < 1.3 * side - 1
    if rng.random() < 0.4:
        grid &= np.array([[rng.random() > 0.03 for _ in row] for row in grid])
    return grid


def solid_grid(rng, area):
    area = area**0.9  # A box of as many cells is far harder.
    depth = rng.choice([2, 3])
    height = rng.choice([3, 4])
    return np.ones((depth, height, max(3, round(area / depth / height))), bool)


def trimmed(grid, area):
    """Return a grid without its last cells, so that it has at most some area."""
    return grid & (np.cumsum(grid).reshape(grid.shape) <= area)


def piece(name, least, most):
    [unlimited] = tilesat.load("1x1", name).pieces
    return replace(unlimited, least=least, most=most)


def unlimited_pieces(rng):
    names = rng.sample(SMALL, rng.randint(1, 2)) + rng.sample(PENTOMINOES, rng.randint(0, 1))
    return [piece(name, 0, None) for name in names]


def stock(rng, area):
    """Return pieces with fixed counts, and at most some area in all."""
    pieces = []
    for name in rng.sample(PENTOMINOES + SMALL[1:], 19):
        copies = rng.choice([1, 1, 1, 2, 3]) * math.ceil(area / 100)
        copies = min(copies, area // int(name[1]))
        if copies:
            pieces.append(piece(name, copies, copies))
            area -= copies * int(name[1])
    return pieces


def framed(grid, pieces):
    """Return a larger board, and the pieces with a frame that leaves the grid's cells free."""
    frame = ~np.pad(grid, 1)
    return np.ones_like(frame), [*pieces, Piece("frame", np.argwhere(frame).tolist(), 1, 1)]


def draw(seed):
    rng = random.Random(seed)
    question = rng.choices(["solve", "count", "optimize"], [4, 5, 1])[0]
    kind = rng.choice([kind for kind in AREAS if question in AREAS[kind]])
    area = rng.randint(*AREAS[kind][question])
    is_solid = rng.random() < 0.2
    grid = solid_grid(rng, area) if is_solid else flat_grid(rng, area)
    area = int(grid.sum())
    if kind == "exact":
        pieces = stock(rng, area)
        grid = trimmed(grid, sum(each.least * each.area for each in pieces))
    elif kind == "loose" and question == "optimize":
        pieces = [each.at_most() for each in stock(rng, area + 10)]
    elif kind == "loose":
        pieces = stock(rng, area - rng.randint(1, area // 5))
    else:
        pieces = unlimited_pieces(rng)
        taken = {each.name for each in pieces}
        if kind == "mixed":
            pieces += [each for each in stock(rng, area // 4) if each.name not in taken]
        grid = trimmed(grid, area - area % math.gcd(*(each.area for each in pieces)))
    traits = [kind, "solid"] if is_solid else [kind]
    rules = []
    if question != "optimize" and rng.random() < 0.15:
        grid, pieces = framed(grid, pieces)
        traits.append("frame")
    elif rng.random() < 0.25:
        rules = [rng.choice(RULES)]
    cells = np.argwhere(grid).tolist()
    holes = np.argwhere(~grid).tolist()
    board = Board(grid.shape, holes=holes, optional=cells if kind == "loose" else ())
    name = "-".join([str(seed), question, *traits, *rules])
    return Drawn(question, tilesat.Instance(board, pieces, rules=rules, name=name))
