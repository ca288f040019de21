"""Measure how often estimates cover, how far they reach, and the time for a backbone.

python scripts/benchmarks/measure_estimates.py coverage square planted spaced backbone dominoes

The job ``peers`` needs the extra of that name.
"""

import argparse
import itertools
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator

import tilesat
from tilesat.tables import Table

#: The families that have tileable members, each with its parameters. Those of `spaced` are on
#: either side of its threshold.
FAMILIES = [
    ("planted", {}),
    ("sheared", {}),
    ("perturbed", {}),
    ("hole-free", {}),
    ("uniform", {"density": 0.01}),
    ("spaced", {"density": 0.03}),
    ("spaced", {"density": 0.04}),
    ("spaced", {"density": 0.05}),
]
#: The first sweeps keep 4 states of a layer, so that every region is thinned hard.
NARROW = "thinned:width=4"
#: The logarithm of the count of 27x27 by 3-bars, from `record.py`.
SQUARE_27 = 47.23709
MINUTE = 60


def tileable(
    family: str, side: int, first_seed: int, **parameters: float
) -> Iterator[tilesat.Instance]:
    """Yield the members that have a tiling."""
    for seed in itertools.count(first_seed):
        instance = tilesat.generate(family, side, seed, **parameters)
        if tilesat.solve(instance, timeout=MINUTE).status == "tileable":
            yield instance


def covers(result: tilesat.Estimated, log10: float) -> bool:
    low, high = result.interval
    return low <= log10 <= high


def coverage(args: argparse.Namespace) -> Table:
    """Hold intervals to exact counts. A region that is counted exactly instead is passed over."""
    errors = (1.0, 0.1)
    rows = []
    for family, parameters in FAMILIES:
        hits = defaultdict(list)
        thinning = []
        for instance in tileable(family, args.side, args.seed, **parameters):
            results = [tilesat.estimate(instance, solver=NARROW, error=e, seed=1) for e in errors]
            if results[0].status != "estimated":
                continue
            exact = tilesat.count(instance, solver="profile")
            for error, result in zip(errors, results, strict=True):
                if result.status == "estimated":
                    hits[error].append(covers(result, math.log10(exact.count)))
            thinning.append(exact.stats["peak_states"] / results[0].stats["peak_sweep_width"])
            if len(thinning) == args.count // len(FAMILIES):
                break
        covered = [f"{sum(hits[error])} of {len(hits[error])}" for error in errors]
        rows.append([f"{family} {parameters or ''}", statistics.median(thinning), *covered])
        print(*rows[-1], flush=True)
    return Table(["family", "widest layer / width", *(f"error {e}" for e in errors)], rows)


def square(args: argparse.Namespace) -> Table:
    """Estimate 27x27 within 10%."""
    rows = []
    for solver in "auto", "thinned":
        seeds = range(args.seed, args.seed + 20)
        results = [tilesat.estimate("27x27", solver=solver, seed=seed) for seed in seeds]
        seconds = [result.seconds for result in results]
        covering = sum(covers(result, SQUARE_27) for result in results)
        rows.append([solver, statistics.median(seconds), max(seconds), covering])
    return Table(["solver", "median s", "most s", "of 20 cover"], rows)


def reach(family: str, sides: list[int], args: argparse.Namespace) -> Table:
    """Estimate within a factor of 2, in a minute."""
    rows = []
    for side in sides:
        results = []
        for instance in itertools.islice(tileable(family, side, args.seed), args.boards):
            results.append(tilesat.estimate(instance, error=1, seed=1, timeout=MINUTE))
            print(instance.name, results[-1].to_json(), flush=True)
        done = [result for result in results if not getattr(result, "cause", None)]
        unknown = sum(result.status == "unknown" for result in results)
        wider = len(results) - len(done) - unknown
        rows.append(
            [side, len(done), wider, unknown, statistics.median(r.seconds for r in results)]
        )
    return Table([family, "within 2x", "wider", "unknown", "median s"], rows)


def backbone(args: argparse.Namespace) -> Table:
    """Find the backbones of `spaced` regions of side 36."""
    regions = itertools.islice(tileable("spaced", 36, args.seed), args.boards)
    seconds = [tilesat.backbone(instance).seconds for instance in regions]
    return Table(
        ["boards", "median s", "most s"], [[len(seconds), statistics.median(seconds), max(seconds)]]
    )


def dominoes(args: argparse.Namespace) -> Table:
    """Draw one tiling of a square by dominoes, and find its marginals."""
    next(tilesat.sample("20x20", "I2"))  # This loads the libraries.
    rows = []
    for side in 32, 100:
        began = time.perf_counter()
        next(tilesat.sample(f"{side}x{side}", "I2", seed=args.seed))
        sampling = time.perf_counter() - began
        rows.append([side, sampling, tilesat.marginals(f"{side}x{side}", "I2").seconds])
    return Table(["side", "a sample, s", "marginals, s"], rows)


class ApproxMc(tilesat.CnfSolver):
    """ApproxMC on the plain CNF, through the package pyapproxmc."""

    name = "approxmc"
    questions = frozenset({"estimate"})

    def estimate(self, instance, question, run):
        import pyapproxmc

        counter = pyapproxmc.Counter(epsilon=question.error, delta=0.05)
        counter.add_clauses(list(self.cnf(self.cover_of(instance, run), run).clauses()))
        solutions, hashes = counter.count()
        log10 = math.log10(solutions * 2**hashes)
        margin = math.log10(1 + question.error)
        return tilesat.Estimated(log10, (log10 - margin, log10 + margin))


def peers(args: argparse.Namespace) -> Table:
    """Ask for ApproxMC's usual error, a factor of 1.8, with half a minute for each solver."""
    boards = [tilesat.load(size) for size in ("9x9", "9x12", "12x12")]
    boards += [next(tileable("spaced", side, args.seed)) for side in (12, 18)]
    solvers = {"thinned": "thinned", "ApproxMC": ApproxMc(), "Ganak": "ganak"}
    rows = []
    for board in boards:
        options = {"error": 0.8, "seed": 1, "timeout": MINUTE / 2, "presolve": False}
        results = [tilesat.estimate(board, solver=each, **options) for each in solvers.values()]
        times = ["timeout" if result.status == "unknown" else result.seconds for result in results]
        rows.append([board.name or board.board.label, f"{tilesat.count(board).count:.2g}", *times])
    return Table(["board", "tilings", *solvers], rows)


JOBS = {
    "peers": peers,
    "coverage": coverage,
    "square": square,
    "planted": lambda args: reach("planted", args.sides or [54], args),
    "spaced": lambda args: reach("spaced", args.sides or [33], args),
    "backbone": backbone,
    "dominoes": dominoes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=JOBS)
    parser.add_argument("--seed", type=int, default=23_000, help="the first seed of the regions")
    parser.add_argument("--count", type=int, default=200, help="the regions for coverage")
    parser.add_argument("--side", type=int, default=21, help="their side")
    parser.add_argument("--boards", type=int, default=10, help="the regions of each larger side")
    parser.add_argument("--sides", type=int, nargs="+", help="those sides")
    args = parser.parse_args()
    for job in args.jobs:
        print(JOBS[job](args).markdown(), flush=True)


if __name__ == "__main__":
    main()
