"""Belief propagation on a strict cover: how likely each option is, and what covering an item costs.

An option *offers* each of its items its odds of being chosen, were that item not there. The item
answers with a *message*: 1 over the sum of the other offers. A multiplicity sends all its options
one message, its *fugacity*, which is tuned until the expected count keeps to its bounds.

Plain belief propagation settles on one cluster of tilings, and takes all others for impossible. A
sweep that trusted it would miss those. So an item's message also counts a part of the option's own
offer, the *doubt*, which keeps every option's odds moderate.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.cover.gaps import NONE, StrictCover
from tilesat.model.arrays import Array, transpose

#: The share of an option's own offer that an item's message counts.
_DOUBT = 0.2
#: The share of the way to its new value that a message goes in one iteration.
_RATE = 0.7
_MOST_ITERATIONS = 2_000
#: The messages have settled once no logarithm of one changes by more.
_TOLERANCE = 1e-3
#: The most by which the logarithm of a fugacity changes in one iteration.
_LARGEST_TILT = 0.5


class Odds(NamedTuple):
    """What belief propagation found."""

    #: For each option, its probability.
    share: Array
    #: For each item, the logarithm of the sum of the offers that it has.
    log_offers: Array
    #: For each multiplicity: the logarithm of its fugacity, and its count's mean and variance.
    log_fugacity: Array
    mean_count: Array
    count_variance: Array


def odds_of(cover: StrictCover, log_weights: Array) -> Odds:
    """Return the odds in a cover whose options have these weights."""
    start, options = transpose(cover.start, cover.items, cover.n_items)
    log_odds = log_weights.copy()
    log_messages = np.zeros(len(options))
    share = np.zeros(len(log_odds))
    log_offers = np.zeros(cover.n_items)
    tilt = _Tilt(cover)
    for _ in range(_MOST_ITERATIONS):
        change = _update(start, options, log_odds, log_messages, share, log_offers)
        if len(cover.most):
            change = max(change, tilt.adjust(share, log_odds))
        if change < _TOLERANCE:
            break
    return Odds(share, log_offers, tilt.log_fugacity, *tilt.allowed_counts())


class _Tilt:
    """The fugacities of a cover's multiplicities.

    Options that are weighted by a fugacity f give a solution with the count k the weight f^k. So
    the counts within the bounds must be weighted by f^-k, to undo that. The fugacity is right when
    the options' expected count is the mean of those.
    """

    def __init__(self, cover: StrictCover) -> None:
        self._counted = np.flatnonzero(cover.multiplicity != NONE)
        self._multiplicity = cover.multiplicity[self._counted]
        self._amount = cover.amount[self._counted]
        # Shape (multiplicities, widest range): the counts from each least on.
        spread = int((cover.most - cover.least).max(initial=0))
        self._counts = cover.least[:, None] + np.arange(spread + 1)
        self._is_allowed = self._counts <= np.maximum(cover.least, cover.most)[:, None]
        self.log_fugacity = np.zeros(len(cover.most))

    def allowed_counts(self) -> tuple[Array, Array]:
        """Return the mean and the variance of the counts that each multiplicity allows."""
        log_weights = np.where(
            self._is_allowed, -self.log_fugacity[:, None] * self._counts, -np.inf
        )
        weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        mean = (weights * self._counts).sum(axis=1)
        variance = (weights * (self._counts - mean[:, None]) ** 2).sum(axis=1)
        return mean, variance

    def adjust(self, share: Array, log_odds: Array) -> float:
        """Take a Newton step on the fugacities, and update the odds. Return the longest step."""
        counted_shares = share[self._counted] * self._amount
        expected = np.bincount(self._multiplicity, counted_shares, len(self.log_fugacity))
        mean, variance = self.allowed_counts()
        step = _RATE * (mean - expected) / (1 + expected + variance)
        step = np.clip(step, -_LARGEST_TILT, _LARGEST_TILT)
        self.log_fugacity += step
        log_odds[self._counted] += step[self._multiplicity] * self._amount
        return float(np.abs(step).max())


@kernel
def _update(
    start: Array,
    options: Array,
    log_odds: Array,
    log_messages: Array,
    share: Array,
    log_offers: Array,
) -> float:
    """Have each item in turn send its messages. Return the greatest change to one.

    Item ``i`` has the edges ``start[i]:start[i + 1]``, each to one of the ``options``.

    Invariant: an option's odds are its weight times all the messages that it has.
    """
    greatest_change = 0.0
    offers = np.empty(len(options))
    for item in range(len(start) - 1):
        edges = range(start[item], start[item + 1])
        if not len(edges):
            continue
        # The offers are taken in units of the greatest, so that none overflows.
        log_unit = -np.inf
        for edge in edges:
            log_unit = max(log_unit, log_odds[options[edge]] - log_messages[edge])
        total = 0.0
        for edge in edges:
            offers[edge] = np.exp(log_odds[options[edge]] - log_messages[edge] - log_unit)
            total += offers[edge]
        log_offers[item] = log_unit + np.log(total)
        for edge in edges:
            log_message = -log_unit - np.log(total - (1 - _DOUBT) * offers[edge])
            change = _RATE * (log_message - log_messages[edge])
            log_messages[edge] += change
            log_odds[options[edge]] += change
            share[options[edge]] = offers[edge] / total
            greatest_change = max(greatest_change, abs(change))
    return greatest_change
