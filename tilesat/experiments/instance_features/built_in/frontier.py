"""The width of a sweep, in which an exact count takes exponential time."""

from typing import ClassVar

from tilesat.cover.orders import along_axes, along_diagonals, frontier
from tilesat.cover.placing import placements
from tilesat.experiments.instance_features.feature import Feature
from tilesat.model import Instance
from tilesat.runtime.run import Run


class Frontier(Feature):
    name = "frontier"
    meanings: ClassVar = {
        "frontier_width": "the widest frontier of the narrowest sweep, by rows or by diagonals",
        "frontier_mean": "the mean frontier of that sweep",
    }

    def measure(self, instance: Instance, run: Run) -> dict[str, float]:
        cover = placements(instance)
        if not cover.n_items:
            return dict.fromkeys(self.meanings, 0)
        orders = along_axes(cover.cells) + along_diagonals(cover.cells)
        narrowest = min((frontier(cover, order) for order in orders), key=max)
        return {"frontier_width": narrowest.max(), "frontier_mean": narrowest.mean()}


FEATURE = Frontier
