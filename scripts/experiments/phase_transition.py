"""Plot the share of tileable `spaced` instances, and the time to solve them, against density.

Runs are logged, so a second call only redraws the picture or adds what is new.
"""

import argparse
import statistics
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import tilesat
from tilesat.experiments import Record

DENSITIES = [0.01, 0.02, 0.025, 0.03, 0.035, 0.04, 0.045, 0.05, 0.06, 0.07]


def measure(size: int, density: float, args: argparse.Namespace) -> list[Record]:
    """Solve one instance for each seed."""
    seeds = range(1, args.seeds + 1)
    instances = [tilesat.generate("spaced", size, seed, density=density) for seed in seeds]
    runs = tilesat.bench(
        instances, args.solver, timeout=args.timeout, jobs=args.jobs, output=args.log
    )
    if failed := [run for run in runs if run["outcome"] not in ("answer", "timeout")]:
        raise SystemExit(f"{failed[0]['instance']}: {failed[0]['outcome']}, {failed[0]['detail']}")
    print(
        f"size {size}, density {density}: {share(runs, 'tileable'):.0%} tileable, "
        f"{share(runs, 'unknown'):.0%} unknown, median {quartiles(runs)[1]:.3f} s",
        flush=True,
    )
    return runs


def share(runs: list[Record], *statuses: str) -> float:
    """Return the share of runs that ended with one of the statuses."""
    return statistics.mean(run["status"] in statuses for run in runs)


def quartiles(runs: list[Record]) -> list[float]:
    """Return the quartiles of the times. A run that was cut off counts as the time limit."""
    return statistics.quantiles([run["seconds"] for run in runs], n=4, method="inclusive")


def plot(sweeps: dict[int, list[list[Record]]], args: argparse.Namespace) -> Figure:
    """Draw the shares, with a band for the undecided, beside the medians and quartiles."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True)
    for size, experiment in sweeps.items():
        proved = [share(runs, "tileable") for runs in experiment]
        possible = [share(runs, "tileable", "unknown") for runs in experiment]
        low, median, high = zip(*map(quartiles, experiment), strict=True)
        for axes, line, band in (left, proved, (proved, possible)), (right, median, (low, high)):
            (drawn,) = axes.plot(args.densities, line, marker="o", label=f"{size} x {size}")
            axes.fill_between(args.densities, *band, color=drawn.get_color(), alpha=0.15, lw=0)
    left.set(xlabel="share of holes", ylabel="tileable (band: undecided)", ylim=(-0.03, 1.03))
    right.set(xlabel="share of holes", ylabel="seconds (median and quartiles)", yscale="log")
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    left.legend(frameon=False)
    figure.suptitle(f"spaced, {args.seeds} seeds a point, {args.solver}, limit {args.timeout:g} s")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[24, 30])
    parser.add_argument("--densities", type=float, nargs="+", default=DENSITIES)
    parser.add_argument("--seeds", type=int, default=20, help="instances for each point")
    parser.add_argument("--solver", default="sat:cadical195")
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--log", type=Path, default="results/phase_transition.jsonl")
    parser.add_argument("--picture", type=Path, default="docs/img/phase_transition.png")
    args = parser.parse_args()
    if args.seeds < 2:
        parser.error("quartiles need at least 2 seeds")
    for path in args.log, args.picture:
        path.parent.mkdir(parents=True, exist_ok=True)
    sweeps = {size: [measure(size, p, args) for p in args.densities] for size in args.sizes}
    plot(sweeps, args).savefig(args.picture, dpi=110)
    print(f"wrote {args.picture}")


if __name__ == "__main__":
    main()
