"""How sure a score is, and whether two differ. The instance is the unit throughout.

Runs on one instance are alike, so more seeds must not pass for more evidence about a family. Each
function takes ``totals[s, i]``, the sum of strategy s's costs over the seeds of instance i, and
``task_counts[i]``, the number of terms in that sum.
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

#: The chance of a false finding that is put up with.
LEVEL = 0.05
METHOD = (
    "Intervals are 95% bootstrap intervals over instances, each with all its seeds. p is that of a "
    "paired permutation test on PAR-2, corrected by Holm's method for all pairs of strategies."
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
#: Past so many instances, the bootstrap needs no correction for skew.
_MANY_INSTANCES = 300

#: An obstacle to a verdict: even a win on every instance would not be significant.
TOO_FEW = "too few instances"
#: An obstacle to a verdict: the difference may come from runs that had to wait for a core.
STARVED = "unclear: runs were starved"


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
        a_is_better = self.ratio is not None and self.ratio < 1
        return f"{self.a if a_is_better else self.b} is better"


def score_intervals(totals: Array, task_counts: Array, worst: float) -> list[tuple[float, float]]:
    """Return an interval for each mean cost. With one instance it is from 0 to ``worst``."""
    n_instances = len(task_counts)
    if n_instances < 2:
        return [(0.0, worst)] * len(totals)
    method = "BCa" if n_instances <= _MANY_INSTANCES else "percentile"
    interval = _bootstrap(totals, task_counts, method).confidence_interval
    # BCa is undefined where every resample has the same mean. There, the mean takes its place.
    means = totals.sum(axis=1) / task_counts.sum()
    low = np.fmin(interval.low, means)
    high = np.fmax(interval.high, means)
    return list(zip(low.tolist(), high.tolist(), strict=True))


def comparisons(
    names: list[str], totals: Array, task_counts: Array, unstarved_totals: Array
) -> list[Comparison]:
    """Compare each strategy with each later one.

    ``unstarved_totals`` has the least that each starved run could have cost. A strategy is called
    worse than another only if it would be so at those costs too.
    """
    if len(names) < 2:
        return []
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
    """Return the fewest instances on which any of so many pairs can differ.

    A strategy that wins on all n instances has p = 2 / 2^n, which Holm multiplies by the pairs.

    >>> instances_needed(1), instances_needed(28)
    (6, 11)
    """
    n = 1
    while pairs * 2 / 2**n >= LEVEL:
        n += 1
    return n


def holm(p: Array) -> Array:
    """Correct p-values, so that the chance of any false finding among them keeps to the level.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p)
    tests_left = np.arange(len(p), 0, -1)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * tests_left)
    return np.minimum(corrected, 1.0)


def _p_values(totals: Array, first: Array, second: Array) -> Array:
    """Test each row of ``first`` against the row of ``second`` beside it."""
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
    """Test each pair again, with the worse one's starved runs at their least. 0 if it has none."""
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
    stacked = np.vstack([totals, unstarved_totals])
    tested = _p_values(stacked, better, len(totals) + worse)
    is_still_better = sums[better] < unstarved_totals.sum(axis=1)[worse]
    p[affected] = np.where(is_still_better, tested, 1.0)
    return p


def _ratio_intervals(totals: Array, task_counts: Array) -> Array:
    """Return the low ends and the high ends, for each strategy's ratio to each later one."""
    n_strategies, n_instances = totals.shape
    if n_instances < 2:
        return np.full((2, math.comb(n_strategies, 2)), np.nan)
    means = _bootstrap(totals, task_counts, "percentile").bootstrap_distribution
    tail = _tail(n_instances)
    ends = []
    for strategy in range(n_strategies - 1):
        ratios = _ratio(means[strategy], means[strategy + 1 :])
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
    percentile interval.
    """
    freedom = max(1, n - 1)
    quantile = stats.t.ppf(LEVEL / 2, freedom) * math.sqrt(n / freedom)
    return max(float(stats.norm.cdf(quantile)), 1e-4)


def _bootstrap(totals: Array, task_counts: Array, method: str) -> Any:
    """Return SciPy's bootstrap of each strategy's mean cost, over resamples of the instances."""

    def means(chosen: Array, axis: int) -> Array:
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
