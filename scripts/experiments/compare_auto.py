"""`auto` against single solvers, on one core each, with every run's cold start-up included.

Seeds start at 1000: smaller ones were used while `auto` was being tuned.
"""

from dataclasses import replace

from comparing import experiment, read_options, show, show_by_family, show_rows

import tilesat

RIVALS = ["sat:cadical195", "sat:kissat404", "cpsat:linearization_level=2"]
SINGLES = [*RIVALS, "dlx", "profile", "backtrack"]
HARD = {
    "planted": (51, 54, 60, 63, 69, 72),
    "spaced": (39, 39, 42, 42, 45, 45),
    "mutilated": (18, 24, 30, 36, 42, 48),
}
EASY = {"planted": (15, 30), "spaced": (18,), "mutilated": (12,), "hole-free": (30,)}
EASY_PUZZLES = [("12x12", "I3"), ("20x20", "I2"), ("6x10", "pentominoes:1")]


def members(families, first_seed):
    """Return an instance for each size of each family, with seeds that count up."""
    return [
        tilesat.generate(family, size, seed)
        for family, sizes in families.items()
        for seed, size in enumerate(sizes, first_seed)
    ]


def lead(name, scores):
    """Return a row that sets auto's PAR-2 beside that of the best other solver."""
    auto = next(score for score in scores if score.solver == "auto")
    rival = next(score for score in scores if score is not auto)
    ratio = rival.par2 / auto.par2
    return [name, f"{auto.par2:.3g}", f"{rival.par2:.3g}", rival.solver, f"{ratio:.1f}x"]


def lag(runs, clock):
    """Return auto's time, the best other time, and whether auto is within 2x plus 0.2 s."""
    times = {run["solver"]: run[clock] for run in runs if run["outcome"] == "answer"}
    auto = times.pop("auto", float("inf"))
    rival = min(times, key=times.get, default="none")
    best = times.get(rival, auto)
    keeps_up = auto <= 2 * best + 0.2
    return [f"{auto:.3f}", f"{best:.3f} ({rival})", "yes" if keeps_up else "NO"]


options = read_options(__doc__, timeout=25)
puzzles = [replace(tilesat.load(*puzzle), name=" ".join(puzzle)) for puzzle in EASY_PUZZLES]

# Kernels compile once in the life of an install, so fill their cache first, on other seeds.
practice = members(EASY, 0) + members({family: HARD[family][:1] for family in HARD}, 0)
tilesat.bench(practice + puzzles, "auto", timeout=min(3, options.timeout))
tilesat.bench(practice[0], SINGLES, timeout=1)

hard = experiment("auto-hard", members(HARD, 1000), ["auto", *RIVALS], options, cold=True)
show(hard, "ranking")
show_by_family(hard)
groups = {"all": hard.ranking, **hard.families}
show_rows(
    ["PAR-2", "auto", "best rival", "which", "lead"],
    [lead(name, scores) for name, scores in groups.items()],
)

instances = members(EASY, 1000) + puzzles
limit = min(3, options.timeout)
easy = experiment("auto-easy", instances, ["auto", *SINGLES], options, timeout=limit, cold=True)
rows = []
for instance in instances:
    runs = [run for run in easy.runs if run["digest"] == instance.digest]
    rows.append([instance.name, *lag(runs, "elapsed"), *lag(runs, "seconds")])
columns = ["auto", "best single", "within 2x + 0.2 s"]
show_rows(["easy instance", *columns, *(f"{column}, no start-up" for column in columns)], rows)
