"""tilesat beside its peers, on one core. Needs the extra ``peers``.

Every side runs in a fresh process, first on a tiny instance, so that nobody pays for compiling or
loading. Sides that take under ten seconds take turns for three rounds, and their best times count.
A peer is stopped once it is beyond the goal, or at ``--cap``; its ratio is then a lower bound. The
exit status is 1 if any counts disagree.
"""

import argparse
import math
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers

import tilesat

KANOODLE = ",".join(
    f"{name}:1" for name in ["L3", "I4", "L4", "O4", *["L5", "N", "P", "U", "V", "W", "X", "Y"]]
)
ROUNDS, REPEAT_UNDER, SECONDS_A_ROUND = 3, 10, 1


class Side(NamedTuple):
    """``run`` is timed on what ``prepare`` makes of the instance."""

    name: str
    run: Callable
    prepare: Callable = tilesat.load


class Measured(NamedTuple):
    answer: int
    seconds: float
    megabytes: float


class Job(NamedTuple):
    name: str
    instance: Callable
    tiny: Callable
    ours: list[Side]
    peers: list[Side]
    goal: float


#: The peak bytes of each of tilesat's runs. Its workers outlive a call, so getrusage misses them.
peaks = []


def noted(result):
    peaks.append(result.stats["peak_memory"])
    return result


def count(instance, **options):
    return noted(tilesat.count(instance, **options)).count


def cycles(instance):
    return noted(tilesat.paths(instance.board, kind="cycle")).count


def solve_file(path, **options):
    return int(noted(tilesat.solve(path, solver="sat", **options)).status == "tileable")


def saved(instance):
    tilesat.save(instance, path := Path(tempfile.gettempdir()) / "region.json")
    return path


def ours(solver):
    return Side(solver, partial(count, solver=solver))


def puzzle(board, pieces, holes=()):
    return partial(tilesat.load, tilesat.Board(board, holes), pieces)


def region(family, size, **parameters):
    return partial(tilesat.generate, family, size, 1, **parameters)


def graphillion(cycles):
    run = partial(peers.graphillion, cycles=cycles)
    return [Side(f"Graphillion, {way}", partial(run, traversal=way)) for way in ("greedy", "as-is")]


LINKS = [Side(run.__name__, run, peers.exact_cover) for run in (peers.miniexact, peers.xcover)]
ZDD = [
    Side(f"xcover ZDD, {way}", partial(peers.xcover_zdd, heuristic=way), peers.exact_cover)
    for way in ("leftmost", "MRV")
]
DICTIONARY = Side("dictionary DP", peers.dictionary_dp)
AUTO, PROFILE, DOMINOES = [ours("auto")], [ours("profile")], puzzle((4, 4), "I2")
STRIP = puzzle((3, 20), "pentominoes:1")
SAT = [
    Side("sat", solve_file, saved),
    Side("sat, no presolve", partial(solve_file, presolve=False), saved),
]
BARE = [Side("bare CaDiCaL", peers.bare_cadical, peers.clauses)]
JOBS = [
    Job(
        "pentominoes 6x10",
        puzzle((6, 10), "pentominoes:1"),
        STRIP,
        [*AUTO, ours("dlx")],
        LINKS,
        math.inf,
    ),
    Job("Kanoodle 5x11", puzzle((5, 11), KANOODLE), STRIP, AUTO, LINKS, 50),
    Job("pentominoes 3x4x5", puzzle((3, 4, 5), "pentominoes:1"), STRIP, AUTO, LINKS, 50),
    Job("Y5 15x15", puzzle((15, 15), "Y5"), puzzle((5, 10), "Y5"), AUTO, [*LINKS, ZDD[0]], 50),
    Job(
        "dominoes 17x17, one hole",
        puzzle((17, 17), "I2", [(8, 8)]),
        DOMINOES,
        PROFILE,
        [DICTIONARY],
        math.inf,
    ),
    Job(
        "dominoes 16x16",
        puzzle((16, 16), "I2"),
        puzzle((4, 4), "I2"),
        PROFILE,
        [*graphillion(False), DICTIONARY],
        math.inf,
    ),
    Job(
        "cycles 14x14",
        puzzle((14, 14), "I2"),
        puzzle((4, 4), "I2"),
        [Side("paths", cycles)],
        graphillion(True),
        math.inf,
    ),
    Job(
        "3-bars 12x12",
        puzzle((12, 12), "I3"),
        puzzle((6, 6), "I3"),
        AUTO,
        [*ZDD, ours("ganak")._replace(name="Ganak")],
        100,
    ),
    Job("3-bars 15x15", puzzle((15, 15), "I3"), puzzle((6, 6), "I3"), AUTO, ZDD[:1], math.inf),
    Job("sat, hole-free", region("hole-free", 355), region("hole-free", 60), SAT, BARE, math.inf),
    Job(
        "sat, 35% holes",
        region("planted", 392, density=0.35),
        region("planted", 60, density=0.35),
        SAT,
        BARE,
        math.inf,
    ),
]


def work(job, side, pipe):
    os.dup2(2, 1)
    side.run(side.prepare(job.tiny()))
    problem, times = side.prepare(job.instance()), []
    pipe.send("ready")
    while sum(times) < SECONDS_A_ROUND:
        began = time.perf_counter()
        answer = side.run(problem)
        times.append(time.perf_counter() - began)
    usage = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    pipe.send((answer, min(times), max(*(each.ru_maxrss * 1024 for each in usage), *peaks) / 1e6))


def measure(job, side, cap):
    """Return what one process measures, or ``None`` at the cap."""
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=work, args=(job, side, far))
    process.start()
    far.close()
    try:
        near.recv()
        return Measured(*near.recv()) if near.poll(cap) else None
    finally:
        process.kill()
        process.join()


def compare(job, cap):
    """Print a job's rows, and return whether the counts agree."""
    sides, runs = [*job.ours, *job.peers], {}
    for round_ in range(ROUNDS):
        for side in sides:
            earlier = runs.setdefault(side.name, [])
            if round_ == 0 or (earlier and earlier[0].seconds < REPEAT_UNDER):
                earlier += filter(None, [measure(job, side, None if side in job.ours else cap)])
            if round_ == 0 and side is sides[0]:
                cap = min(cap, max(job.goal * earlier[0].seconds, 30))
    best = {name: min(own, key=lambda run: run.seconds, default=None) for name, own in runs.items()}
    first, agreed = best[sides[0].name], True
    for name, run in best.items():
        cells = [f"> {cap:.3g}", "", f"> {cap / first.seconds:.0f}"]
        if run:
            ratio = "" if run is first else f"{run.seconds / first.seconds:.3g}"
            if others := {each.answer for each in runs[name]} - {first.answer}:
                ratio, agreed = f"**says {min(others)}, not {first.answer}**", False
            cells = [f"{run.seconds:.3g}", f"{run.megabytes:.0f}", ratio]
        print("|", " | ".join([job.name if run is first else "", name, *cells]), "|", flush=True)
    print(f"{job.name}: {first.answer}", file=sys.stderr)
    return agreed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("match", nargs="*", default=[""], help="only jobs whose names hold this")
    parser.add_argument("--cap", type=float, default=120, help="seconds for each peer")
    options = parser.parse_args()
    print("| job | side | seconds | peak MB | times the first |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TMPDIR=folder, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        chosen = [job for job in JOBS if any(text in job.name for text in options.match)]
        agreements = [compare(job, options.cap) for job in chosen]
    sys.exit(None if all(agreements) else "some counts disagree")
