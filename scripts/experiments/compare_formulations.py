"""From nothing to a paper's tables and figures: three formulations, each on three back ends.

python scripts/experiments/compare_formulations.py [FOLDER]

It uses the public API alone. Runs are limited by CPU time, and logged, so a second call only
redraws.
"""

import argparse
from pathlib import Path

import tilesat

SIZES = {"spaced": range(24, 43, 6), "planted": range(24, 55, 10), "twisted": range(15, 25, 3)}
BACK_ENDS = {"cadical195": "CaDiCaL", "glucose4": "Glucose", "kissat404": "Kissat"}
FORMULATIONS = {
    "formulation=cover": "cover",
    "formulation=height": "height",
    "dominance=on": "dominance",
}
LABELS = {
    f"sat:{back_end},{setting}": f"{formulation}, {name}"
    for setting, formulation in FORMULATIONS.items()
    for back_end, name in BACK_ENDS.items()
}

parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
parser.add_argument("folder", nargs="?", type=Path, default=Path("results/formulations"))
parser.add_argument("--timeout", type=float, default=3, help="CPU seconds for each run")
parser.add_argument("--seeds", type=int, default=5, help="instances of each family and size")
parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
args = parser.parse_args()

seeds = range(9000, 9000 + args.seeds)
distinct = {}  # Two seeds may give the same small instance.
for family, sizes in SIZES.items():
    for size in sizes:
        for seed in seeds:
            instance = tilesat.generate(family, size, seed)
            distinct[instance.digest] = instance
runs = tilesat.bench(
    distinct.values(),
    list(LABELS),
    output=args.folder / "runs.jsonl",
    timeout=args.timeout,
    limit_by="cpu",
    jobs=args.jobs,
)

report = tilesat.report(runs, args.folder / "report.html", clock="cpu_seconds", labels=LABELS)
print(report.summary, end="\n\n")
for table in "ranking", "comparisons", "growth":
    report.save(args.folder / f"{table}.tex", table=table)
    print(report.markdown(table))
print(report.conclusion, report.method, *report.notes, sep="\n")

cadical = {strategy: label for strategy, label in LABELS.items() if "cadical" in strategy}
cadical_runs = [run for run in runs if run["solver"] in cadical]
cadical_report = tilesat.report(cadical_runs, clock="cpu_seconds", labels=cadical)
for ending in "pdf", "svg":
    report.save(args.folder / f"cactus.{ending}")
    cadical_report.save(args.folder / f"growth.{ending}", plot="size", xlabel="side")
    pair = "height, CaDiCaL", "cover, CaDiCaL"
    cadical_report.save(args.folder / f"scatter.{ending}", plot="scatter", pair=pair)
raise SystemExit(1 if report.disagreements else 0)
