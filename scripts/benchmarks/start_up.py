"""Time whole commands beside the floor, which is a Python that imports numpy and click.

Each time is the median of some rounds. `warm` has the kernels cached. `first` starts each command
with an empty cache, and gives the seconds that this adds. Run it in the root of the repository.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TILESAT = str(Path(sys.executable).with_name("tilesat"))
FLOOR = [sys.executable, "-c", "import numpy, click"]
MAIN_JOB = "solve instances/suite/planted-42-1.json"
SMALL_JOBS = [
    "export 6x6",
    "count 8x8 -p I2",
    "count 2x250 -p I2,O4",
    "count 6x6 -p I2 --rule fault-free",
    "count 12x12",
    "solve 6x6",
    "solve 8x8 -p I2",
    "solve 12x12",
    "solve 6x10 -p pentominoes:1",
]
JOBS_WITH_KERNELS = [
    MAIN_JOB,
    "solve 60x60",
    "count 18x18",
    "count 14x14 -p I2 --mod 1000",
    "count 40x40 -p I2",
    "count 4x1000000 -p I2,L3 --mod 1000",
    "count 6x10 -p pentominoes:1",
    "count 2x5x6 -p pentominoes:1",
    "optimize 9x9 -p T4 --goal max-cover",
    "sample 9x9",
    "estimate 24x24 --error 1",
    "paths 8x8",
    "generate planted --size 30 --seed 1",
    "solve instances/suite/spaced-42-1.json --certify",
]


def seconds_of(words, **variables):
    began = time.perf_counter()
    subprocess.run(words, capture_output=True, check=True, env=os.environ | variables)
    return time.perf_counter() - began


def warm(rounds):
    jobs = [*SMALL_JOBS, MAIN_JOB, "count 6x10 -p pentominoes:1"]
    commands = {"floor": FLOOR} | {job: [TILESAT, *job.split()] for job in jobs}
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, words in commands.items():
            times[name].append(seconds_of(words))
    floor = statistics.median(times["floor"])
    for name, each in times.items():
        median = statistics.median(each)
        print(f"| `{name}` | {median:.2f} | {median / floor:.1f} |")


def first_and_later(job):
    with tempfile.TemporaryDirectory() as cache:
        words = [TILESAT, *job.split()]
        return [seconds_of(words, NUMBA_CACHE_DIR=cache) for _ in range(2)]


def first(rounds):
    jobs = [*JOBS_WITH_KERNELS, "compile --jobs 1", "compile --jobs 2"]
    times = {job: [] for job in jobs}
    for _ in range(rounds):
        for job in jobs:
            times[job].append(first_and_later(job))
    for job, pairs in times.items():
        first_time, later = map(statistics.median, zip(*pairs, strict=True))
        print(f"| `{job}` | {max(0, first_time - later):.1f} | {later:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["warm", "first"])
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    if options.table == "warm":
        warm(options.rounds)
    else:
        first(options.rounds)


if __name__ == "__main__":
    main()
