"""What presolve removes."""

from typing import ClassVar

from tilesat.experiments.instance_features.feature import Feature
from tilesat.model import Instance
from tilesat.presolve.split import split
from tilesat.runtime.run import Run


class Presolve(Feature):
    name = "presolve"
    meanings: ClassVar = {
        "presolve_refutes": "1 if presolve refutes the instance, and otherwise 0",
        "presolve_forced": "the share of the cells that forced tiles cover",
        "presolve_parts": "the number of independent parts that are left",
        "presolve_largest": "the share of the cells that the largest part has",
    }

    def why_not(self, instance: Instance) -> str | None:
        return "presolve does not simplify under rules" if instance.rules else None

    def measure(self, instance: Instance, run: Run) -> dict[str, float]:
        found = split(instance)
        area = max(1, instance.board.area)
        largest = max((part.instance.board.area for part in found.parts), default=0)
        return {
            "presolve_refutes": found.refutation is not None,
            "presolve_forced": found.forced.area / area,
            "presolve_parts": len(found.parts),
            "presolve_largest": largest / area,
        }


FEATURE = Presolve
