"""What the comparison scripts share: their options, and a log under results/."""

import argparse
import sys
from pathlib import Path

import tilesat

ROOT = Path(__file__).resolve().parents[2]


def read_options(description, timeout, seed=None):
    """Read the command line. A script that has a default ``seed`` gets the flag --seed."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--timeout", type=float, default=timeout, help="seconds for each run")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    parser.add_argument("--results", type=Path, default=ROOT / "results", help="folder for logs")
    if seed is not None:
        parser.add_argument("--seed", type=int, default=seed, help="the first seed of the boards")
    return parser.parse_args()


def experiment(name, instances, solvers, options, *, timeout=None, **more):
    """Make the runs that NAME.jsonl lacks, write NAME.html, and return the report."""
    log = options.results / f"{name}.jsonl"
    if timeout is None:
        timeout = options.timeout
    runs = tilesat.bench(
        instances,
        solvers,
        timeout=timeout,
        memory=6,
        jobs=options.jobs,
        output=log,
        progress=lambda text, _: print(f"{name}: {text}", end="\r", file=sys.stderr),
        **more,
    )
    print(file=sys.stderr)
    report = tilesat.report(runs, log.with_suffix(".html"), timeout=timeout)
    if report.disagreements:
        sys.exit(str(report))
    for note in report.notes:
        print(f"note: {note}", file=sys.stderr)
    return report


def pictures(options):
    """Return the folder for a figure: the manual's, unless the results go elsewhere."""
    return ROOT / "docs" / "img" if options.results == ROOT / "results" else options.results


def show(report, *tables):
    """Print a report's summary, and some of its tables."""
    print(f"{report.summary}.\n")
    for table in tables:
        print(report.markdown(table))


def show_rows(header, rows):
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def show_by_family(report):
    """Print a row for each solver, with its PAR-2 and the number solved in each family."""
    cells = {
        (score.solver, family): f"{score.par2:.3g} ({score.solved}/{score.tasks})"
        for family, scores in report.families.items()
        for score in scores
    }
    solvers = [score.solver for score in report.ranking]
    rows = [[solver, *(cells[solver, family] for family in report.families)] for solver in solvers]
    show_rows(["PAR-2 (solved)", *report.families], rows)
