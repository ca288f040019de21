"""`auto` and Kissat on `spaced` regions at their threshold, and what a second core adds.

The timeout is that of the larger boards; the first row has a third of it. The last table takes the
refutations that needed over 5 s, and makes each again by `height` on one core and on two.
"""

import statistics

from comparing import experiment, read_options, show_rows

import tilesat

#: The sides, the seeds for each, and the share of the timeout.
ROWS = [((39, 42, 45), 8, 1 / 3), ((48, 51, 54), 7, 1), ((60,), 20, 1)]
CORES = "height", "height:threads=2"
LONG = 5


def figures(runs, limit):
    answered = [run for run in runs if run["outcome"] == "answer"]
    times = [run["seconds"] if run in answered else 2 * limit for run in runs]
    median = statistics.median(times)
    return [
        f"{len(answered)} of {len(runs)}",
        sum(run["status"] == "untileable" for run in runs),
        f"{statistics.mean(times):.3g}",
        f"{median:.2g}" if median < limit else f"over {limit:g}",
    ]


options = read_options(__doc__, timeout=60, seed=5000)
rows, long = [], []
for sides, n, share in ROWS:
    seeds, limit = range(options.seed, options.seed + n), options.timeout * share
    boards = [tilesat.generate("spaced", side, seed) for side in sides for seed in seeds]
    solvers = "auto", "sat:kissat404"
    runs = experiment("hard-regions", boards, solvers, options, timeout=limit).runs
    for solver in solvers:
        own = [run for run in runs if run["solver"] == solver]
        rows.append([", ".join(map(str, sides)), f"`{solver}`", *figures(own, limit)])
    slow = {r["digest"] for r in runs if r["solver"] == "auto" and r["seconds"] > LONG}
    refuted = {run["digest"] for run in runs if run["status"] == "untileable"}
    long += [board for board in boards if board.digest in slow & refuted]
show_rows(["sides", "solver", "settled", "refuted", "PAR-2", "median"], rows)

runs = experiment("two-cores", long, CORES, options, timeout=2 * options.timeout).runs
seconds = {(run["instance"], run["solver"]): run["seconds"] for run in runs}
pairs = {board.name: [seconds[board.name, solver] for solver in CORES] for board in long}
pairs["all"] = [*map(sum, zip(*pairs.values(), strict=True))]
rows = [
    [name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"] for name, (one, two) in pairs.items()
]
show_rows(["board", "one core", "two cores", "gain"], rows)
