"""Time large counts of paths, or with --strips those of strips and determinants.

    python scripts/benchmarks/large_counts.py [--strips] [--only TEXT] [--timeout S] [--jobs N]

The table goes to standard output, and the whole counts are appended to results/large-counts.jsonl.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import tilesat

LOG = Path("results/large-counts.jsonl")

PATHS = {
    "cycles, 14x14": partial(tilesat.paths, "14x14"),
    "cycles, 16x16": partial(tilesat.paths, "16x16"),
    "corner to corner, 17x17": partial(tilesat.paths, "17x17", "path", start=(0, 0), end=(16, 16)),
    "paths with free ends, 16x16": partial(tilesat.paths, "16x16", "path"),
    "cycles, 20x20": partial(tilesat.paths, "20x20"),
}
strip = partial(tilesat.count, solver="strip")
determinant = partial(tilesat.count, pieces="I2", solver="determinant")
STRIPS = {
    "dominoes, 12 x 10^18, modulo 10^9 + 7": partial(strip, (12, 10**18), "I2", mod=10**9 + 7),
    "2x2 and L3, 10 x 10^9, modulo 10^9 + 7": partial(strip, (10, 10**9), "2x2,L3", mod=10**9 + 7),
    "2x2 and L3, 10 x 10^9, modulo 10^6": partial(strip, (10, 10**9), "2x2,L3", mod=10**6),
    "dominoes, 8 x 100,000": partial(strip, (8, 10**5), "I2"),
    "dominoes, 32x32": partial(determinant, "32x32"),
    "dominoes, 64x64": partial(determinant, "64x64"),
    "dominoes, 128x128": partial(determinant, "128x128"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--strips", action="store_true", help="time strips and determinants")
    parser.add_argument("--only", default="", help="run the counts whose name has this text")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for each count")
    parser.add_argument("--jobs", type=int, default=1, help="cores for each count")
    arguments = parser.parse_args()
    LOG.parent.mkdir(exist_ok=True)
    print("| count | answer | seconds | peak MB |\n| --- | --- | --- | --- |")
    counts = STRIPS if arguments.strips else PATHS
    for name, ask in counts.items():
        if arguments.only not in name:
            continue
        row = ask(timeout=arguments.timeout, jobs=arguments.jobs).to_json(explain=True)
        with LOG.open("a") as log:
            print(json.dumps({"format": 1, "name": name, "jobs": arguments.jobs, **row}), file=log)
        answer = row.get("count", "cut off")
        shown = f"{len(answer):,} digits" if len(answer) > 30 else answer
        megabytes = row["stats"]["peak_memory"] / 1e6
        print(f"| {name} | {shown} | {row['seconds']:.2f} | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
