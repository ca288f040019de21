"""The height formulation for two bars: the exact cover, and the links between the `Heights`."""

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.formulations.cover import Cover
from tilesat.encodings.heights import Heights
from tilesat.model import Instance


class Height(Cover):
    """The tiling determines the heights, so they add no models."""

    name = "height"
    summary = "cover, with an order-encoded height function; for two bars on regions with holes"

    def why_not(self, instance: Instance) -> str | None:
        return Heights.why_not(instance)

    def build(self, placements: ExactCover, cnf: Cnf) -> None:
        super().build(placements, cnf)
        assert isinstance(placements, Placements)
        heights = Heights.of(placements)
        if heights is None:  # There is no tiling.
            cnf.add([])
        else:
            heights.encode(cnf)


FORMULATION = Height
