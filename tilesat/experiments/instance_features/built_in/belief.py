"""A short probe by reinforced belief propagation."""

from typing import ClassVar

import numpy as np

from tilesat.algorithms.belief.lattice import lay_out
from tilesat.algorithms.belief.messages import Network
from tilesat.cover.placing import placements
from tilesat.experiments.instance_features.feature import Feature
from tilesat.model import Instance
from tilesat.runtime.run import Run

#: The strength of reinforcement in each iteration. It rises as in the solver's first round.
_STRENGTHS = np.linspace(0.02, 0.2, 1000)


class BeliefProbe(Feature):
    name = "belief"
    meanings: ClassVar = {
        "belief_faults": "the fewest cells that 1,000 iterations leave bare or covered twice",
        "belief_iterations": "the iterations until there is a tiling, or else 1,000",
    }

    def why_not(self, instance: Instance) -> str | None:
        has_counts = not all(piece.unlimited for piece in instance.pieces)
        if has_counts or instance.rules or instance.board.wrap:
            return "it takes no piece counts, rules or glued ends"
        return None

    def measure(self, instance: Instance, run: Run) -> dict[str, float]:
        cover = placements(instance)
        if not cover.n_options:
            return {"belief_faults": cover.required.sum(), "belief_iterations": len(_STRENGTHS)}
        network = Network(lay_out(cover, run.memory), cover.required, run.seed)
        iterations, faults = network.iterate(_STRENGTHS, scatter=0.0)
        return {"belief_faults": faults, "belief_iterations": iterations}


FEATURE = BeliefProbe
