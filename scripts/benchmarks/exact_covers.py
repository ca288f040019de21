"""Count Knuth's kinds of exact cover as whole commands, beside his own programs, on one core.

The programs read DLX text on standard input, as dlx2 and ssxcc do. Each time is the best of two.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tilesat

#: Fifteen clues, row by row.
SUDOKU = ".......12....35......6...7.7.....3.....4..8..1...........12.....8.....4.........."


def pentominoes():
    return tilesat.export("6x10", "pentominoes:1", to="dlx")


def dlx_text(primary, secondary, options):
    items = [*primary, "|", *secondary] if secondary else primary
    return "".join(" ".join(words) + "\n" for words in [items, *options])


def queens(n):
    from_the_middle = sorted(range(n), key=lambda line: abs(2 * line - n + 1))
    lines = [f"{axis}{line}" for line in from_the_middle for axis in "rc"]
    diagonals = [f"{axis}{number}" for axis in "ab" for number in range(2 * n - 1)]
    squares = itertools.product(range(n), repeat=2)
    options = [[f"r{i}", f"c{j}", f"a{i + j}", f"b{i - j + n - 1}"] for i, j in squares]
    return dlx_text(lines, diagonals, options)


def langford_pairs(n):
    digits = range(1, n + 1)
    items = [f"d{digit}" for digit in digits] + [f"s{slot}" for slot in range(2 * n)]
    options = [
        [f"d{digit}", f"s{slot}", f"s{slot + digit + 1}"]
        for digit in digits
        for slot in range(2 * n - digit - 1)
    ]
    return dlx_text(items, [], options)


def sudoku(clues):
    def items_of(cell, digit):
        row, column = divmod(cell, 9)
        box = row // 3 * 3 + column // 3
        return [f"p{row}{column}", f"r{row}{digit}", f"c{column}{digit}", f"b{box}{digit}"]

    given = {
        item for cell, mark in enumerate(clues) if mark != "." for item in items_of(cell, mark)
    }
    every_option = itertools.starmap(items_of, itertools.product(range(81), range(1, 10)))
    options = [option for option in every_option if given.isdisjoint(option)]
    return dlx_text(sorted({item for option in options for item in option}), [], options)


def word_squares(dictionary, side, n_words):
    fitting = re.findall(f"^[a-z]{{{side}}}$", dictionary.read_text(), re.MULTILINE)
    words = random.Random(25).sample(fitting, n_words)
    cells_of = {f"R{i}": [f"{i}{j}" for j in range(side)] for i in range(side)}
    cells_of |= {f"C{j}": [f"{i}{j}" for i in range(side)] for j in range(side)}
    options = [
        [line, *map(":".join, zip(cells, word, strict=True))]
        for line, cells in cells_of.items()
        for word in words
    ]
    return dlx_text(list(cells_of), sorted(set(itertools.chain(*cells_of.values()))), options)


def timed(words, path):
    """Return the best time of a command, and the number of solutions that it prints."""
    times = []
    for _ in range(2):
        with path.open() as text:
            began = time.perf_counter()
            done = subprocess.run(words, stdin=text, capture_output=True, text=True, check=False)
            times.append(time.perf_counter() - began)
    count = re.search(r"(\d+) (?:solution|tiling)", done.stdout + done.stderr)[1]
    return min(times), int(count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", help="such as dlx2 and ssxcc")
    parser.add_argument("--words", type=Path, default=Path("/usr/share/dict/words"))
    options = parser.parse_args()
    problems = {
        "pentominoes, 6x10": pentominoes(),
        "15 queens": queens(15),
        "Langford pairs, n = 13": langford_pairs(13),
        "a sudoku with 15 clues": sudoku(SUDOKU),
        "4x4 squares of 1,200 words": word_squares(options.words, 4, 1200),
    }
    commands = [[program] for program in options.programs]
    commands.append([sys.executable, "-m", "tilesat", "count", "-", "--jobs", "1"])
    print("| problem | solutions |", " | ".join(options.programs), "| tilesat | ratio |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "problem.dlx")
        for name, text in problems.items():
            path.write_text(text)
            seconds, counts = zip(*(timed(words, path) for words in commands), strict=True)
            if len(set(counts)) > 1:
                sys.exit(f"{name}: the counts differ: {counts}")
            times = " | ".join(f"{each:.1f}" for each in seconds)
            print(f"| {name} | {counts[0]:,} | {times} | {min(seconds[:-1]) / seconds[-1]:.1f} |")


if __name__ == "__main__":
    main()
