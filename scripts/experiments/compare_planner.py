"""`auto` against the best single solver, on every kind of instance: solving, and counting.

`auto` keeps up if it takes at most twice the best single solver's time, plus a second. So where it
needs over a second, every solver that takes the question gets just the time in which it could
win. All have presolve, and one core.
"""

import itertools
import random
from dataclasses import replace

from comparing import experiment, read_options, show_rows

import tilesat
from tilesat import Board, Piece

SINGLES = {
    "solve": "sat sat:kissat404 sat:encoding=seqcounter cpsat cpsat:linearization_level=2 dlx "
    "bitboard profile backtrack belief height lp matching kenyon beam blocks "
    "cpsat:formulation=intervals",
    "count": "sat cpsat dlx bitboard profile backtrack determinant strip",
}
FAMILIES = {
    "solve": {
        "planted": (30, 60, 90, 120, 180),
        "spaced": (24, 30, 36, 39, 42, 45, 48, 51),
        "perturbed": (30, 42, 54, 72),
        "mutilated": (24, 60),
        "twisted": (21, 48),
        "uniform": (30, 60),
        "hole-free": (60, 240),
        "chessboard": (40,),
    },
    "count": {
        "planted": (15, 21, 24, 27),
        "spaced": (18, 21, 24),
        "perturbed": (21, 24, 27),
        "mutilated": (24,),
        "twisted": (21,),
        "uniform": (21,),
        "hole-free": (18, 24),
        "chessboard": (20,),
    },
}
SHAPES = {"G6": ".#./##./###", "Y6": "#./##/#./#./#.", "C6": "#./##/##/#.", "P7": "##./###/##."}
PUZZLES = {
    "solve": "6x10 pentominoes:1; 3x20 pentominoes:1; 3x4x5 pentominoes:1; 3x3x3 soma:1; "
    "10x12 pentominoes:2; 5x8 tetrominoes:2; 15x15 Y5; 9x15 Y5; 5x5x5 N5; 5x5x5 Y5; 15x21 L5; "
    "14x18 T4; 40x40 T4; 30x30 L3; 24x24 G6; 9x12 G6; 23x24 Y6; 16x18 C6; 14x14 P7; 60x60 I2",
    "count": "6x10 pentominoes:1; 3x20 pentominoes:1; 2x5x6 pentominoes:1; 3x3x3 soma:1; "
    "5x8 tetrominoes:2; 10x15 Y5; 15x15 Y5; 5x5x5 N5; 16x16 T4; 12x12 L3; 9x12 trominoes; "
    "18x18 I3; 12x24 G6; 24x24 G6; 16x18 C6; 40x40 I2; 4x4x4 I2; 6x3000 I3",
}
RULED = {
    "solve": "20x20 I2 tatami; 18x18 I3 fault-free; 6x10 pentominoes:1 fault-free",
    "count": "10x13 I2 tatami; 9x9 I3 fault-free; 3x20 pentominoes:1 fault-free",
}
#: The squares from 1 to n, in a rectangle with room to spare or just too little.
SQUARES = {"solve": [(7, 11, 14), (8, 14, 15), (8, 13, 16), (10, 15, 27)], "count": [(6, 9, 11)]}
#: Variables of a random 3-SAT formula, near the threshold.
REDUCTIONS = {"solve": (8, 12, 16, 20), "count": (6, 9, 12)}


def puzzle(text):
    board, pieces, *rules = text.split()
    shape = SHAPES.get(pieces, "").split("/")
    cells = [(r, c) for r, row in enumerate(shape) for c, x in enumerate(row) if x == "#"]
    pieces = [Piece(pieces, cells)] if cells else pieces
    return replace(tilesat.load(board, pieces, rules=rules), name=text.strip())


def squares(n, *size):
    board = Board(size, optional=itertools.product(*map(range, size)))
    pieces = [f"{side}x{side}:1" for side in range(1, n + 1)]
    return tilesat.Instance(board, pieces, name=f"squares 1 to {n} in {board.label}")


def reduction(n, seed):
    rng = random.Random(seed)
    picks = (rng.sample(range(1, n + 1), 3) for _ in range(4 * n))
    clauses = [[v * rng.choice((1, -1)) for v in pick] for pick in picks]
    return replace(tilesat.reduce(clauses, n), name=f"reduction-3sat-{n}-{seed}")


def instances(question, seed):
    for family, sizes in FAMILIES[question].items():
        yield from (tilesat.generate(family, size, seed) for size in sizes)
    yield from (reduction(n, seed) for n in REDUCTIONS[question])
    yield from map(puzzle, f"{PUZZLES[question]}; {RULED[question]}".split(";"))
    yield from itertools.starmap(squares, SQUARES[question])


def seconds(run):
    return run["seconds"] if run["outcome"] == "answer" else float("inf")


options = read_options(__doc__, timeout=12, seed=8000)
rows, total, behind = [], 0, 0
for question in SINGLES:
    pool = {each.digest: each for each in instances(question, options.seed)}
    rivals = [f"{s}{',' if ':' in s else ':'}presolve=on" for s in SINGLES[question].split()]
    name, asked = f"planner-{question}", {"question": question}
    for run in experiment(name, list(pool.values()), "auto", options, **asked).runs:
        total += 1
        if (own := seconds(run)) > 1:
            limit = round((min(own, options.timeout) - 1) / 2 + 0.05, 1) or 0.1
            report = experiment(
                f"{name}-singles", pool[run["digest"]], rivals, options, timeout=limit, **asked
            )
            best, rival = min((seconds(each), each["solver"]) for each in report.runs)
            behind += (lost := 2 * best + 1 < own)
            verdict = f"{rival[: -len(':presolve=on')]}, {best:.2f}" if lost else "none"
            rows.append([question, run["instance"], f"{own:.2f}", verdict])
show_rows(["question", "instance", "`auto`", "far quicker solver"], rows)
print(f"`auto` keeps up on {total - behind} of {total}, and takes over 1 s on {len(rows)}.")
