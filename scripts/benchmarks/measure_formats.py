"""Measure the time and memory of reading a large board, and of printing and drawing its tiling.

Each figure is one run of the command, start-up included. Prints a table of docs/measurements.md.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def measure(*arguments: str, output: Path = Path(os.devnull)) -> str:
    """Return the wall-clock time and the peak memory of one command."""
    began = time.perf_counter()
    with output.open("wb") as stream:
        process = subprocess.Popen([sys.executable, "-m", "tilesat", *arguments], stdout=stream)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tilesat {' '.join(arguments)} failed")
    return f"{time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1000:.0f} MB"


def row(side: int, folder: Path) -> list[str]:
    """Return the figures for boards of one side."""
    picture = folder / "board.txt"
    instance = folder / "board.json"
    random = np.random.default_rng(1)
    with picture.open("w") as stream:
        for _ in range(side):
            print("".join(np.where(random.random(side) < 0.05, ".", "#")), file=stream)
    return [
        f"{side}x{side}",
        measure("show", str(picture), "--json", output=instance),
        measure("show", str(instance), "-o", str(folder / "board.png")),
        measure("solve", f"{side}x{side}", "--solver", "kenyon", "--no-presolve", "--json"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sides", nargs="*", type=int, default=[999, 3162], help="multiples of 3")
    sides = parser.parse_args().sides
    print("| board | picture to instance file | instance file to PNG | `solve --json`, no holes |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for side in sides:
            print(f"| {' | '.join(row(side, Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main()
