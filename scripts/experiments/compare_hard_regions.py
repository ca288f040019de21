"""`auto` and Kissat on `spaced` regions at their threshold, and what a second core adds.

The timeout is that of the larger boards; the first row has a third of it. The last table takes the
refutations that needed over 5 s, and makes each again by `height` on one core and on two.
"""

import statistics

from comparing import experiment, read_options, show_rows

import tilesat

#: The sides, the seeds for each, and the share of the timeout.
ROWS = [((39, 42, 45), 8, 1 / 3), ((48, 51, 54), 7, 1), ((60,), 20, 1)]
SOLVERS = ["auto", "sat:kissat404"]
ONE_CORE = "height"
TWO_CORES = "height:threads=2"
#: A refutation is long if it takes `auto` more than so many seconds.
LONG = 5


def figures(runs, limit):
    """Return how many runs settle and refute their boards, their PAR-2, and their median."""
    answered = [run for run in runs if run["outcome"] == "answer"]
    times = [run["seconds"] if run in answered else 2 * limit for run in runs]
    median = statistics.median(times)
    return [
        f"{len(answered)} of {len(runs)}",
        sum(run["status"] == "untileable" for run in runs),
        f"{statistics.mean(times):.3g}",
        f"{median:.2g}" if median < limit else f"over {limit:g}",
    ]


def long_refutations(boards, runs):
    """Return the boards that have no tiling, and on which `auto` was slow."""
    slow = {run["digest"] for run in runs if run["solver"] == "auto" and run["seconds"] > LONG}
    refuted = {run["digest"] for run in runs if run["status"] == "untileable"}
    return [board for board in boards if board.digest in slow & refuted]


def compare_solvers(options):
    """Print the first table, and return the boards whose refutations were long."""
    rows = []
    long = []
    for sides, n_seeds, share in ROWS:
        seeds = range(options.seed, options.seed + n_seeds)
        limit = options.timeout * share
        boards = [tilesat.generate("spaced", side, seed) for side in sides for seed in seeds]
        runs = experiment("hard-regions", boards, SOLVERS, options, timeout=limit).runs
        for solver in SOLVERS:
            own = [run for run in runs if run["solver"] == solver]
            rows.append([", ".join(map(str, sides)), f"`{solver}`", *figures(own, limit)])
        long += long_refutations(boards, runs)
    show_rows(["sides", "solver", "settled", "refuted", "PAR-2", "median"], rows)
    return long


def compare_cores(boards, options):
    """Print the time for each board on one core and on two."""

    def row(name, one, two):
        return [name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"]

    limit = 2 * options.timeout
    runs = experiment("two-cores", boards, [ONE_CORE, TWO_CORES], options, timeout=limit).runs
    on_one = {run["instance"]: run["seconds"] for run in runs if run["solver"] == ONE_CORE}
    on_two = {run["instance"]: run["seconds"] for run in runs if run["solver"] == TWO_CORES}
    rows = [row(board.name, on_one[board.name], on_two[board.name]) for board in boards]
    rows.append(row("all", sum(on_one.values()), sum(on_two.values())))
    show_rows(["board", "one core", "two cores", "gain"], rows)


if __name__ == "__main__":
    options = read_options(__doc__, timeout=60, seed=5000)
    compare_cores(compare_solvers(options), options)
