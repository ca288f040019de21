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
#: Pieces that have no name in tilesat, with a slash between their rows.
SHAPES = {"G6": ".#./##./###", "Y6": "#./##/#./#./#.", "C6": "#./##/##/#.", "P7": "##./###/##."}
#: Each is a board, its pieces, and in `RULED` a rule.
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


def drawn_piece(name):
    """Return one of the `SHAPES`."""
    cells = []
    for row, marks in enumerate(SHAPES[name].split("/")):
        cells += [(row, col) for col, mark in enumerate(marks) if mark == "#"]
    return Piece(name, cells)


def puzzle(text):
    """Return the instance that one of the `PUZZLES` or `RULED` spells."""
    board, pieces, *rules = text.split()
    if pieces in SHAPES:
        pieces = [drawn_piece(pieces)]
    return replace(tilesat.load(board, pieces, rules=rules), name=text.strip())


def squares(n, rows, cols):
    """Return the task to fit the squares from 1 to ``n`` into a rectangle."""
    board = Board((rows, cols), optional=itertools.product(range(rows), range(cols)))
    pieces = [f"{side}x{side}:1" for side in range(1, n + 1)]
    return tilesat.Instance(board, pieces, name=f"squares 1 to {n} in {board.label}")


def reduction(n, seed):
    """Return the region of a random 3-SAT formula in ``n`` variables."""
    rng = random.Random(seed)
    clauses = []
    for _ in range(4 * n):
        variables = rng.sample(range(1, n + 1), 3)
        clauses.append([variable * rng.choice((1, -1)) for variable in variables])
    return replace(tilesat.reduce(clauses, n), name=f"reduction-3sat-{n}-{seed}")


def instances(question, seed):
    for family, sizes in FAMILIES[question].items():
        for size in sizes:
            yield tilesat.generate(family, size, seed)
    for n in REDUCTIONS[question]:
        yield reduction(n, seed)
    for text in [*PUZZLES[question].split(";"), *RULED[question].split(";")]:
        yield puzzle(text)
    for n, rows, cols in SQUARES[question]:
        yield squares(n, rows, cols)


def seconds(run):
    return run["seconds"] if run["outcome"] == "answer" else float("inf")


def with_presolve(solver):
    separator = "," if ":" in solver else ":"
    return f"{solver}{separator}presolve=on"


def far_quicker(instance, question, auto_seconds, options):
    """Return the single solver that `auto` does not keep up with, and its time, if there is one."""
    time_to_win = (min(auto_seconds, options.timeout) - 1) / 2
    limit = max(round(time_to_win + 0.05, 1), 0.1)
    rivals = [with_presolve(solver) for solver in SINGLES[question].split()]
    name = f"planner-{question}-singles"
    report = experiment(name, instance, rivals, options, timeout=limit, question=question)
    best, rival = min((seconds(run), run["solver"]) for run in report.runs)
    if auto_seconds <= 2 * best + 1:
        return None
    return f"{rival[: -len(':presolve=on')]}, {best:.2f}"


def main():
    options = read_options(__doc__, timeout=12, seed=8000)
    rows = []
    total = 0
    behind = 0
    for question in SINGLES:
        by_digest = {instance.digest: instance for instance in instances(question, options.seed)}
        distinct = list(by_digest.values())
        report = experiment(f"planner-{question}", distinct, "auto", options, question=question)
        total += len(report.runs)
        for run in report.runs:
            if seconds(run) <= 1:
                continue
            winner = far_quicker(by_digest[run["digest"]], question, seconds(run), options)
            if winner:
                behind += 1
            rows.append([question, run["instance"], f"{seconds(run):.2f}", winner or "none"])
    show_rows(["question", "instance", "`auto`", "far quicker solver"], rows)
    print(f"`auto` keeps up on {total - behind} of {total}, and takes over 1 s on {len(rows)}.")


if __name__ == "__main__":
    main()
