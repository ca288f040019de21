"""Write a SAT Competition submission: a published set of 20 CNFs, with the times on each.

The competition wants at least 10 that are interesting: MiniSat does not solve them in a minute, and
the entrant's own solver does in an hour. If the measurement does not show that, the exit status is
1.
"""

import argparse
from pathlib import Path

import tilesat

#: The family, size and seed of each formula.
MEMBERS = [
    *[("planted", 54, 1), ("planted", 54, 3), ("sheared", 48, 1), ("perturbed", 54, 1)],
    *[("spaced", 30, 2), ("spaced", 36, 1), ("spaced", 42, 1), ("spaced", 48, 1)],
    *[("mutilated", 21, 0), ("mutilated", 24, 0), ("pierced", 21, 1), ("pierced", 21, 2)],
    *[("twisted", 21, seed) for seed in (1, 2, 3, 5, 6, 7, 8, 9)],
]
#: The competition wants so many interesting formulas.
INTERESTING = 10

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?", type=Path, default="results/sat_competition")
parser.add_argument("--solver", default="dimacs:minisat", help="or PySAT's sat:minisat22")
parser.add_argument("--timeout", type=float, default=60)
parser.add_argument("--own", default="sat:kissat404", help="the entrant's, as dimacs:PROGRAM")
parser.add_argument("--own-timeout", type=float, default=3600)
parser.add_argument("--jobs", type=int, default=1)
args = parser.parse_args()

regions, submission = args.folder / "regions", args.folder / "set"
regions.mkdir(parents=True, exist_ok=True)
for instance in (tilesat.generate(*member) for member in MEMBERS):
    tilesat.save(instance, regions / f"{instance.name}.json")
tilesat.label(regions, timeout=600, jobs=args.jobs)
tilesat.publish(regions, submission, jobs=args.jobs)

shared = {"output": args.folder / "runs.jsonl", "limit_by": "cpu", "jobs": args.jobs}
minisat_runs = tilesat.bench(submission, args.solver, timeout=args.timeout, **shared)
own_runs = tilesat.bench(submission, args.own, timeout=args.own_timeout, **shared)
hard = {run["instance"] for run in minisat_runs if run["outcome"] == "timeout"}
interesting = hard & {run["instance"] for run in own_runs if run["outcome"] == "answer"}

print("| formula | MiniSat | own solver |\n| --- | ---: | ---: |")
for runs in zip(minisat_runs, own_runs, strict=True):
    times = [f"{r['cpu_seconds']:.1f}" if r["outcome"] == "answer" else r["outcome"] for r in runs]
    print("|", " | ".join([runs[0]["instance"], *times]), "|")
print(
    f"{len(hard)} of {len(MEMBERS)} outlast MiniSat; {args.own} solves {len(interesting)} of them"
)
raise SystemExit(0 if len(interesting) >= INTERESTING else 1)
