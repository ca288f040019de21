"""The base of a user's own rule, which says in constraints on placements what it means."""

from abc import ABC
from collections.abc import Iterable
from typing import Any, cast

from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements as placements_of
from tilesat.model import Instance, RuleBase, Tiling
from tilesat.model.named_rules import Among, Apart, FaultFree, Tatami
from tilesat.model.rule import BoardAndPieces
from tilesat.plugins import blaming


class Rule(RuleBase, ABC):
    """A side constraint. Write `constraints` for the solvers, and `allows` for the checker."""

    kind = "custom"

    def constraints(
        self, placements: Placements
    ) -> Iterable[tuple[Iterable[int], int, int | None]]:
        """Yield ``(literals, least, most)``: so many of these literals must be true.

        A literal is a variable of the `Placements`, or its negative. ``most`` may be ``None``.
        """
        raise NotImplementedError("a rule needs the method constraints")

    def allows(self, instance: Instance, tiling: Tiling) -> bool:
        """Say whether a tiling keeps the rule."""
        raise NotImplementedError("a rule needs the method allows")

    def fault(self, instance: BoardAndPieces, tiling: Tiling) -> str | None:
        with blaming(f"rule {self}"):
            is_kept = self.allows(cast(Instance, instance), tiling)
        return None if is_kept else f"it breaks the rule {self}"

    def identity(self, instance: BoardAndPieces) -> Any:
        """Return what stands for the rule in a digest: its constraints on this board and pieces."""
        alone = Instance(instance.board, instance.pieces, rules=[self])
        return sorted(placements_of(alone).constraints)


for _built_in in Among, Apart, FaultFree, Tatami:  # To a user, these are rules too.
    Rule.register(_built_in)
