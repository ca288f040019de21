"""Random instances, questions with their flags, and strategies.

A list that repeats a value makes it likelier. Every draw is independent of the others, since faults
hide where options cross.
"""

import math
import shutil
from dataclasses import replace

import numpy as np
import reference
from instances_for_tests import SHAPES

from differential.case import Case
from tilesat import Among, Board, Instance, Piece, Strategy, Tiling
from tilesat.encodings.formulation import REGISTRY
from tilesat.solvers import registry

SIZES = [
    *[(2, 2), (2, 3), (3, 3), (3, 3), (1, 5), (2, 4), (3, 4), (4, 3), (2, 6), (5, 2), (4, 4)],
    *[(1, 1), (2, 2, 2), (2, 2, 3), (1, 3, 3), (3, 1, 2)],
]
#: The kinds of place that a board is drawn from: 1 is a cell, 0 a hole and 2 an optional cell.
MIXES = [[1], [1], [1], [1] * 6 + [0], [1, 1, 1, 2], [1, 1, 1, 2, 0], [1, 1, 0], [2]]
UNLIMITED = [(0, None)]
SUPPLIES = UNLIMITED * 4 + [
    (0, 0),
    (0, 0),
    (1, 1),
    (0, 1),
    (2, 2),
    (1, 3),
    (0, 2),
    (2, None),
    (0, 99),
]
TURNS = [None, None, "free", "rotate", "fixed"]
WEIGHTS = [1, 1, 2, 7, 0, -3, 10**12]
MODULI = [None] * 6 + [1, 6, 2**32 - 1, 2**32, 2**63 - 1, 10**30]
DISTINCT = [None, None, "all", "rotations"]
FLAGS = {
    "count": {
        "mod": MODULI,
        "distinct": DISTINCT,
        "maximal": [False, False, True],
        "weighted": [False, False, True],
    },
    "solve": {"certify": [False, True]},
    "prove": {"format": ["drat", "lrat"]},
    "optimize": {"goal": ["min-pieces", "min-weight", "max-weight", "max-cover", "min-maximal"]},
    "tilings": {"limit": [None, None, None, 0, 1, 3], "distinct": DISTINCT},
    "sample": {"n": [0, 1, 3], "seed": range(100), "approximate": [False, True]},
    "estimate": {"seed": range(100), "maximal": [False, False, True], "weighted": [False, True]},
    "marginals": {"seed": range(100)},
    "backbone": {},
}
#: Settings without which a solver cannot run at all, or would not be put to the test.
CLASP = {"program": shutil.which("clasp") or ""}
NEEDS = {
    "dimacs": {"program": shutil.which("cadical") or "", "result_file": "off"},
    "opb": CLASP,
    "wcnf": CLASP | {"header": True},
    "counter": CLASP | {"args": "0 -q", "encoding": "pairwise"},
    "dlxfile": {"program": shutil.which("dlx3") or ""},
    "thinned": {"width": 2},  # At its usual width, it would thin nothing on boards so small.
    "lpfile": {"program": shutil.which("glpsol") or ""},
}


def draw_board(random, sizes=SIZES, mixes=MIXES, wraps=True):
    size = random.choice(sizes)
    grid = np.reshape(random.choices(random.choice(mixes), k=math.prod(size)), size)
    wrapped = wraps and random.random() < 0.3
    axes = random.sample(range(len(size)), random.randint(1, len(size)))
    return Board.from_grid(grid, axes if wrapped else ())


def draw_pieces(random, ndim, supplies):
    """Well-known pieces, and any few cells at all, which need not be connected."""
    cells = [[random.randint(0, 4 - ndim) for _ in range(ndim)] for _ in range(4)]
    odd = [Piece(name, cells[: random.randint(1, 4)]) for name in "PQR"]
    shapes = {shape.name: shape for shape in random.choices(SHAPES + odd, k=random.randint(1, 3))}
    if random.random() < 0.4:  # Most sets of pieces tile nothing without some filler.
        shapes["dot"] = Piece("dot", [(0, 0)])
    alike = random.choice([None, None, (1, *random.choice(supplies))])  # Twins can then swap.
    pieces = []
    for name, shape in shapes.items():
        weight, least, most = alike or (random.choice(WEIGHTS), *random.choice(supplies))
        pieces.append(Piece(name, shape.cells, least, most, random.choice(TURNS), weight))
    for name in "ABC"[: random.choice([0, 0, 0, 1, 2, 3])]:  # These differ only in name and count.
        least, most = random.choice([(pieces[0].least, pieces[0].most), (1, 1), (0, 1)])
        pieces.append(replace(pieces[0], name=name, least=least, most=most))
    return pieces


def draw_anything(random):
    board, supplies = draw_board(random), random.choice([SUPPLIES] * 3 + [UNLIMITED])
    return Instance(board, draw_pieces(random, board.ndim, supplies))


def draw_bars(random):
    """Regions for the special methods, which decline nearly all that `draw_anything` makes."""
    sizes = [(4, 4), (3, 4), (2, 6), (4, 5), (3, 6), (5, 6)]
    board = draw_board(random, sizes, [[1], [1] * 7 + [0]], wraps=random.random() < 0.3)
    across, down = random.choice([(2, 2), (2, 2), (3, 3), (2, 3), (3, 2)])
    shapes = {"flat": [(0, i) for i in range(across)], "upright": [(i, 0) for i in range(down)]}
    bars = [Piece(*bar, turn="fixed", weight=random.choice(WEIGHTS)) for bar in shapes.items()]
    alike = across == down and random.random() < 0.5
    return Instance(board, [replace(bars[0], turn=None)] if alike else bars)


def draw_puzzle(random):
    """A box that is cut into pieces, each to be used once."""
    board, parts = Board(random.choice([(3, 4), (2, 5), (2, 2, 3), (3, 3)])), {}
    for cell in board.cells:
        parts.setdefault(f"p{random.randrange(6)}", []).append(cell)
    turn = random.choice(TURNS)
    return Instance(board, [Piece(name, cells, 1, 1, turn) for name, cells in parts.items()])


def draw_instance(random):
    instance = random.choice([draw_anything] * 5 + [draw_bars, draw_puzzle])(random)
    options = sorted((name, sorted(cells)) for name, cells in reference.placements(instance))
    stock = {
        piece.name: math.inf if piece.most is None else piece.most for piece in instance.pieces
    }
    tiles, taken = [], set()
    for name, cells in random.sample(options, min(len(options), random.choice([0, 0, 0, 1, 2]))):
        if stock[name] and taken.isdisjoint(cells):
            stock[name] -= 1
            tiles.append((name, cells))
            taken.update(cells)
    rules = [draw_rule(random, instance, options) for _ in range(random.choice([0, 0, 0, 1, 1, 2]))]
    return replace(instance, placed=Tiling(tiles), rules=rules)


def draw_rule(random, instance, options):
    least = random.choice([0, 0, 1, 1, 2])
    count = least, random.choice([None, least, least, least + 1])
    some = random.sample(options, min(len(options), random.choice([1, 2, 4, 30])))
    apart = f"apart:{random.choice(instance.pieces).name}"
    named = [
        "tatami",
        "tatami",
        "fault-free",
        "fault-free:rows",
        "fault-free:columns",
        "apart",
        apart,
    ]
    own = [reference.Implies(some[0], some[-1])] * 2 if some else []
    return random.choice([*named, *[Among(some, count)] * 3, *own])


def draw_tiling_case(random):
    question = random.choice(["count", "count", "count", "optimize", *FLAGS])
    flags = {flag: random.choice(values) for flag, values in FLAGS[question].items()}
    instance = draw_instance(random)
    if question == "count" and random.random() < 0.25:
        flags["by"] = random.choice(instance.pieces).name
    return Case(instance, question, flags)


def draw_series_case(random):
    column = draw_board(random, [(2, 1), (3, 1), (1, 1), (2, 2, 1)])
    wrap = [axis for axis in column.wrap if axis < column.ndim - 1]
    board = Board.from_grid(np.repeat(column.grid, 4, axis=-1), wrap)
    flags = {flag: random.random() < 0.5 for flag in ("weighted", "recurrence")}
    rules = random.choice([(), (), (), "tatami", "fault-free", "apart"])
    instance = Instance(board, draw_pieces(random, 2, UNLIMITED), rules=rules)
    return Case(instance, "series", flags | {"step": random.randint(1, 2)})


def draw_route_case(random):
    board = draw_board(random, [(2, 3), (3, 3), (3, 4), (4, 3), (1, 3), (2, 5)])
    flags = {"kind": random.choice(["cycle", "path", "loops"])}
    if flags["kind"] == "path":
        ends = random.sample(board.cells, min(board.area, random.randint(0, 2)))
        flags |= dict(zip(("start", "end"), ends, strict=False))
    if flags["kind"] == "loops":
        flags["loops"] = random.choice([None, 0, 1, 2])
        flags["nesting"] = bool(board.wrap) or random.random() < 0.5
    if random.random() < 0.5:
        return Case(Instance(board, []), "find_path", flags)
    return Case(Instance(board, []), "paths", flags | {"mod": random.choice(MODULI)})


def draw_case(random):
    return random.choice([draw_tiling_case] * 14 + [draw_series_case, draw_route_case])(random)


def draw_strategies(random, case, solvers=None):
    """Return each solver that declares the question: with presolve and without, set at random."""
    return [
        Strategy(draw_solver(random, kind), presolve, *random.choice([(), (), (1,), (0, 2)]))
        for kind in solvers or map(registry.find, registry.names())
        if case.question in kind.questions
        for presolve in (False, True)
    ]


def draw_solver(random, kind):
    """Give some of the settings that declare their values, or are switches, a random one."""
    settings = dict(NEEDS.get(kind.name, {}))
    for key, setting in kind.declared.items():
        values = [False, True] if isinstance(setting.default, bool) else setting.values
        values = REGISTRY.names() if key == "formulation" and not values else values
        if values and key not in settings and random.random() < 0.4:
            settings[key] = random.choice(values)
    return kind(**settings)
