"""The books of a team of searchers: the open cubes, who has which, and the lemmas."""

from tilesat.algorithms.cubes.searcher import Clause, Cube, Turn
from tilesat.model.arrays import Array


class Team:
    """Members are numbered from 0. Only one thread at a time may call a method."""

    def __init__(self, size: int, *, members_remember: bool) -> None:
        #: Whether a member keeps its own lemmas from turn to turn, or must be told them again.
        self.members_remember = members_remember
        #: The open cubes, each with the variable to halve it on, or 0 if none is known yet.
        self.open_cubes: dict[Cube, int] = {(): 0}
        #: The cube that each member has to itself, if any.
        self.held: list[Cube | None] = [None] * size
        #: For each member, all the lemmas that have been passed to it so far.
        self.inboxes: list[list[Clause]] = [[] for _ in range(size)]
        self.model: Array | None = None
        self.splits = 0

    @property
    def is_done(self) -> bool:
        """Whether nothing is left to search."""
        return not self.open_cubes

    def stop(self, model: Array | None = None) -> None:
        """End the search, with a model if one has been found."""
        self.open_cubes = {}
        if model is not None:
            self.model = model

    def assign(self, member: int) -> Cube:
        """Return the cube for a member's next turn.

        That is its own cube if still open, or else a cube that nobody holds, or else half of
        another member's. Failing all those, it works on the largest open cube beside that cube's
        holder.
        """
        own = self.held[member]
        if own is not None and own in self.open_cubes:
            return own
        free = [cube for cube in self.open_cubes if cube not in self.held]
        cube = free[0] if free else self._half_of_another()
        self.held[member] = cube
        return min(self.open_cubes, key=len) if cube is None else cube

    def _half_of_another(self) -> Cube | None:
        """Split the largest cube (the fewest literals) with a pivot. Its holder keeps one half."""
        with_pivot = [cube for cube, pivot in self.open_cubes.items() if pivot]
        if not with_pivot:
            return None
        whole = min(with_pivot, key=len)
        pivot = self.open_cubes.pop(whole)
        given, kept = (*whole, -pivot), (*whole, pivot)
        self.open_cubes |= {given: 0, kept: 0}
        self.held = [kept if cube == whole else cube for cube in self.held]
        self.splits += 1
        return given

    def report(self, member: int, cube: Cube, turn: Turn) -> None:
        """Take in a turn. A core refutes each cube that contains it; a model ends the search."""
        lemmas = list(turn.lemmas)
        if turn.model is not None:
            self.stop(turn.model)
        elif turn.core is not None:
            lemmas.append(tuple(-literal for literal in turn.core))
            core = set(turn.core)
            for refuted in [each for each in self.open_cubes if core.issubset(each)]:
                del self.open_cubes[refuted]
        elif cube in self.open_cubes:
            self.open_cubes[cube] = turn.pivot
        for other, inbox in enumerate(self.inboxes):
            knows_them = other == member and self.members_remember
            if not knows_them:
                inbox += lemmas
