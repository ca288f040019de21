"""How much room the boundary and the holes leave to the height function of two bars."""

from typing import ClassVar

import numpy as np

from tilesat.cover.placing import placements
from tilesat.encodings.heights import Heights
from tilesat.experiments.instance_features.feature import Feature
from tilesat.model import Instance
from tilesat.runtime.run import Run


class HeightSpans(Feature):
    name = "heights"
    meanings: ClassVar = {
        "height_span": "the mean distance between a height's bounds; 0 if no height function fits",
        "height_span_max": "the greatest such distance",
    }

    def why_not(self, instance: Instance) -> str | None:
        return Heights.why_not(instance)

    def measure(self, instance: Instance, run: Run) -> dict[str, float]:
        heights = Heights.of(placements(instance))
        spans = np.zeros(1) if heights is None else heights.bounds.spans
        return {"height_span": spans.mean(), "height_span_max": spans.max()}


FEATURE = HeightSpans
