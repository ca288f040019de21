"""Count the tilings of a 3n x 3n square by 3-bars (OEIS A139772), and confirm each count.

The count is swept along diagonals, in 64-bit limbs. The check is swept row by row, which meets
other states, and modulo a prime, which is other arithmetic.
"""

import argparse
import sys

import tilesat

PRIME = 2**61 - 1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sides", nargs="*", type=int, default=[21, 24])
parser.add_argument("--jobs", type=int, default=1)
options = parser.parse_args()

print("| side | sweep | count | states | seconds | peak GB |", "| --- " * 6 + "|", sep="\n")
for side in options.sides:
    counts = []
    for order, mod in (("diagonals", None), ("rows", PRIME)):
        result = tilesat.count(
            (side, side), "I3", mod=mod, solver=f"profile:{order}", jobs=options.jobs, memory=20
        )
        if not isinstance(result, tilesat.Counted):
            sys.exit(f"side {side}: out of {result.cause}")
        counts.append(result.count)
        sweep, memory = order + (", mod 2^61 - 1" if mod else ""), result.stats["peak_memory"]
        cells = side, sweep, result.count, f"{result.stats['states']:.2e}", f"{result.seconds:.1f}"
        print("|", " | ".join(map(str, [*cells, f"{memory / 1e9:.2f}"])), "|", flush=True)
    if counts[0] % PRIME != counts[1]:
        sys.exit(f"side {side}: the two sweeps disagree")
