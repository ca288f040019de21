"""How sure a score is, and whether two differ. The instance is the unit throughout.

Runs on one instance are alike, so more seeds must not pass for more evidence about a family. Each
function takes ``totals[s, i]``, the sum of strategy s's costs over the seeds of instance i.
"""

import itertools
import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from tilesat.arguments import check_fields
from tilesat.experiments.analysis.sign_flips import sign_flip_test
from tilesat.model import Array

LEVEL = 0.05
METHOD = (
    "Intervals are 95% bootstrap intervals over instances, each with all its seeds. p is that of a "
    "paired permutation test on PAR-2, corrected by Holm's method for all pairs of strategies."
)
#: Resamples are this many, or as few as the second number if they would hold too many values.
_RESAMPLES, _FEWEST_RESAMPLES, _MOST_VALUES = 9_999, 999, 20_000_000
#: The tests take fewer resamples rather than flip more signs, and hold so many values at a time.
_MOST_FLIPS, _BATCH_VALUES = 10**10, 5_000_000
#: Past so many instances, the bootstrap needs no correction for skew.
_MANY_INSTANCES = 300

#: What can keep a comparison from a verdict.
TOO_FEW, STARVED = "too few instances", "unclear: runs were starved"


@dataclass(frozen=True)
class Comparison:
    """The PAR-2 of strategy ``a`` over that of ``b``, with its interval and the corrected ``p``.

    A ratio that would be infinite or cannot be told is ``None``. An ``obstacle`` says why the test
    cannot show a difference, however large that looks.
    """

    a: str
    b: str
    ratio: float | None
    interval: tuple[float | None, float | None]
    p: float
    obstacle: str | None = None

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def verdict(self) -> str:
        """What the test shows, in words."""
        if self.p >= LEVEL:
            return self.obstacle or "no clear difference"
        return f"{self.a if self.ratio is not None and self.ratio < 1 else self.b} is better"


def score_intervals(totals: Array, tasks: Array, worst: float) -> list[tuple[float, float]]:
    """Return an interval for each mean cost. With one instance it is from 0 to ``worst``."""
    if len(tasks) < 2:
        return [(0.0, worst)] * len(totals)
    method = "BCa" if len(tasks) <= _MANY_INSTANCES else "percentile"
    result, means = _bootstrap(totals, tasks, method), totals.sum(axis=1) / tasks.sum()
    # BCa is undefined where every resample has the same mean.
    low, high = (
        np.fmin(result.confidence_interval.low, means),
        np.fmax(result.confidence_interval.high, means),
    )
    return list(zip(low.tolist(), high.tolist(), strict=True))


def comparisons(
    names: list[str], totals: Array, tasks: Array, least_totals: Array
) -> list[Comparison]:
    """Compare each strategy with each later one.

    ``least_totals`` has the least that each starved run could have cost. A strategy is called worse
    than another only if it would be so at those costs too.
    """
    if not (pairs := list(itertools.combinations(range(len(names)), 2))):
        return []
    sums, tail = totals.sum(axis=1), _tail(len(tasks))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ends = np.full((len(pairs), 2), np.nan)
        if len(tasks) > 1:
            means = _bootstrap(totals, tasks, "percentile").bootstrap_distribution
            rows = (_ratio(means[a], means[a + 1 :]) for a in range(len(names) - 1))
            ends = np.hstack(
                [np.quantile(r, [tail, 1 - tail], 1, method="nearest") for r in rows]
            ).T
        first, second = np.array(pairs).T
        ratios = np.column_stack([_ratio(sums[first], sums[second]), ends]).tolist()
    finite = ([x if math.isfinite(x) else None for x in row] for row in ratios)
    as_measured = _p_values(totals, first, second)
    p = holm(np.maximum(as_measured, _p_if_unstarved(totals, least_totals, first, second)))
    obstacles = [STARVED if lost else None for lost in (holm(as_measured) < LEVEL) & (p >= LEVEL)]
    if len(tasks) < instances_needed(len(pairs)):
        obstacles = [TOO_FEW] * len(pairs)
    return [
        Comparison(names[a], names[b], ratio, (low, high), own_p, obstacle)
        for (a, b), (ratio, low, high), own_p, obstacle in zip(
            pairs, finite, p.tolist(), obstacles, strict=True
        )
    ]


def instances_needed(pairs: int) -> int:
    """Return the fewest instances on which any of so many pairs can differ.

    A strategy that wins on all n instances has p = 2 / 2^n, which Holm multiplies by the pairs.

    >>> instances_needed(1), instances_needed(28)
    (6, 11)
    """
    return next(n for n in itertools.count(1) if pairs * 2 / 2**n < LEVEL)


def holm(p: Array) -> Array:
    """Correct p-values, so that the chance of any false finding among them keeps to the level.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order, corrected = np.argsort(p), np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1.0)


def _p_values(totals: Array, first: Array, second: Array) -> Array:
    """Test each row of ``first`` against the row of ``second`` beside it."""
    n_pairs, n_instances = len(first), totals.shape[1]
    resamples = max(_FEWEST_RESAMPLES, min(_RESAMPLES, _MOST_FLIPS // (n_pairs * n_instances)))
    batches = np.array_split(np.arange(n_pairs), 1 + n_pairs * n_instances // _BATCH_VALUES)
    each = (totals[first[batch]] - totals[second[batch]] for batch in batches if len(batch))
    return np.concatenate([sign_flip_test(differences, resamples) for differences in each])


def _p_if_unstarved(totals: Array, least_totals: Array, first: Array, second: Array) -> Array:
    """Test each pair again, with the worse one's starved runs at their least. 0 if it has none."""
    sums = totals.sum(axis=1)
    better = np.where(sums[first] <= sums[second], first, second)
    worse = first + second - better
    affected = (totals != least_totals).any(axis=1)[worse]
    p = np.zeros(len(first))
    if affected.any():
        better, worse = better[affected], worse[affected]
        tested = _p_values(np.vstack([totals, least_totals]), better, len(totals) + worse)
        p[affected] = np.where(sums[better] < least_totals.sum(axis=1)[worse], tested, 1.0)
    return p


def _ratio(a: Array, b: Array) -> Array:
    return np.where(a == b, 1.0, a / b)


def _tail(n: int) -> float:
    """Return the share to cut off at each end: less than 2.5% in a small sample, whose resamples
    vary too little. This is the expanded percentile interval."""
    quantile = stats.t.ppf(LEVEL / 2, max(1, n - 1)) * math.sqrt(n / max(1, n - 1))
    return max(float(stats.norm.cdf(quantile)), 1e-4)


def _bootstrap(totals: Array, tasks: Array, method: str) -> Any:
    def means(chosen: Array, axis: int) -> Array:
        return np.asarray(totals[:, chosen].sum(axis=-1) / tasks[chosen].sum(axis=-1))

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return stats.bootstrap(
            [np.arange(len(tasks))],
            means,
            vectorized=True,
            n_resamples=max(_FEWEST_RESAMPLES, min(_RESAMPLES, _MOST_VALUES // totals.size)),
            batch=max(1, _MOST_VALUES // 10 // totals.size),
            confidence_level=1 - 2 * _tail(len(tasks)),
            method=method,
            rng=0,
        )
