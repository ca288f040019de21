"""Count the tilings of a square, and confirm each count by another route.

The count folds its states and meets in the middle, in 64-bit limbs. The check sweeps the whole
board without symmetry, and modulo a prime, which is other arithmetic.
"""

import argparse
import sys

import tilesat

PRIME = 2**61 - 1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pieces", nargs="?", default="I3")
parser.add_argument("sides", nargs="*", type=int, default=[21, 24])
parser.add_argument("--jobs", type=int, default=1)
options = parser.parse_args()

print("| side | sweep | count | states | seconds | peak GB |", "| --- " * 6 + "|", sep="\n")
for side in options.sides:
    counts = []
    for solver, mod in ("profile:symmetry=on", None), ("profile:rows,symmetry=off", PRIME):
        limits = {"jobs": options.jobs, "memory": 20}
        result = tilesat.count((side, side), options.pieces, mod=mod, solver=solver, **limits)
        if not isinstance(result, tilesat.Counted):
            sys.exit(f"side {side}: out of {result.cause}")
        counts.append(result.count)
        sweep, memory = "whole, mod 2^61 - 1" if mod else "halves", result.stats["peak_memory"]
        cells = side, sweep, result.count, f"{result.stats['states']:.2e}", f"{result.seconds:.1f}"
        print("|", " | ".join(map(str, [*cells, f"{memory / 1e9:.2f}"])), "|", flush=True)
    if counts[0] % PRIME != counts[1]:
        sys.exit(f"side {side}: the two sweeps disagree")
