"""How many holes there are, and how they are spread."""

from typing import ClassVar

from scipy.spatial import KDTree

from tilesat.experiments.instance_features.feature import Feature
from tilesat.model import Instance
from tilesat.runtime.run import Run


class Holes(Feature):
    name = "holes"
    meanings: ClassVar = {
        "holes": "the number of places in the board's box that are no cells",
        "hole_share": "their share of the box",
        "hole_spacing": "the mean distance from a hole to the nearest other one",
        "hole_spacing_spread": "the standard deviation of that distance",
    }

    def measure(self, instance: Instance, run: Run) -> dict[str, float]:
        board = instance.board
        holes = board.hole_array
        found = {"holes": len(holes), "hole_share": len(holes) / max(1, len(holes) + board.area)}
        if len(holes) >= 2:
            distances, _ = KDTree(holes).query(holes, k=2)  # The nearest point is the hole itself.
            found["hole_spacing"] = distances[:, 1].mean()
            found["hole_spacing_spread"] = distances[:, 1].std()
        return found


FEATURE = Holes
