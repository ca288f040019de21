"""One estimate from many sweeps, with an interval; or none, if the sweeps cannot be trusted yet.

Each sweep's count is unbiased, so any mean with weights fixed beforehand is too. The variance of a
count falls as 1 / width, so the weights are the widths. The standard error comes from the spread of
the sweeps themselves.

That spread can deceive. The counts of narrow sweeps are skewed: most are low and a few very high,
and a sweep in one direction may miss the same tilings every time. So there is an interval only once
the sweeps are many, come from at least two directions, and no few of them carry the mean.
"""

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from tilesat.model.arrays import Array

#: The sweeps that carry the mean must be worth so many equal ones.
_LEAST_EFFECTIVE = 8.0
#: The quantile of Student's distribution. It is above the 0.975 of a 95% interval, since counts are
#: skewed, and since the work stops when the spread happens to look small.
_QUANTILE = 0.995
#: There is no interval while the margin is more than this share of the mean.
_WIDEST_MARGIN = 0.75
#: The chance that any of the lower bounds from one series of sweeps is wrong.
_BOUND_FAILS = 1e-9


class Swept(NamedTuple):
    """What one sweep found. ``log_count`` is a natural logarithm, and -inf if every state died."""

    direction: int
    width: int
    log_count: float
    states: int
    is_exact: bool
    #: The flow through each option, if that was asked for and some state lived.
    shares: Array | None = None


class Pooled:
    """The mean of some sweeps. Its interval reaches ``log_mean_so_far``, that of earlier ones too.

    A narrow sweep that came out far too high may be the only sign of tilings that others miss.
    """

    def __init__(self, sweeps: Sequence[Swept], log_mean_so_far: float = -math.inf) -> None:
        self._sweeps = sweeps
        self._log_mean_so_far = log_mean_so_far
        widths = np.array([each.width for each in sweeps], float)
        self._weights = widths / widths.sum()
        # Very narrow sweeps may all give the same count, and all miss some rare tilings. So they
        # are never taken for more precise than a plain sample with one draw for each state.
        self._least_margin = float(2 / np.sqrt(widths.sum()))
        log_counts = np.array([each.log_count for each in sweeps])
        #: The natural logarithm of the mean count.
        self.log_mean = float(np.logaddexp.reduce(log_counts + np.log(self._weights)))
        #: Each count as a multiple of the mean.
        self._ratios = np.zeros(len(sweeps))
        if self.log_mean > -math.inf:
            self._ratios = np.exp(log_counts - self.log_mean)
        #: Each sweep's part of the mean.
        self._parts = self._weights * self._ratios

    @property
    def effective_sweeps(self) -> float:
        """How many equal sweeps would carry the mean as these do, by Kish's formula."""
        return float(1 / (self._parts**2).sum()) if self._parts.any() else 0.0

    @property
    def margin(self) -> float:
        """The half-width of the 95% interval as a share of the mean, or inf if there is none."""
        if self.effective_sweeps < _LEAST_EFFECTIVE:
            return math.inf
        by_spread = float(self._half_width(self._weights * (self._ratios - 1)))
        log_highest = max(self._log_mean_of_best_direction(), self._log_mean_so_far)
        shortfall = -math.expm1(self.log_mean - log_highest)
        return max(by_spread, shortfall, self._least_margin)

    @property
    def is_trusted(self) -> bool:
        """Whether there is an interval."""
        return self.margin <= _WIDEST_MARGIN

    @property
    def log_interval(self) -> tuple[float, float]:
        """The counts from which the mean is off by no more than the margin, as logarithms."""
        return self.log_mean - math.log1p(self.margin), self.log_mean - math.log1p(-self.margin)

    @property
    def distance(self) -> float:
        """A bound on how far from uniform the draws from such sweeps are, in total variation.

        A sweep with the count Z' draws each tiling with a chance whose product with Z' is 1 on
        average. So the distance is at most half the mean of |Z' / Z - 1|.
        """
        return float(self._weights @ np.abs(self._ratios - 1) / 2)

    def shares(self) -> tuple[Array, float]:
        """Return the share of each option, and the greatest half-width of their 95% intervals."""
        alive = [number for number, each in enumerate(self._sweeps) if each.shares is not None]
        flows = np.array([self._sweeps[number].shares for number in alive])
        parts = self._parts[alive]
        shares = parts @ flows
        errors = self._half_width(parts[:, None] * (flows - shares))
        return shares, float(errors.max(initial=self._least_margin))

    def _half_width(self, deviations: Array) -> Array:
        """Return the half-width of an interval, given each sweep's part of the deviation."""
        n = self.effective_sweeps
        variance = (deviations**2).sum(axis=0) * n / (n - 1)
        half_width: Array = stdtrit(n - 1, _QUANTILE) * np.sqrt(variance)
        return half_width

    def _log_mean_of_best_direction(self) -> float:
        directions = np.array([each.direction for each in self._sweeps])
        weights = np.bincount(directions, self._weights)
        parts = np.bincount(directions, self._parts)
        is_well_tried = weights >= weights.max() / 2
        best = (parts[is_well_tried] / weights[is_well_tried]).max()
        return self.log_mean + math.log(max(1, best))


def lower_bound(log_count: float, number: int) -> int:
    """Return a lower bound on the count, from the ``number``-th of a series of sweeps, from 1.

    By Markov's inequality, a sweep is over 1 / c times too high with a chance below c. Sweep n may
    fail with the chance `_BOUND_FAILS` / (n (n + 1)), and all those add up to `_BOUND_FAILS`.

    >>> lower_bound(math.log(5.019e20), 1), lower_bound(0.0, 1), lower_bound(-math.inf, 1)
    (250000000000, 1, 0)
    """
    if log_count == -math.inf:
        return 0
    log_bound = log_count + math.log(_BOUND_FAILS / (number * (number + 1)))
    three_figures_down = Context(prec=3, rounding=ROUND_FLOOR)
    return max(1, int(three_figures_down.plus(Decimal(log_bound).exp())))
