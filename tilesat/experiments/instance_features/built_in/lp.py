"""The centre of the linear relaxation: the fractional tiling of greatest entropy.

A cell's *slack* is the part of it that the centre leaves to other placements than its heaviest.
Where that is near 0, the relaxation alone all but forces a tile.
"""

from typing import ClassVar

import numpy as np
from scipy.special import entr

from tilesat.cover.placing import placements
from tilesat.experiments.instance_features.feature import Feature
from tilesat.model import Instance
from tilesat.model.arrays import owners
from tilesat.presolve.centre import centre
from tilesat.runtime.run import Run

#: A placement with a smaller amount counts as ruled out.
_NEGLIGIBLE = 0.01


class LinearRelaxation(Feature):
    name = "lp"
    meanings: ClassVar = {
        "lp_feasible": "1 if there is a fractional tiling; if it is 0, so are entropy and slack",
        "lp_entropy": "the sum of -x ln x over the amounts x in the most even one, for each cell",
        "lp_slack": "the mean part of a cell that its heaviest placement there does not cover",
        "lp_slack_low": "the tenth percentile of that slack",
        "lp_unused": "the share of the placements that have less than 0.01 there",
    }

    def why_not(self, instance: Instance) -> str | None:
        board = instance.board
        return None if 0 < board.area == board.required_area else "every cell must be required"

    def measure(self, instance: Instance, run: Run) -> dict[str, float]:
        cover = placements(instance)
        amounts, refutation = centre(cover, run.memory)
        if refutation:
            return dict.fromkeys(self.meanings, 0) | {"lp_unused": 1}
        heaviest = np.zeros(cover.n_items)
        np.maximum.at(heaviest, cover.items, amounts[owners(cover.start)])
        slack = 1 - heaviest.clip(max=1)
        return {
            "lp_feasible": 1,
            "lp_entropy": entr(amounts.clip(max=1)).sum() / cover.n_items,
            "lp_slack": slack.mean(),
            "lp_slack_low": np.quantile(slack, 0.1),
            "lp_unused": np.mean(amounts < _NEGLIGIBLE),
        }


FEATURE = LinearRelaxation
