"""Count the tilings of a square, and confirm each count by another route.

The count folds its states and meets in the middle, in 64-bit limbs. The check sweeps the whole
board without symmetry, and modulo a prime, which is other arithmetic.
"""

import argparse
import sys

import tilesat

PRIME = 2**61 - 1


def sweep(side, name, options, *, solver, mod=None):
    """Count the tilings of a square, print a row of the table, and return the count."""
    result = tilesat.count(
        (side, side), options.pieces, mod=mod, solver=solver, jobs=options.jobs, memory=20
    )
    if not isinstance(result, tilesat.Counted):
        sys.exit(f"side {side}: out of {result.cause}")
    gigabytes = result.stats["peak_memory"] / 1e9
    print(
        f"| {side} | {name} | {result.count} | {result.stats['states']:.2e} "
        f"| {result.seconds:.1f} | {gigabytes:.2f} |",
        flush=True,
    )
    return result.count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces", nargs="?", default="I3")
    parser.add_argument("sides", nargs="*", type=int, default=[21, 24])
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    print("| side | sweep | count | states | seconds | peak GB |")
    print("| --- | --- | --- | --- | --- | --- |")
    for side in options.sides:
        count = sweep(side, "halves", options, solver="profile:symmetry=on")
        residue = sweep(
            side, "whole, mod 2^61 - 1", options, solver="profile:rows,symmetry=off", mod=PRIME
        )
        if count % PRIME != residue:
            sys.exit(f"side {side}: the two sweeps disagree")


if __name__ == "__main__":
    main()
