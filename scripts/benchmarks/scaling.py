"""Whole commands, start-up included: small ones, large regions, and the gain from two cores.

Each is run once to fill the caches, and its best of three further runs counts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import tilesat

COMMANDS = [
    "--help",
    "count 8x8 -p I2",
    "solve hole-free-333.json --json",
    "solve hole-free-999.json --json",
    "solve 999x999 --json",
    "solve 1998x1998 --json",
    "solve dominoes.json --json",
    "solve planted-100.json --json",
    *(f"count 21x21 --jobs {jobs} --solver profile" for jobs in (1, 2)),
]


def domino_board(side, holes):
    """Return a square less so many random cells of each colour."""
    cells = np.random.default_rng(1).permutation(np.argwhere(np.ones((side, side))))
    removed = [cells[cells.sum(axis=1) % 2 == colour][:holes] for colour in (0, 1)]
    return tilesat.load(tilesat.Board((side, side), np.concatenate(removed)), "I2")


def run(command, folder):
    """Return the seconds, and the peak megabytes of the largest process."""
    began = time.perf_counter()
    words = [sys.executable, "-m", "tilesat", *command.split()]
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: tilesat {command}")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def write_instances(folder):
    """Write the files that the commands read."""
    for family, side in ("hole-free", 333), ("hole-free", 999), ("planted", 100):
        tilesat.save(tilesat.generate(family, side, 1000), Path(folder, f"{family}-{side}.json"))
    tilesat.save(domino_board(1000, 1000), Path(folder, "dominoes.json"))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        child = os.fork()  # What this process holds would count towards every peak.
        if child == 0:
            write_instances(folder)
            os._exit(0)
        os.waitpid(child, 0)
        print("| `tilesat ...` | seconds | peak MB |\n| --- | ---: | ---: |")
        for command in COMMANDS:
            run(command, folder)
            seconds, megabytes = min(run(command, folder) for _ in range(3))
            print(f"| `{command}` | {seconds:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
