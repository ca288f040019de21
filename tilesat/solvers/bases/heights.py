"""What the solvers on the `Heights` share: the centre of a board, and the formulas round it."""

from dataclasses import dataclass
from functools import cached_property

from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.heights import Heights
from tilesat.encodings.recipe import Recipe
from tilesat.model import Array, Instance, Tiling, Untileable, two_bars
from tilesat.presolve.centre import centre
from tilesat.runtime.run import Run

NO_HEIGHTS = "No height function fits the boundary and the holes."


def why_not_two_bars(instance: Instance) -> str | None:
    """Return why an instance is not a region for two bars in unlimited supply, or ``None``."""
    if two_bars(instance) is None:
        return Heights.why_not(instance) or "it does not take piece counts"
    return None


@dataclass
class Formulas:
    """The formulas with variables for the heights within some width of the ``middle``."""

    cover: Placements
    heights: Heights
    #: The amount of each placement in the most even fractional tiling.
    amounts: Array
    run: Run

    @classmethod
    def of(cls, instance: Instance, run: Run) -> "Formulas | Untileable":
        """Return the formulas, or a refutation that is found on the way to them."""
        with run.encoding():
            cover = placements(instance)
            amounts, refutation = centre(cover, run.memory)
            if refutation:
                return refutation
            heights = Heights.of(cover)
        return Untileable(NO_HEIGHTS) if heights is None else cls(cover, heights, amounts, run)

    @cached_property
    def middle(self) -> Array:
        """The centre of each height."""
        return self.heights.under(self.amounts)

    def confined(self, width: float) -> Cnf:
        """Return the formula in which no height may leave its window."""
        return self._formula(width, confine=True)

    def free(self, width: float) -> Cnf:
        """Return the formula that has a model exactly if there is a tiling."""
        return self._formula(width, confine=False)

    def tiling(self, model: Array) -> Tiling:
        """Return the tiling of a model of any of the formulas."""
        is_laid = (model > 0) & (model <= self.cover.n_options)
        return self.cover.tiling(model[is_laid] - 1)

    def _formula(self, width: float, *, confine: bool) -> Cnf:
        with self.run.encoding():
            cnf = Recipe().cnf(self.cover)
            self.heights.encode(cnf, self.heights.around(self.middle, width), confine=confine)
        self.run.record(peak_variables=cnf.n_variables, peak_clauses=cnf.n_clauses)
        return cnf
