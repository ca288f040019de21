"""Run the differential tester for as long as one likes. Needs the extra ``test``.

It stops at the first difference, shrinks it, prints the call that repeats it, and exits with 1.
"""

import argparse
import itertools
import math
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

import differential
from differential.covers import draw_cover_case

SEEDS_A_ROUND = 100

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=0, help="the first seed; each draws one case")
parser.add_argument("--comparisons", type=int, default=math.inf, help="stop after so many")
parser.add_argument("--minutes", type=float, default=math.inf, help="stop after so long")
options = parser.parse_args()

total = Counter()
seen = set()
end = time.monotonic() + 60 * options.minutes
try:
    for seed in itertools.count(options.seed, SEEDS_A_ROUND):
        total += differential.run(range(seed, seed + SEEDS_A_ROUND), seen=seen)
        a_fifth = range(seed, seed + SEEDS_A_ROUND, 5)
        total += differential.run(a_fifth, seen=seen, draw=draw_cover_case)
        print(f"seeds below {seed + SEEDS_A_ROUND}: {total.total():,} comparisons", file=sys.stderr)
        if total.total() >= options.comparisons or time.monotonic() > end:
            break
except differential.Difference as difference:
    sys.exit(f"a seed from {seed} to {seed + SEEDS_A_ROUND - 1} finds a difference:\n{difference}")
except KeyboardInterrupt:
    print("interrupted; the last round is not counted", file=sys.stderr)
for (solver, question), number in sorted(total.items()):
    print(f"{solver:16} {question:10} {number:9,}")
print(f"{total.total():,} distinct comparisons, and no difference")
