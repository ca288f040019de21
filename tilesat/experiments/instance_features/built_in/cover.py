"""The size of the exact cover."""

from typing import ClassVar

from tilesat.cover.named_cover import Problem
from tilesat.cover.placing import cover_of
from tilesat.experiments.instance_features.feature import Feature
from tilesat.runtime.run import Run


class CoverSize(Feature):
    name = "cover"
    needs_board = False
    meanings: ClassVar = {
        "placements": "the number of placements, or of an exact cover's options",
        "placements_per_cell": "how many placements lie on a cell, on average",
    }

    def measure(self, instance: Problem, run: Run) -> dict[str, float]:
        cover = cover_of(instance)
        return {
            "placements": cover.n_options,
            "placements_per_cell": len(cover.items) / max(1, cover.n_items),
        }


FEATURE = CoverSize
