"""How good the answers are, apart from their cost. Less is better for each of these *qualities*.

The *gap* of an optimisation is the relative distance from the cost of its best packing to its own
bound on the optimum. Its *primal gap* is the relative distance from that cost to the least that any
run found. The *shortfall* of a count is the share of the digits that its lower bound lacks, of the
greatest count or bound that is known. All three lie from 0 to 1, and are 1 for a run with nothing.

The *error* of an estimate is its relative distance from the exact count, and its *margin* is the
error that its interval allows. A proof has its steps, its bytes, and the time to check it.
"""

import math
from collections.abc import Iterator
from decimal import Decimal

from tilesat.experiments.analysis.scores import statistic
from tilesat.experiments.running.judging import objective_bounds
from tilesat.experiments.running.records import CUT_OFF, Record, estimate_of

#: The qualities in which a run that failed or is missing has 1.
UP_TO_ONE = ("gap", "primal_gap", "shortfall")
_OF_PROOFS = ("proof_steps", "proof_bytes", "check_seconds")
#: All qualities, as the fields of a `Score`.
QUALITIES = (*UP_TO_ONE, "error", "margin", *_OF_PROOFS)
#: An estimate counts as off by no more than so many powers of ten.
_WORST_ERROR = 50

#: An instance's digest, and a goal.
_Problem = tuple[str, str | None]


def qualities_of(
    runs: list[Record], are_solved: list[bool], timeout: float
) -> Iterator[dict[str, float]]:
    """Yield the qualities of each run, given which count as solved within the ``timeout``."""
    best_found = _best_found(runs)
    counts = _log10_counts(runs)
    bounds = _log10_bounds(runs)
    for run, is_solved in zip(runs, are_solved, strict=True):
        # What a run had at a later limit than the one that is scored would give it an advantage.
        was_cut_off_in_time = run["outcome"] in CUT_OFF and run["timeout"] <= timeout
        digest = run["digest"]
        if run["question"] == "optimize":
            bound, found = objective_bounds(run) if was_cut_off_in_time else (None, None)
            best = best_found.get(_problem(run))
            yield {
                "gap": 0 if is_solved else _relative_distance(bound, found),
                "primal_gap": 0 if is_solved else _relative_distance(best, found),
            }
        elif run["question"] == "count" and bounds:
            known = max(counts.get(digest, 0), bounds.get(digest, 0))
            reached = _log10(run["at_least"]) if was_cut_off_in_time else 0
            share = reached / known if known else 0
            yield {"shortfall": 0 if is_solved else 1 - share}
        elif run["question"] == "estimate" and (is_solved or was_cut_off_in_time):
            yield _of_estimate(run, counts.get(digest))
        elif run["question"] == "prove" and is_solved:
            logged = {name: statistic(run, name) for name in _OF_PROOFS}
            yield {name: value for name, value in logged.items() if value is not None}
        else:
            yield {}


def _of_estimate(run: Record, log10_count: float | None) -> dict[str, float]:
    estimate = estimate_of(run)
    if estimate is None:  # It has the exact count, or nothing.
        return {"error": 0, "margin": 0} if run["outcome"] == "answer" else {}
    low, high = estimate.interval
    found = {"margin": _relative_error(max(estimate.log10 - low, high - estimate.log10))}
    if log10_count is not None:
        found["error"] = _relative_error(abs(estimate.log10 - log10_count))
    return found


def _relative_error(log10_ratio: float) -> float:
    return math.pow(10, min(log10_ratio, _WORST_ERROR)) - 1


def _log10(count: str | None) -> float:
    """Return the logarithm of a logged count. One tiling counts as a little more than none."""
    amount = Decimal(count) if count and count.isdecimal() else Decimal(0)
    return float(max(amount, Decimal("1.5")).log10()) if amount else 0.0


def _log10_counts(runs: list[Record]) -> dict[str, float]:
    """Return the logarithm of each instance's exact count, where that is known."""
    counts = {}
    for run in runs:
        count = run["count"] if run["outcome"] == "answer" else None
        if known := count or run["expected_count"]:
            counts[run["digest"]] = known
    return {digest: _log10(count) for digest, count in counts.items()}


def _log10_bounds(runs: list[Record]) -> dict[str, float]:
    """Return the logarithm of each instance's greatest lower bound from a cut-off count."""
    bounds: dict[str, float] = {}
    for run in runs:
        if run["question"] == "count" and run["at_least"] and run["outcome"] in CUT_OFF:
            bounds[run["digest"]] = max(_log10(run["at_least"]), bounds.get(run["digest"], 0))
    return bounds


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
