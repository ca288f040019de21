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

KANOODLE = "L3:1,I4:1,L4:1,O4:1,L5:1,N:1,P:1,U:1,V:1,W:1,X:1,Y:1"
#: A side is measured in so many processes, one a round.
ROUNDS = 3
#: A side that takes so many seconds or more has the first round only.
REPEAT_UNDER = 10
#: A process repeats its run for so long.
SECONDS_A_ROUND = 1
#: A peer has at least so many seconds, even if it is then beyond the goal.
LEAST_CAP = 30


class Side(NamedTuple):
    """``run`` is timed on what ``prepare`` makes of the instance."""

    name: str
    run: Callable
    prepare: Callable = tilesat.load


class Measured(NamedTuple):
    """What one side did in one round."""

    answer: int
    seconds: float
    megabytes: float


class Job(NamedTuple):
    """One task for some sides. ``instance`` makes it, and ``tiny`` makes one to warm up on.

    A peer is stopped once it has taken ``goal`` times as long as the first of ``ours``.
    """

    name: str
    instance: Callable
    tiny: Callable
    ours: list[Side]
    peers: list[Side]
    goal: float = math.inf


#: The peak bytes of each of tilesat's runs. Its workers outlive a call, so getrusage misses them.
peaks = []


def noted(result):
    """Return a result, once its peak memory is among the `peaks`."""
    peaks.append(result.stats["peak_memory"])
    return result


def count(instance, **options):
    return noted(tilesat.count(instance, **options)).count


def cycles(instance):
    return noted(tilesat.paths(instance.board, kind="cycle")).count


def solve_file(path, **options):
    return int(noted(tilesat.solve(path, solver="sat", **options)).status == "tileable")


def saved(instance):
    path = Path(tempfile.gettempdir()) / "region.json"
    tilesat.save(instance, path)
    return path


def ours(solver):
    return Side(solver, partial(count, solver=solver))


def puzzle(board, pieces, holes=()):
    return partial(tilesat.load, tilesat.Board(board, holes), pieces)


def region(family, size, **parameters):
    return partial(tilesat.generate, family, size, 1, **parameters)


def graphillion(*, cycles):
    run = partial(peers.graphillion, cycles=cycles)
    return [Side(f"Graphillion, {way}", partial(run, traversal=way)) for way in ("greedy", "as-is")]


LINKS = [Side(run.__name__, run, peers.exact_cover) for run in (peers.miniexact, peers.xcover)]
ZDD = [
    Side(f"xcover ZDD, {way}", partial(peers.xcover_zdd, heuristic=way), peers.exact_cover)
    for way in ("leftmost", "MRV")
]
DICTIONARY = Side("dictionary DP", peers.dictionary_dp)
AUTO = [ours("auto")]
PROFILE = [ours("profile")]
DOMINOES = puzzle((4, 4), "I2")
STRIP = puzzle((3, 20), "pentominoes:1")
SAT = [
    Side("sat", solve_file, saved),
    Side("sat, no presolve", partial(solve_file, presolve=False), saved),
]
BARE_CADICAL = [Side("bare CaDiCaL", peers.bare_cadical, peers.clauses)]
JOBS = [
    Job(
        "pentominoes 6x10",
        puzzle((6, 10), "pentominoes:1"),
        STRIP,
        [*AUTO, ours("dlx")],
        LINKS,
    ),
    Job("Kanoodle 5x11", puzzle((5, 11), KANOODLE), STRIP, AUTO, LINKS, goal=50),
    Job("pentominoes 3x4x5", puzzle((3, 4, 5), "pentominoes:1"), STRIP, AUTO, LINKS, goal=50),
    Job("Y5 15x15", puzzle((15, 15), "Y5"), puzzle((5, 10), "Y5"), AUTO, [*LINKS, ZDD[0]], goal=50),
    Job(
        "dominoes 17x17, one hole",
        puzzle((17, 17), "I2", [(8, 8)]),
        DOMINOES,
        PROFILE,
        [DICTIONARY],
    ),
    Job(
        "dominoes 16x16",
        puzzle((16, 16), "I2"),
        DOMINOES,
        PROFILE,
        [*graphillion(cycles=False), DICTIONARY],
    ),
    Job(
        "cycles 14x14",
        puzzle((14, 14), "I2"),
        DOMINOES,
        [Side("paths", cycles)],
        graphillion(cycles=True),
    ),
    Job(
        "3-bars 12x12",
        puzzle((12, 12), "I3"),
        puzzle((6, 6), "I3"),
        AUTO,
        [*ZDD, ours("ganak")._replace(name="Ganak")],
        goal=100,
    ),
    Job("3-bars 15x15", puzzle((15, 15), "I3"), puzzle((6, 6), "I3"), AUTO, ZDD[:1]),
    Job("sat, hole-free", region("hole-free", 355), region("hole-free", 60), SAT, BARE_CADICAL),
    Job(
        "sat, 35% holes",
        region("planted", 392, density=0.35),
        region("planted", 60, density=0.35),
        SAT,
        BARE_CADICAL,
    ),
]


def peak_megabytes():
    """Return the peak memory of this process, its children or tilesat's workers."""
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    return max(own, children, *peaks) / 1e6


def work(job, side, pipe):
    """Warm up, say so, and send the answer, the best time and the peak memory of a side."""
    os.dup2(2, 1)  # What a peer prints stays out of the table.
    side.run(side.prepare(job.tiny()))
    problem = side.prepare(job.instance())
    pipe.send("ready")
    times = []
    while sum(times) < SECONDS_A_ROUND:
        began = time.perf_counter()
        answer = side.run(problem)
        times.append(time.perf_counter() - began)
    pipe.send((answer, min(times), peak_megabytes()))


def measure(job, side, cap):
    """Return what one process measures, or ``None`` at the cap. Our own sides have no cap."""
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=work, args=(job, side, far))
    process.start()
    far.close()
    try:
        near.recv()
        if near.poll(None if side in job.ours else cap):
            return Measured(*near.recv())
        return None
    finally:
        process.kill()
        process.join()


def take_turns(job, cap):
    """Return the rounds that each side finished, by its name, and the cap that the peers had."""
    sides = [*job.ours, *job.peers]
    rounds = {side.name: [] for side in sides}

    def play(side, cap):
        measured = measure(job, side, cap)
        if measured is not None:
            rounds[side.name].append(measured)

    first, *others = sides
    play(first, cap)
    beyond_goal = job.goal * rounds[first.name][0].seconds
    cap = min(cap, max(beyond_goal, LEAST_CAP))
    for side in others:
        play(side, cap)
    for _ in range(ROUNDS - 1):
        for side in sides:
            earlier = rounds[side.name]
            if earlier and earlier[0].seconds < REPEAT_UNDER:
                play(side, cap)
    return rounds, cap


def quickest(rounds):
    return min(rounds, key=lambda measured: measured.seconds)


def show_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(job, cap):
    """Print a job's rows, and return whether the counts agree."""
    rounds_of, cap = take_turns(job, cap)
    first = quickest(rounds_of[job.ours[0].name])
    agreed = True
    for name, rounds in rounds_of.items():
        if not rounds:
            show_row("", name, f"> {cap:.3g}", "", f"> {cap / first.seconds:.0f}")
            continue
        best = quickest(rounds)
        other_answers = {measured.answer for measured in rounds} - {first.answer}
        if other_answers:
            ratio = f"**says {min(other_answers)}, not {first.answer}**"
            agreed = False
        elif best is first:
            ratio = ""
        else:
            ratio = f"{best.seconds / first.seconds:.3g}"
        heading = job.name if best is first else ""
        show_row(heading, name, f"{best.seconds:.3g}", f"{best.megabytes:.0f}", ratio)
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
    if not all(agreements):
        sys.exit("some counts disagree")
