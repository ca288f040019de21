"""Which features of the instances go with their cost.

An instance's *hardness* is the geometric mean of what the strategies were charged on it. Only its
rank among the instances is used. So all that matters of a run that was cut off is that it took
longer than any answer, which is true.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tilesat.arguments import check_fields
from tilesat.errors import InputError, printable
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.instance_features.rows import FeatureRow, members_of_groups
from tilesat.experiments.running.records import Record, logged_features
from tilesat.model import Array

#: A feature is ranked if so many instances have it.
_FEWEST_INSTANCES = 6
#: A feature's range is cut into bins of about so many instances, but no more than `_MOST_BINS`.
_BIN_SIZE = 10
_MOST_BINS = 8


class FeatureTable:
    """The features of a scoreboard's instances: those in its runs, and those in some ``rows``."""

    def __init__(self, board: Scoreboard, rows: list[FeatureRow]) -> None:
        _, first_tasks = np.unique(board.instances, return_index=True)
        #: A run for each instance, in the order of the instances' numbers.
        self.instances: list[Record] = [board.tasks[column] for column in first_tasks]
        #: The features of each group that has a cost.
        self.groups = members_of_groups(rows)
        #: For each feature, its value on each instance, or NaN.
        self.values: dict[str, Array] = defaultdict(lambda: np.full(board.n_instances, np.nan))
        #: For each group, its cost on each instance, or NaN.
        self.seconds = {group: np.full(board.n_instances, np.nan) for group in self.groups}
        #: How many instances have one of the rows.
        self.n_measured = 0

        by_digest = {row["digest"]: row for row in rows if row["digest"]}
        by_name = {row["instance"]: row for row in rows if not row["digest"]}
        for number, run in enumerate(self.instances):
            features = logged_features(run)
            if row := by_digest.get(run["digest"]) or by_name.get(run["instance"]):
                self.n_measured += 1
                features |= row["features"]
                for group, seconds in row["seconds"].items():
                    self.seconds[group][number] = seconds
            for name, value in features.items():
                self.values[name][number] = value
        self.values = dict(self.values)
        if rows and not self.n_measured:
            raise InputError("the features are of other instances than the runs")

    def of(self, name: str) -> Array:
        """Return a feature's value on each instance."""
        if name not in self.values:
            known = printable(", ".join(sorted(self.values)))
            advice = "" if self.n_measured else "; for more, give --features a file from `features`"
            raise InputError(f"there is no feature {name!r}, only {known}{advice}")
        return self.values[name]

    def varying(self) -> list[str]:
        """Return the features that take more than one value."""
        return [name for name, own in self.values.items() if np.nanmin(own) < np.nanmax(own)]

    def mean_seconds(self, name: str) -> float | None:
        """Return the mean cost of a feature's group, if it has one."""
        for group, members in self.groups.items():
            if name in members and not np.isnan(self.seconds[group]).all():
                return float(np.nanmean(self.seconds[group]))
        return None


@dataclass(frozen=True)
class Predictor:
    """How well a ``feature`` predicts hardness, on the ``instances`` that have it.

    ``r2`` is the share of the variance in rank that it explains on instances that are held out,
    whether hardness rises, falls or peaks along it. ``rho`` is Spearman's correlation, and
    ``rho_within`` is that among instances of one family and size. ``seconds`` is its cost.
    """

    feature: str
    instances: int
    r2: float
    rho: float | None
    rho_within: float | None
    seconds: float | None

    def __post_init__(self) -> None:
        check_fields(self)


def predictors(board: Scoreboard, features: FeatureTable) -> list[Predictor]:
    """Return the features that vary, the best predictor first."""
    log_costs = np.log(np.maximum(board.charged, board.scale.resolution))
    hardness = board.means_by_instance(log_costs).mean(axis=0)
    kinds = np.array([f"{run['family']} {run['size']}" for run in features.instances])
    found = []
    for name in features.varying():
        has_it = ~np.isnan(features.values[name])
        x = stats.rankdata(features.values[name][has_it])
        y = stats.rankdata(hardness[has_it])
        if len(y) < _FEWEST_INSTANCES or y.min() == y.max():
            continue
        _, kind = np.unique(kinds[has_it], return_inverse=True)
        predictor = Predictor(
            name,
            instances=len(y),
            r2=_held_out_r2(x, y),
            rho=_correlation(x - x.mean(), y - y.mean()),
            rho_within=_correlation(x - _means(x, kind), y - _means(y, kind)),
            seconds=features.mean_seconds(name),
        )
        found.append(predictor)
    return sorted(found, key=lambda each: (-each.r2, each.feature))


def _means(values: Array, group: Array) -> Array:
    """Return for each value the mean of its group. The groups are numbered without gaps."""
    return np.asarray((np.bincount(group, values) / np.bincount(group))[group])


def _correlation(x: Array, y: Array) -> float | None:
    """Return the correlation of two centred arrays, unless one of them is all zero."""
    lengths = np.linalg.norm(x) * np.linalg.norm(y)
    return float(x @ y / lengths) if lengths > 1e-6 else None


def _held_out_r2(x: Array, y: Array) -> float:
    """Predict each y by the mean of the others in its bin of the ranks x. Return R^2, or 0."""
    n = len(x)
    n_bins = np.clip(n // _BIN_SIZE, 2, _MOST_BINS)
    has_few_values = len(np.unique(x)) <= n_bins
    _, bins = np.unique(x if has_few_values else (x - 1) * n_bins // n, return_inverse=True)
    n_others = np.bincount(bins)[bins] - 1
    sum_of_others = np.bincount(bins, y)[bins] - y
    without_feature = (y.sum() - y) / (n - 1)
    with_feature = np.where(n_others > 0, sum_of_others / np.maximum(1, n_others), without_feature)
    explained = 1 - ((y - with_feature) ** 2).sum() / ((y - without_feature) ** 2).sum()
    return max(0.0, float(explained))
