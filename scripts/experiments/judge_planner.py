"""`auto` against the best single solver, on questions that are drawn at random.

A question counts if some solver, or `auto`, answers it within the limit. `auto` keeps up if it
takes at most twice the best single solver's time, plus a second. So where it needs over a second,
each rival gets just the time in which it could win. All have presolve, and one core.
"""

import argparse
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from random_questions import draw

import tilesat

RIVALS = {
    "solve": "dlx bitboard masks beam sat cpsat cpsat:linearization_level=2 profile belief lp",
    "count": "profile bitboard masks dlx sat",
    "optimize": "profile cpsat:linearization_level=2 mip truncated",
}


def seconds_for(drawn, solver, timeout):
    ask = getattr(tilesat, drawn.question)
    goal = {"goal": "max-cover"} if drawn.question == "optimize" else {}
    try:
        result = ask(drawn.instance, solver=solver, timeout=timeout, memory=6, **goal)
    except tilesat.Declined:
        return math.inf
    return math.inf if isinstance(result, tilesat.Unknown) else result.seconds


def judge(seed, limit):
    """Return a verdict on one question, and a line about it."""
    drawn = draw(seed)
    auto_seconds = seconds_for(drawn, "auto", 2 * limit + 1)
    line = f"{drawn.instance.name}: auto {auto_seconds:.2f}"
    if auto_seconds <= 1:
        return "within a second", line
    time_to_win = min(limit, (auto_seconds - 1) / 2)
    for rival in RIVALS[drawn.question].split():
        seconds = seconds_for(drawn, rival, time_to_win)
        if seconds < time_to_win:
            return "behind", f"{line}, {rival} {seconds:.2f}"
    return "keeps up" if auto_seconds <= limit else "too hard", line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=25_000, help="the first seed")
    parser.add_argument("--questions", type=int, default=200, help="how many must count")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    verdicts = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        while missing := options.questions - (verdicts.total() - verdicts["too hard"]):
            first = options.seed + verdicts.total()
            seeds = range(first, first + missing)
            for verdict, line in pool.map(partial(judge, limit=options.timeout), seeds):
                verdicts[verdict] += 1
                if verdict != "within a second":
                    print(f"{verdict}: {line}", flush=True)
    print(dict(verdicts))


if __name__ == "__main__":
    main()
