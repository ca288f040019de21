"""tilesat beside compiled specialists, on one core. Give the path of each program that you have.

Each side is a whole command. The sides take turns, and the best round of each counts. A packing is
sought three times, with other seeds or orders of the pieces, and the median counts. The exit status
is 1 if answers differ.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tilesat
from tilesat import Board

#: No run takes more than so many seconds.
CAP = 20


class Timed(NamedTuple):
    """What a side answers, or ``None`` if it was cut off, and how long it takes."""

    answer: int | None
    seconds: float
    #: The seconds of tilesat's that are not start-up.
    solving: float = 0


def holed(size, corner, hole):
    """Return the grid of a rectangle, less a rectangular hole."""
    grid = np.ones(size, bool)
    top, left = corner
    rows, cols = hole
    grid[top : top + rows, left : left + cols] = False
    return grid


#: The beam's scores were tuned on the first two.
HEXOMINO_BOARDS = {
    "15x15 less 3x5": holed((15, 15), (6, 5), (3, 5)),
    "a staircase of side 20": np.tri(20, dtype=bool),
    "13x17 less 1x11": holed((13, 17), (6, 3), (1, 11)),
    "9x25 less 3x5": holed((9, 25), (3, 10), (3, 5)),
    "a parallelogram of 14 rows": np.tri(14, 28, 14, bool) & ~np.tri(14, 28, -1, bool),
}


def xyz(numbers, flat):
    """Return a cell or a size in polycube's axes, whose x is our last. In 2D, z is ``flat``."""
    if len(numbers) == 2:
        return numbers[1], numbers[0], flat
    return tuple(reversed(numbers))


def definition(instance, order):
    """Return a puzzle in the format of polycube. An ``order`` other than 0 shuffles the pieces."""

    def layout(cells):
        return ", ".join(" ".join(map(str, xyz(cell, flat=0))) for cell in cells)

    x, y, z = xyz(instance.board.size, flat=1)
    pieces = list(instance.pieces)
    if order:
        random.Random(order).shuffle(pieces)
    lines = [f"D:xDim={x}:yDim={y}:zDim={z}"]
    lines += [f"C:name={piece.name}:layout={layout(piece.cells)}" for piece in pieces]
    if instance.board.holes:
        lines.append(f"C:name=holes:type=S:layout={layout(sorted(instance.board.holes))}")
    return "\n".join([*lines, "~D", ""])


def first_number(lines, pattern):
    """Return the number in the first line that matches a pattern, or ``None``."""
    for line in lines:
        if found := re.match(pattern, line):
            return int(found[1])
    return None


def program(words, pattern, text=""):
    """Return the first number that a program prints in a ``pattern``, and how soon it does."""
    with tempfile.TemporaryFile("w+") as given:
        given.write(text)
        given.seek(0)
        began = time.perf_counter()
        command = ["timeout", str(CAP), "stdbuf", "-oL", *words]
        pipes = {"stdin": given, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, text=True, **pipes) as process:
            number = first_number(process.stdout, pattern)
            seconds = time.perf_counter() - began
            process.terminate()
    return Timed(number, seconds)


def polycube_packs(path, flags, instance, order):
    words = [path, *flags.split(), "--"]
    return program(words, r"# --- SOLUTION (1)", definition(instance, order))


def polycube_counts(path, flags, instance):
    words = [path, "-q", "-i", *flags.split(), "--"]
    return program(words, r"UNIQUE=(\d+)", definition(instance, order=0))


def no_overlap(seed):
    script = Path(__file__).with_name("squares_by_cpsat.py")
    return program([sys.executable, str(script), str(seed)], r"packed (\d)")


def command(verb, instance, *flags):
    """Run tilesat on one core, and return its answer: a count, or 1 for a tiling."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "instance.json")
        tilesat.save(instance, path)
        tool = Path(sys.executable).with_name("tilesat")
        began = time.perf_counter()
        printed = subprocess.check_output([tool, verb, path, *flags, "--jobs", "1", "--json"])
        seconds = time.perf_counter() - began
    result = json.loads(printed)
    answer = result["status"] == "tileable" if verb == "solve" else result["count"]
    return Timed(int(answer), seconds, result["seconds"])


def solved(instance, strategy, seed):
    """Solve with tilesat. The ``strategy`` has a place for the seed."""
    return command("solve", instance, "--solver", strategy.format(seed=seed))


def scaled(side, factor, share=1):
    """Multiply a peer's count by the symmetry that it broke, and credit it with any it did not."""
    count, seconds, _ = side()
    return Timed(None if count is None else count * factor, seconds * share)


class Table:
    """Prints a row for each job whose name holds ``match``. The sides take turns."""

    def __init__(self, match):
        self.match = match
        print("| job | peer | its seconds | tilesat's | ratio | tilesat's, less start-up |")
        print("| --- | --- | ---: | ---: | ---: | ---: |")

    def count(self, job, peer, ours, theirs, rounds):
        if self.match in job:
            turns = [(ours(), theirs()) for _ in range(rounds)]
            self.show(job, peer, turns, choose=min)

    def pack(self, job, peer, ours, theirs):
        if self.match in job:
            turns = [(ours(seed), theirs(seed)) for seed in range(3)]
            self.show(job, peer, turns, choose=statistics.median)

    def show(self, job, peer, turns, choose):
        ours, theirs = zip(*turns, strict=True)
        expected = ours[0].answer
        if any(run.answer not in (expected, None) for run in [*ours, *theirs]):
            raise SystemExit(f"{job}: the answers differ, {ours} against {theirs}")
        own = choose(run.seconds for run in ours)
        other = choose(run.seconds for run in theirs)
        over = "over " if other >= CAP else ""
        solving = choose(run.solving for run in ours)
        figures = [f"{over}{other:.2g}", f"{own:.2g}", f"{over}{other / own:.2g}", f"{solving:.2g}"]
        print("|", " | ".join([job, peer, *figures]), "|", flush=True)


def against_polycube(table, path):
    flags = "-P -V -v20 -m8 -b5"
    for name, grid in HEXOMINO_BOARDS.items():
        puzzle = tilesat.load(Board.from_grid(grid), "hexominoes:1")
        ours = partial(solved, puzzle, "auto:seed={seed}")
        theirs = partial(polycube_packs, path, flags, puzzle)
        table.pack(f"hexominoes, {name}", f"polycube `{flags}`", ours, theirs)

    flags = "-rX5 -R -V -m11 -b11"
    flat = tilesat.load("6x10", "pentominoes:1")
    ours = partial(command, "count", flat)
    theirs = partial(scaled, partial(polycube_counts, path, flags, flat), factor=4)
    table.count("pentominoes, 6x10", f"polycube `{flags}`", ours, theirs, rounds=20)

    flags = "-rX5 -R -u -V -m8 -e6 -b3"
    solid = tilesat.load("3x4x5", "pentominoes:1")
    ours = partial(command, "count", solid)
    theirs = partial(scaled, partial(polycube_counts, path, flags, solid), factor=4, share=1 / 2)
    table.count("pentominoes, 3x4x5", f"polycube `{flags}`, halved", ours, theirs, rounds=10)


def against_pentomino(table, path):
    flags = "-q -u -s optimized-small"
    ours = partial(command, "count", tilesat.load("6x10", "pentominoes:1"))
    distinct = partial(program, [path, *flags.split()], r"Found (\d+)")
    theirs = partial(scaled, distinct, factor=4)
    table.count("pentominoes, 6x10", f"pentomino `{flags}`", ours, theirs, rounds=20)


def against_ggcount(table, path):
    for side, rounds in (14, 10), (16, 4):
        ours = partial(command, "paths", tilesat.load(f"{side}x{side}"))
        theirs = partial(program, [path, "-c", "-h", str(side - 1)], r"(\d+)$")
        table.count(f"Hamiltonian cycles, {side}x{side}", "GGCount `-c -h`", ours, theirs, rounds)


def against_no_overlap(table):
    squares = tilesat.load("23x29", [f"{side}x{side}:1" for side in range(1, 13)], gaps=True)
    strategies = {
        "`auto`": "auto:seed={seed}",
        "intervals": "cpsat:formulation=intervals,presolve=off,seed={seed}",
    }
    for name, strategy in strategies.items():
        job = f"squares 1 to 12 in 23x29, by {name}"
        ours = partial(solved, squares, strategy)
        table.pack(job, "CP-SAT, `add_no_overlap_2d`", ours, no_overlap)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only jobs whose names hold this")
    parser.add_argument("--polycube", help="Matthew Busche's polycube")
    parser.add_argument("--pentomino", help="the command of sugyan/pentomino")
    parser.add_argument("--ggcount", help="ggcount_single, of kunisura/GGCount")
    options = parser.parse_args()

    table = Table(options.match)
    if options.polycube:
        against_polycube(table, options.polycube)
    if options.pentomino:
        against_pentomino(table, options.pentomino)
    if options.ggcount:
        against_ggcount(table, options.ggcount)
    against_no_overlap(table)


if __name__ == "__main__":
    main()
