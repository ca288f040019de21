"""What the machinery itself costs: an experiment of 2,000 tiny runs, and a report on 100,000."""

import json
import time

from comparing import read_options, show_rows

import tilesat


def timed(action):
    """Return what an action returns, and the seconds that it takes."""
    began = time.perf_counter()
    result = action()
    return result, time.perf_counter() - began


options = read_options(__doc__, timeout=10)
log = options.results / "overhead.jsonl"
log.unlink(missing_ok=True)  # Resuming would leave nothing to measure.


def tiny_experiment():
    boards = [f"{rows}x{columns}" for rows in (2, 4) for columns in range(1, 6)]
    limits = {"timeout": options.timeout, "jobs": options.jobs}
    solvers = "sat:{cadical195,glucose4,minisat22,maplesat}"
    return tilesat.bench(boards, solvers, pieces="I2", seeds=50, output=log, **limits)


runs, running = timed(tiny_experiment)
_, resuming = timed(tiny_experiment)
ms_a_run = 1000 * running * options.jobs / len(runs)
ms_solving = 1000 * sum(run["seconds"] for run in runs) / len(runs)

copies = options.results / "overhead-copies.jsonl"
with copies.open("w") as stream:
    for copy in range(50):
        for run in runs:
            print(json.dumps(run | {"digest": f"{run['digest']}-{copy}"}), file=stream)
report, scoring = timed(lambda: tilesat.report(copies))
_, drawing = timed(lambda: report.save(options.results / "overhead.html"))
copies.unlink()

show_rows(
    ["what", "time"],
    [
        [f"one run of {len(runs):,}, all told", f"{ms_a_run:.1f} ms"],
        ["of which solving", f"{ms_solving:.1f} ms"],
        ["of which added by `bench`", f"{ms_a_run - ms_solving:.1f} ms"],
        ["resuming that experiment when it is finished", f"{resuming:.2f} s"],
        [f"reading and scoring {len(report.runs):,} runs", f"{scoring:.1f} s"],
        ["their web page", f"{drawing:.1f} s"],
    ],
)
