"""Measure how solving time grows with size in each hard family, and print a Markdown table.

A row ends at the first size that outlasts the time limit. Runs are logged and never repeated.
"""

import argparse
from pathlib import Path

import tilesat

SIZES = {
    "planted": range(30, 121, 12),
    "spaced": range(24, 73, 6),
    "perturbed": range(30, 121, 12),
    "mutilated": range(12, 49, 3),
    "twisted": range(15, 49, 3),
}
#: The LP is what tells the two untileable families apart, so they also meet CP-SAT with its LP on.
SOLVERS = {"sat:cadical195": list(SIZES), "cpsat:linearization_level=2": ["mutilated", "twisted"]}


def growth(solver: str, families: list[str], args: argparse.Namespace) -> dict[str, list[str]]:
    """Return each family's times by size, ending with the first size that gets no answer."""
    rows: dict[str, list[str]] = {family: [] for family in families}
    waiting = {family: list(SIZES[family]) for family in families}
    while any(waiting.values()):
        sizes = {family: rest.pop(0) for family, rest in waiting.items() if rest}
        instances = [tilesat.generate(family, size, args.seed) for family, size in sizes.items()]
        runs = tilesat.bench(
            instances, solver, timeout=args.timeout, jobs=args.jobs, output=args.log
        )
        for (family, size), run in zip(sizes.items(), runs, strict=True):
            if run["outcome"] == "answer":
                rows[family].append(f"{size}: {run['seconds']:.2f} s")
            else:
                how = f"over {args.timeout:g} s" if run["outcome"] == "timeout" else run["outcome"]
                rows[family].append(f"**{size} ({run['cells']:,} cells): {how}**")
                del waiting[family]
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--solver", help="default: CaDiCaL, and CP-SAT on two families")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--log", type=Path, default="results/family_growth.jsonl")
    args = parser.parse_args()
    args.log.parent.mkdir(parents=True, exist_ok=True)
    print("| family | solver | size: time |\n| --- | --- | --- |")
    solvers = {args.solver: list(SIZES)} if args.solver else SOLVERS
    for solver, its_families in solvers.items():
        families = [family for family in args.families if family in its_families]
        for family, times in growth(solver, families, args).items():
            print(f"| `{family}` | `{solver}` | {', '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
