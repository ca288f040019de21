"""What a rule is: a side constraint on a tiling."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from tilesat.errors import InputError
from tilesat.model.tiling import Tiling
from tilesat.plugins import blaming

if TYPE_CHECKING:
    from tilesat.model.instance import Instance
    from tilesat.model.symmetry import Symmetry

#: The kinds of rule that a solver can declare.
RULES = frozenset({"tatami", "fault-free", "apart", "among", "custom"})


class Rule:
    """A user's own rule writes `constraints` for the solvers, and `allows` for the checker."""

    kind: ClassVar[str] = "custom"

    def constraints(self, placements: Any) -> Iterable[tuple[Iterable[int], int, int | None]]:
        """Yield ``(literals, least, most)``: so many of these literals must be true.

        A literal is a variable of the `Placements`, or its negative. ``most`` may be ``None``.
        """
        raise NotImplementedError("a rule needs the method constraints")

    def allows(self, instance: Instance, tiling: Tiling) -> bool:
        """Say whether a tiling keeps the rule."""
        raise NotImplementedError("a rule needs the method allows")

    def fault(self, instance: Instance, tiling: Tiling) -> str | None:
        """Return how a tiling breaks the rule, or ``None``."""
        with blaming(f"rule {self}"):
            return None if self.allows(instance, tiling) else f"it breaks the rule {self}"

    def fitted(self, instance: Instance) -> Rule:
        """Return the rule in the instance's own names, or say why it does not suit the instance."""
        return self

    def image(self, instance: Instance, symmetry: Symmetry) -> set[Hashable]:
        """Return what the rule says after a symmetry, in parts that can be compared."""
        return set()

    def to_json(self) -> Any:
        """Return the rule as an instance file holds it."""
        raise InputError(f"the rule {self} is Python code, which an instance file cannot hold")

    def identity(self, instance: Instance) -> Any:
        """Return JSON data that tells this rule from any other: its constraints."""
        alone = replace(instance, placed=Tiling(), rules=(self,))
        return sorted(import_module("tilesat.cover.placing").placements(alone).constraints)

    def __str__(self) -> str:
        return type(self).__name__
