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
from tilesat.model import Array

LEVEL = 0.05
METHOD = (
    "Intervals are 95% bootstrap intervals over instances, each with all its seeds. p is that of a "
    "paired permutation test on PAR-2, corrected by Holm's method for all pairs of strategies."
)
#: Resamples are this many, or as few as the second number if they would hold too many values.
_RESAMPLES, _FEWEST_RESAMPLES, _MOST_VALUES = 9_999, 999, 20_000_000
#: Past so many instances, the bootstrap needs no correction for skew, and the permutation test is
#: its normal limit. So it is past so many pairs, whose least p the resamples could not reach.
_MANY_INSTANCES, _MANY_PAIRS = 300, 100


@dataclass(frozen=True)
class Comparison:
    """The PAR-2 of strategy ``a`` over that of ``b``, with its interval and the corrected ``p``.

    A ratio that would be infinite or cannot be told is ``None``.
    """

    a: str
    b: str
    ratio: float | None
    interval: tuple[float | None, float | None]
    p: float

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def verdict(self) -> str:
        """What the test shows, in words."""
        if self.p >= LEVEL:
            return "no clear difference"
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


def comparisons(names: list[str], totals: Array, tasks: Array) -> list[Comparison]:
    """Compare each strategy with each later one."""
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
    return [
        Comparison(names[a], names[b], ratio, (low, high), p)
        for (a, b), (ratio, low, high), p in zip(
            pairs, finite, holm(_p_values(totals, first, second)).tolist(), strict=True
        )
    ]


def holm(p: Array) -> Array:
    """Correct p-values, so that the chance of any false finding among them keeps to the level.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order, corrected = np.argsort(p), np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1.0)


def _p_values(totals: Array, first: Array, second: Array) -> Array:
    """If two strategies are alike, their difference on an instance has either sign as readily."""
    n = totals.shape[1]
    if n < 2:
        return np.ones(len(first))
    if n > _MANY_INSTANCES or len(first) > _MANY_PAIRS:
        each = (totals[a] - totals[b] for a, b in zip(first, second, strict=True))
        z = [abs(d.sum()) / (np.linalg.norm(d) or 1) for d in each]
        return np.asarray(2 * stats.norm.sf(z))
    differences = totals[first] - totals[second]
    result = stats.permutation_test(
        [np.ones(n)],
        lambda signs, axis: np.abs(signs @ differences.T),
        permutation_type="samples",
        vectorized=True,
        n_resamples=_RESAMPLES,
        alternative="greater",
        rng=0,
    )
    return np.asarray(result.pvalue)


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
