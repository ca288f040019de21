"""Confidence intervals for scores, and tests of whether two strategies differ.

The unit of sampling is the instance, not the run: runs on one instance are alike, so more seeds
must not pass for more evidence about a family. The functions take ``totals[s, i]``, the sum of
strategy s's PAR-2 costs over the tasks (usually the seeds) of instance i, and ``task_counts[i]``,
the number of terms in that sum. If there is only one instance, its seeds take the instances' place.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from tilesat.arguments import check_fields
from tilesat.experiments.analysis.sign_flips import sign_flip_test
from tilesat.model import Array

#: The significance level: the accepted chance of finding a difference where there is none.
LEVEL = 0.05
METHOD = (
    "Intervals are 95% bootstrap intervals over instances, each with all its seeds. p is that of a "
    "paired permutation test on PAR-2, corrected by Holm's method for all pairs of strategies."
)
METHOD_FOR_SEEDS = (
    "Intervals are 95% bootstrap intervals over the seeds of the one instance. p is that of a "
    "permutation test on PAR-2, corrected by Holm's method for all pairs of strategies."
)
#: The number of resamples, unless the experiment is too large for so many.
_RESAMPLES = 9_999
#: There are never fewer resamples than this.
_FEWEST_RESAMPLES = 999
#: The bootstrap takes fewer resamples rather than go through more values than this.
_MOST_VALUES = 20_000_000
#: The tests take fewer resamples rather than flip more signs than this.
_MOST_FLIPS = 10**10
#: The tests hold so many differences at a time.
_BATCH_VALUES = 5_000_000
#: Past this many instances, plain percentile intervals replace BCa, which corrects for skew.
_MANY_INSTANCES = 300

#: An obstacle to a verdict: even a win on every instance would not be significant.
TOO_FEW = "too few instances"
#: An obstacle to a verdict: the difference may come from runs that had to wait for a core.
STARVED = "unclear: runs were starved"


@dataclass(frozen=True)
class Comparison:
    """The ``ratio`` of strategy ``a``'s PAR-2 to ``b``'s, with its interval and corrected p-value.

    A ratio, or an end of the interval, is ``None`` if it is infinite or undefined. An ``obstacle``
    says why the test cannot show a difference, however large the difference looks.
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
        a_is_better = self.ratio is not None and self.ratio < 1
        return f"{self.a if a_is_better else self.b} is better"


def score_intervals(totals: Array, task_counts: Array, worst: float) -> list[tuple[float, float]]:
    """Return an interval for each strategy's mean cost; with one instance, from 0 to ``worst``."""
    n_instances = len(task_counts)
    if n_instances < 2:
        return [(0.0, worst)] * len(totals)
    method = "BCa" if n_instances <= _MANY_INSTANCES else "percentile"
    interval = _bootstrap(totals, task_counts, method).confidence_interval
    # BCa gives NaN where every resample has the same mean. fmin and fmax then return the mean.
    means = totals.sum(axis=1) / task_counts.sum()
    low = np.fmin(interval.low, means)
    high = np.fmax(interval.high, means)
    return list(zip(low.tolist(), high.tolist(), strict=True))


def comparisons(
    names: list[str], totals: Array, task_counts: Array, unstarved_totals: Array
) -> list[Comparison]:
    """Compare each strategy with each later one.

    ``unstarved_totals`` is like ``totals``, but each run that was starved of CPU counts with the
    least that it could have cost. A strategy is called worse than another only if it would be worse
    at those costs too.
    """
    if len(names) < 2:
        return []
    # Pair k compares the strategies first[k] and second[k]. The results below are indexed by pair.
    first, second = np.triu_indices(len(names), k=1)
    sums = totals.sum(axis=1)
    ratios = _ratio(sums[first], sums[second])
    lows, highs = _ratio_intervals(totals, task_counts)

    as_measured = _p_values(totals, first, second)
    if_unstarved = _p_if_unstarved(totals, unstarved_totals, first, second)
    p = holm(np.maximum(as_measured, if_unstarved))
    is_spoilt_by_starving = (holm(as_measured) < LEVEL) & (p >= LEVEL)
    has_too_few = len(task_counts) < instances_needed(len(first))

    def obstacle(pair: int) -> str | None:
        if has_too_few:
            return TOO_FEW
        return STARVED if is_spoilt_by_starving[pair] else None

    return [
        Comparison(
            a=names[first[pair]],
            b=names[second[pair]],
            ratio=_if_finite(ratios[pair]),
            interval=(_if_finite(lows[pair]), _if_finite(highs[pair])),
            p=float(p[pair]),
            obstacle=obstacle(pair),
        )
        for pair in range(len(first))
    ]


def instances_needed(pairs: int) -> int:
    """Return the fewest instances on which a difference can be significant among ``pairs`` tests.

    At best a strategy wins on all n instances, which gives p = 2 / 2^n. Holm's correction
    multiplies the smallest p by the number of tests.

    >>> instances_needed(1), instances_needed(28)
    (6, 11)
    """
    n = 1
    while pairs * 2 / 2**n >= LEVEL:
        n += 1
    return n


def holm(p: Array) -> Array:
    """Apply Holm's correction, which keeps the chance of any false finding within the level.

    The smallest of m p-values is multiplied by m, the next by m - 1, and so on. Each is then raised
    to the greatest before it, so that their order is kept.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p)
    tests_left = np.arange(len(p), 0, -1)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * tests_left)
    return np.minimum(corrected, 1.0)


def _p_values(totals: Array, first: Array, second: Array) -> Array:
    """Return for each k the p-value of ``totals[first[k]]`` against ``totals[second[k]]``."""
    n_pairs = len(first)
    n_differences = n_pairs * totals.shape[1]
    resamples = _resamples(affordable=_MOST_FLIPS // n_differences)
    n_batches = 1 + n_differences // _BATCH_VALUES
    p = []
    for batch in np.array_split(np.arange(n_pairs), n_batches):
        if len(batch):
            differences = totals[first[batch]] - totals[second[batch]]
            p.append(sign_flip_test(differences, resamples))
    return np.concatenate(p)


def _p_if_unstarved(totals: Array, unstarved_totals: Array, first: Array, second: Array) -> Array:
    """Return each pair's p-value if the worse strategy's starved runs had cost their least.

    It is 1 if that strategy would then be no worse. It is 0 if starving cost that strategy nothing,
    so that the caller's maximum picks the measured p-value.
    """
    sums = totals.sum(axis=1)
    first_is_better = sums[first] <= sums[second]
    better = np.where(first_is_better, first, second)
    worse = np.where(first_is_better, second, first)
    was_starved = (totals != unstarved_totals).any(axis=1)
    affected = was_starved[worse]
    p = np.zeros(len(first))
    if not affected.any():
        return p
    better = better[affected]
    worse = worse[affected]
    # Row len(totals) + s of the stack holds the unstarved totals of strategy s.
    stacked = np.vstack([totals, unstarved_totals])
    tested = _p_values(stacked, better, len(totals) + worse)
    is_still_better = sums[better] < unstarved_totals.sum(axis=1)[worse]
    p[affected] = np.where(is_still_better, tested, 1.0)
    return p


def _ratio_intervals(totals: Array, task_counts: Array) -> Array:
    """Return the low and high ends of each pair's ratio of mean costs, in the shape (2, pairs).

    The pairs are in the order of `comparisons`: each strategy with each later strategy.
    """
    n_strategies, n_instances = totals.shape
    if n_instances < 2:
        return np.full((2, math.comb(n_strategies, 2)), np.nan)
    # Shape (strategies, resamples). All strategies share the resamples, so the ratios are paired.
    means = _bootstrap(totals, task_counts, "percentile").bootstrap_distribution
    tail = _tail(n_instances)
    ends = []
    for strategy in range(n_strategies - 1):
        ratios = _ratio(means[strategy], means[strategy + 1 :])
        # A ratio may be infinite, so the quantile takes the nearest and does not interpolate.
        ends.append(np.quantile(ratios, [tail, 1 - tail], axis=1, method="nearest"))
    return np.hstack(ends)


def _ratio(a: Array, b: Array) -> Array:
    """Return a / b, where 0 / 0 is 1."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.where(a == b, 1.0, a / b)


def _if_finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _resamples(*, affordable: int) -> int:
    return max(_FEWEST_RESAMPLES, min(_RESAMPLES, affordable))


def _tail(n: int) -> float:
    """Return the share of the resamples of n instances to cut off at each end of an interval.

    It is less than 2.5% in a small sample, whose resamples vary too little. This is the expanded
    percentile interval: on normal data it is about as wide as Student's t interval. The share is
    never below 1e-4, which is one of `_RESAMPLES`.
    """
    freedom = max(1, n - 1)
    quantile = stats.t.ppf(LEVEL / 2, freedom) * math.sqrt(n / freedom)
    return max(float(stats.norm.cdf(quantile)), 1e-4)


def _bootstrap(totals: Array, task_counts: Array, method: str) -> Any:
    """Return SciPy's bootstrap of each strategy's mean cost, over resamples of the instances."""

    def means(chosen: Array, axis: int) -> Array:
        # SciPy resamples the instances' numbers, and puts each resample along the last axis.
        return np.asarray(totals[:, chosen].sum(axis=-1) / task_counts[chosen].sum(axis=-1))

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return stats.bootstrap(
            [np.arange(len(task_counts))],
            means,
            vectorized=True,
            n_resamples=_resamples(affordable=_MOST_VALUES // totals.size),
            batch=max(1, _MOST_VALUES // 10 // totals.size),
            confidence_level=1 - 2 * _tail(len(task_counts)),
            method=method,
            rng=0,
        )
