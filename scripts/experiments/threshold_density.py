"""The density of holes at which half of the `spaced` regions of each side are tileable.

The chance of a tiling is fitted as a logistic curve of the density. The interval holds every
threshold that the likelihood-ratio test accepts at 95%. A region that stays open counts as
untileable for the lower end, and as tileable for the upper end.

`auto` gets the timeout on each region, and `flips` gets half of it on those that are left.
"""

import numpy as np
from comparing import experiment, read_options, show_rows
from scipy.special import log_expit
from scipy.stats import chi2

import tilesat

#: For each side: the middle one of its densities, and the number of seeds for each density.
SIDES = {
    24: (0.038, 40),
    36: (0.034, 30),
    48: (0.031, 20),
    60: (0.029, 14),
    72: (0.026, 12),
    90: (0.022, 10),
}
OFFSETS = [-0.008, -0.004, 0, 0.004, 0.008]
#: So far above the middle density, even wide regions are refuted in time.
FAR_OFFSET = 0.014
THRESHOLDS = np.arange(0.005, 0.06, 0.0001)
#: The curve may take any of these changes of density to multiply the odds by e.
SCALES = np.geomspace(0.0002, 0.02, 60)


def accepted_thresholds(densities, is_tileable):
    """Return the least threshold that the test accepts, the likeliest, and the greatest."""
    below_threshold = THRESHOLDS[:, None, None] - densities
    log_odds = below_threshold / SCALES[:, None]
    log_likelihood = log_expit(np.where(is_tileable, log_odds, -log_odds)).sum(axis=2)
    at_best_scale = log_likelihood.max(axis=1)
    is_accepted = 2 * (at_best_scale.max() - at_best_scale) <= chi2.ppf(0.95, df=1)
    accepted = THRESHOLDS[is_accepted]
    return accepted.min(), THRESHOLDS[at_best_scale.argmax()], accepted.max()


def statuses(name, boards, options):
    """Return for each board whether it is tileable, untileable or unknown."""
    runs = experiment(name, boards, ["auto"], options).runs
    status_of = {run["digest"]: run["status"] for run in runs}
    left = [board for board in boards if status_of[board.digest] == "unknown"]
    if left:
        second_try = experiment(
            f"{name}-flips", left, ["flips"], options, timeout=options.timeout / 2
        )
        status_of.update({run["digest"]: run["status"] for run in second_try.runs})
    return np.array([status_of[board.digest] for board in boards])


def row_for(side, options):
    middle, n_seeds = SIDES[side]
    offsets = OFFSETS * n_seeds + [FAR_OFFSET] * n_seeds
    densities = (middle + np.array(offsets)).round(4)
    boards = [
        tilesat.generate("spaced", side, seed, density=density)
        for seed, density in enumerate(densities.tolist(), options.seed)
    ]
    status = statuses(f"threshold-{side}", boards, options)
    low, if_untileable, _ = accepted_thresholds(densities, status == "tileable")
    _, if_tileable, high = accepted_thresholds(densities, status != "untileable")
    n_open = np.count_nonzero(status == "unknown")
    thresholds = f"{if_untileable:.4f} to {if_tileable:.4f}" if n_open else f"{if_tileable:.4f}"
    return [side, len(boards), n_open, thresholds, f"{low:.4f} to {high:.4f}"]


if __name__ == "__main__":
    options = read_options(__doc__, timeout=15, seed=26_000)
    rows = [row_for(side, options) for side in SIDES]
    show_rows(["side", "regions", "open", "threshold", "95% interval"], rows)
