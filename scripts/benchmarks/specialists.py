"""tilesat beside compiled specialists, on one core. Give the path of each program that you have.

The sides take turns, and the best round of each counts. A packing is sought three times, with other
seeds or orders of the pieces, and the median counts. The exit status is 1 if answers differ.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import time
from functools import partial

import numpy as np
from ortools.sat.python import cp_model

import tilesat
from tilesat import Board

CAP = 20


def holed(size, corner, hole):
    grid = np.ones(size, bool)
    grid[tuple(slice(x, x + side) for x, side in zip(corner, hole, strict=True))] = False
    return grid


#: The beam's scores were tuned on the first two.
HEXOMINO_BOARDS = {
    "15x15 less 3x5": holed((15, 15), (6, 5), (3, 5)),
    "a staircase of side 20": np.tri(20, dtype=bool),
    "13x17 less 1x11": holed((13, 17), (6, 3), (1, 11)),
    "9x25 less 3x5": holed((9, 25), (3, 10), (3, 5)),
    "a parallelogram of 14 rows": np.tri(14, 28, 14, bool) & ~np.tri(14, 28, -1, bool),
}


def definition(instance, order):
    """Return a puzzle in the format of polycube, whose x runs along the last axis."""

    def layout(cells):
        return ", ".join(" ".join(map(str, (*cell[::-1], 0)[:3])) for cell in cells)

    x, y, z = (*instance.board.size[::-1], 1)[:3]
    pieces = list(instance.pieces)
    if order:
        random.Random(order).shuffle(pieces)
    lines = [f"D:xDim={x}:yDim={y}:zDim={z}"]
    lines += [f"C:name={piece.name}:layout={layout(piece.cells)}" for piece in pieces]
    if instance.board.holes:
        lines.append(f"C:name=holes:type=S:layout={layout(sorted(instance.board.holes))}")
    return "\n".join([*lines, "~D", ""])


def program(words, pattern, text=""):
    """Return the first number that a program prints in a ``pattern``, and how soon it does."""
    with tempfile.TemporaryFile("w+") as given:
        given.write(text)
        given.seek(0)
        began = time.perf_counter()
        command = ["timeout", str(CAP), "stdbuf", "-oL", *words]
        pipes = {"stdin": given, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, text=True, **pipes) as process:
            found = next(filter(None, (re.match(pattern, line) for line in process.stdout)), None)
            seconds = time.perf_counter() - began
            process.terminate()
    return found and int(found[1]), seconds


def polycube(flags, instance, order=0):
    pattern = r"UNIQUE=(\d+)" if "-q" in flags else r"# --- SOLUTION (1)"
    return program([options.polycube, *flags.split(), "--"], pattern, definition(instance, order))


def no_overlap(seed):
    """The plain model: two intervals for each square, and one worker."""
    began, model = time.perf_counter(), cp_model.CpModel()
    axes = [
        [
            model.new_fixed_size_interval_var(model.new_int_var(0, length - side, ""), side, "")
            for side in range(1, 13)
        ]
        for length in (23, 29)
    ]
    model.add_no_overlap_2d(*axes)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    return int(solver.solve(model) == cp_model.OPTIMAL), time.perf_counter() - began


def solved(instance, solver, seed):
    result = tilesat.solve(instance, solver=f"{solver}seed={seed}", timeout=CAP)
    return int(result.status == "tileable"), result.seconds


def counted(question, *arguments):
    result = question(*arguments)
    return result.count, result.seconds


def scaled(side, factor, share=1):
    """Multiply a peer's count by the symmetry that it broke, and credit it with any it did not."""
    count, seconds = side()
    return count and count * factor, seconds * share


def show(job, peer, ours, theirs, choose):
    if {answer for answer, _ in [*ours, *theirs]} - {ours[0][0], None}:
        raise SystemExit(f"{job}: the answers differ, {ours} against {theirs}")
    own, other = (choose(seconds for _, seconds in side) for side in (ours, theirs))
    over = "over " * (other >= CAP)
    cells = job, peer, f"{over}{other:.3g}", f"{own:.3g}", f"{over}{other / own:.1f}"
    print("|", " | ".join(cells), "|", flush=True)


def count(job, peer, ours, theirs, rounds):
    if options.match in job:
        show(job, peer, *zip(*[(ours(), theirs()) for _ in range(rounds)], strict=True), min)


def pack(job, peer, ours, theirs):
    if options.match in job:
        turns = [(ours(n), theirs(n)) for n in range(3)]
        show(job, peer, *zip(*turns, strict=True), statistics.median)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("match", nargs="?", default="", help="only jobs whose names hold this")
parser.add_argument("--polycube", help="Matthew Busche's polycube")
parser.add_argument("--pentomino", help="the command of sugyan/pentomino")
parser.add_argument("--ggcount", help="ggcount_single, of kunisura/GGCount")
options = parser.parse_args()

print("| job | peer | its seconds | tilesat's | ratio |\n| --- | --- | ---: | ---: | ---: |")
flat, solid = (tilesat.load(size, "pentominoes:1") for size in ("6x10", "3x4x5"))
in_flat, in_solid = (partial(counted, tilesat.count, each) for each in (flat, solid))
if options.polycube:
    for name, grid in HEXOMINO_BOARDS.items():
        puzzle, flags = tilesat.load(Board.from_grid(grid), "hexominoes:1"), "-P -V -v20 -m8 -b5"
        sides = partial(solved, puzzle, "auto:"), partial(polycube, flags, puzzle)
        pack(f"hexominoes, {name}", f"polycube `{flags}`", *sides)
    theirs = partial(polycube, "-q -i " + (flags := "-rX5 -R -V -m11 -b11"), flat)
    count("pentominoes, 6x10", f"polycube `{flags}`", in_flat, partial(scaled, theirs, 4), 100)
    theirs = partial(polycube, "-q -i " + (flags := "-rX5 -R -u -V -m8 -e6 -b3"), solid)
    halved = partial(scaled, theirs, 4, 1 / 2)
    count("pentominoes, 3x4x5", f"polycube `{flags}`, halved", in_solid, halved, 10)
if options.pentomino:
    flags = "-q -u -s optimized-small"
    theirs = partial(program, [options.pentomino, *flags.split()], r"Found (\d+)")
    count("pentominoes, 6x10", f"pentomino `{flags}`", in_flat, partial(scaled, theirs, 4), 100)
if options.ggcount:
    for side, rounds in (14, 10), (16, 4):
        theirs = partial(program, [options.ggcount, "-c", "-h", str(side - 1)], r"(\d+)$")
        ours = partial(counted, tilesat.paths, (side, side), "cycle")
        count(f"Hamiltonian cycles, {side}x{side}", "GGCount `-c -h`", ours, theirs, rounds)
squares = tilesat.load("23x29", [f"{side}x{side}:1" for side in range(1, 13)], gaps=True)
for solver, name in ("auto:", "`auto`"), ("cpsat:formulation=intervals,presolve=off,", "intervals"):
    job = f"squares 1 to 12 in 23x29, by {name}"
    pack(job, "CP-SAT, `add_no_overlap_2d`", partial(solved, squares, solver), no_overlap)
