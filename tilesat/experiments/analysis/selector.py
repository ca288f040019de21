"""What it would gain to pick a strategy for each instance by its features.

A random forest learns the logarithm of each strategy's PAR-2 from the features, and the selector
takes the strategy with the least prediction. It is judged by cross-validation over the instances.
So is its rival, the *single best* strategy, which is chosen anew from each training set.
"""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from tilesat.arguments import check_fields
from tilesat.errors import missing_extra
from tilesat.experiments.analysis import inference
from tilesat.experiments.analysis.hardness import FeatureTable
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.model import Array

#: With fewer instances there is too little to learn from.
_FEWEST_INSTANCES = 20
_FOLDS = 10
_TREES = 60
#: Each tree learns from at most so many instances.
_MOST_SAMPLES = 500
#: A leaf holds at least so many, since the cost of one run is noisy.
_LEAF = 3


@dataclass(frozen=True)
class Selector:
    """The cross-validated PAR-2 of picking by features, beside that of two other ways to pick.

    ``with_features`` adds the time to measure the features, if times are scored. ``single_best``
    always takes one strategy, and ``oracle`` the best for each instance. ``ratio`` is ``par2`` over
    ``single_best``, with its 95% ``interval`` and the ``p`` of a paired test.
    """

    par2: float
    with_features: float | None
    single_best: float
    oracle: float
    ratio: float | None
    interval: tuple[float | None, float | None]
    p: float

    def __post_init__(self) -> None:
        check_fields(self)


def why_no_selector(board: Scoreboard, features: FeatureTable) -> str | None:
    """Return why no selector can be trained, or ``None``."""
    if len(board.solvers) < 2 or board.n_instances < _FEWEST_INSTANCES or not features.varying():
        return f"it takes two strategies, and {_FEWEST_INSTANCES} instances whose features differ"
    if find_spec("sklearn") is None:
        return str(missing_extra("scikit-learn", "learn"))
    return None


def folds_of(n_instances: int) -> Array:
    """Return each instance's fold, from 0. The folds are random, but always the same."""
    return np.random.default_rng(0).permutation(n_instances) % _FOLDS


def cross_validated(board: Scoreboard, features: FeatureTable) -> Selector:
    """Train and judge a selector."""
    from sklearn.ensemble import RandomForestRegressor

    costs = board.means_by_instance(board.charged).T  # A row for each instance.
    log_costs = np.log(np.maximum(costs, board.scale.resolution))
    largest = np.finfo(np.float32).max  # The trees hold their thresholds in 32 bits.
    x = np.column_stack([features.values[name] for name in features.varying()])
    x = x.clip(-largest / len(x), largest / len(x))

    folds = folds_of(len(x))
    by_features = np.zeros(len(x), int)
    regardless = np.zeros(len(x), int)
    for fold in range(_FOLDS):
        is_held_out = folds == fold
        is_learned = ~is_held_out
        forest = RandomForestRegressor(
            _TREES,
            min_samples_leaf=_LEAF,
            max_features=0.5,
            max_samples=min(_MOST_SAMPLES, int(is_learned.sum())),
            random_state=0,
        )
        forest.fit(x[is_learned], log_costs[is_learned])
        by_features[is_held_out] = forest.predict(x[is_held_out]).argmin(axis=1)
        regardless[is_held_out] = costs[is_learned].mean(axis=0).argmin()

    every = np.arange(len(x))
    paid = np.array([costs[every, by_features], costs[every, regardless]])
    [pair] = inference.comparisons(["selector", "single best"], paid, np.ones(len(x)), paid)
    par2, single_best = paid.mean(axis=1).tolist()
    feature_seconds = sum(np.nansum(own) for own in features.seconds.values()) / len(x)
    return Selector(
        par2,
        with_features=None if board.metric else par2 + feature_seconds,
        single_best=single_best,
        oracle=costs.min(axis=1).mean(),
        ratio=pair.ratio,
        interval=pair.interval,
        p=pair.p,
    )
