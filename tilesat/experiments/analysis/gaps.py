"""How far optimisations that were cut off had still to go.

The *gap* of a run is the relative distance from the cost of its best packing to its own bound on
the optimum. Its *primal gap* is the relative distance from that cost to the least that any run
found. Both lie from 0 to 1, and are 1 for a run without a packing.
"""

from tilesat.experiments.running.judging import objective_bounds
from tilesat.experiments.running.records import CUT_OFF, Record

#: An instance's digest, and a goal.
_Problem = tuple[str, str | None]


def gaps_of(runs: list[Record]) -> tuple[list[float], list[float]]:
    """Return the gap of each run, and the primal gap of each run.

    Only runs that were cut off are measured. Any other run gets 1, the worst gap, even if it proved
    an optimum. The `Scoreboard` replaces that by 0 for each answer that came within the limits
    that it scores at, so the 1 remains only for failures and late answers.
    """
    best_found = _best_found(runs)
    gaps = []
    primal_gaps = []
    for run in runs:
        bound, found = objective_bounds(run) if run["outcome"] in CUT_OFF else (None, None)
        gaps.append(_relative_distance(bound, found))
        primal_gaps.append(_relative_distance(best_found.get(_problem(run)), found))
    return gaps, primal_gaps


def _best_found(runs: list[Record]) -> dict[_Problem, int]:
    best: dict[_Problem, int] = {}
    for run in runs:
        _, found = objective_bounds(run)
        if found is not None:
            problem = _problem(run)
            best[problem] = min(found, best.get(problem, found))
    return best


def _problem(run: Record) -> _Problem:
    return run["digest"], run["goal"]


def _relative_distance(bound: int | None, found: int | None) -> float:
    if bound is None or found is None:
        return 1.0
    if found == bound:
        return 0.0
    return min(1.0, abs(found - bound) / max(abs(found), abs(bound)))
