"""Carry a state across a region, inside a proof. Colourings and boundary words both do this.

Each dart has a *move*, which maps states to states, and depends only on the placement that lies
across the dart. The moves round any cell bring every state back to itself, whichever placement
covers the cell. So in a tiling each point has a state that does not depend on the path to it.

The proof defines each point's state along a spanning tree. It then derives the *link* of each other
dart, which says that its move leads from the state at its origin to that at its target. A link
follows from the others round a face. The last face is a boundary curve, where the links clash.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tilesat.errors import Declined
from tilesat.proving.draft import FALSE, TRUE, Draft, padded
from tilesat.proving.lattice import Lattice, Trees

#: ``move[t]`` is the state that state t becomes.
Move = Sequence[int]
Clause = list[int]

#: So many pairs of a move and a state take about ten seconds and a gigabyte to draft.
_MOST_CASES = 6_000_000


class Moves(NamedTuple):
    """For each dart: its ``plain`` move, and the move under each placement that changes that."""

    plain: list[Move]
    crossed: list[dict[int, Move]]


class _Group(NamedTuple):
    """Some clauses that have one scope."""

    clauses: list[Clause]
    scope: list[int]


def check_size(n_moves: int, n_states: int) -> None:
    """Decline a proof that would be too large to draft."""
    if n_moves * n_states > _MOST_CASES:
        raise Declined(f"a proof with {n_states:,} states for each point would be too large")


class Transport:
    """The states of a lattice's points, as literals in a draft.

    ``states[point][t]`` says that the point has the state t. Where states are *ordered*, it says
    "at least t", and the moves round a cell may also raise the state.
    """

    def __init__(
        self, draft: Draft, lattice: Lattice, moves: Moves, covering: list[list[int]]
    ) -> None:
        """``covering`` has the variables of the placements on each cell."""
        self._draft = draft
        self._lattice = lattice
        self._moves = moves
        self._covering = covering
        self._origin: list[int] = lattice.origin.tolist()
        self._target: list[int] = lattice.target.tolist()
        self.states: dict[int, list[int]] = {}

    def define_states(self, trees: Trees, first_state: int, *, ordered: bool = False) -> None:
        """Define the state of every point, given that of the start."""
        all_states = range(len(self._moves.plain[0]))
        holding = range(first_state + 1) if ordered else [first_state]
        self.states[trees.start] = [TRUE if t in holding else FALSE for t in all_states]
        for level in trees.points:
            darts = level.tolist()
            self._add([self._definitions(dart) for dart in darts], is_definition=True)
            if ordered:
                self._add([self._order(dart) for dart in darts])

    def claim_links(self, trees: Trees) -> None:
        """Claim the link of each dart that joins two faces, from the leaves to the root."""
        for level in reversed(trees.faces):
            self._add([self._link(dart) for dart in level.tolist()])

    def claim_no_state_returns(self, trees: Trees, curve: int) -> None:
        """Claim the empty clause, since the moves round a curve leave no state as it is.

        For that, each point on the way from the start to the curve must have exactly one state.
        """
        dart_into = {self._target[dart]: dart for dart in np.concatenate(trees.points).tolist()}
        path = []
        point = self._origin[self._lattice.cycles[curve][0]]
        while point != trees.start:
            path.append(dart_into[point])
            point = self._origin[dart_into[point]]
        self._add([self._exactly_one(dart) for dart in reversed(path)])
        self._add([_Group([[FALSE]], self._scope_of_face(curve))])

    def _cases(self, dart: int) -> Iterator[tuple[Clause, Move]]:
        """Yield each move of a dart, after the literals that are all false just if it is made."""
        crossed = self._moves.crossed[dart]
        for placement, move in crossed.items():
            yield [-placement], move
        yield list(crossed), self._moves.plain[dart]

    def _definitions(self, dart: int) -> _Group:
        """Give the target of a dart its literals, and return the clauses that define new ones."""
        at_origin = self.states[self._origin[dart]]
        ways_back = list(self._cases(self._lattice.twin[dart]))
        at_target = []
        clauses = []
        for t in range(len(at_origin)):
            sources = [(unless, at_origin[move[t]]) for unless, move in ways_back]
            literals = {source for _, source in sources}
            if len(literals) == 1:  # It is the same in every case, and needs no variable.
                at_target.append(literals.pop())
                continue
            new = self._draft.new_variables(1)
            at_target.append(new)
            clauses += [[new, *unless, -source] for unless, source in sources]
            clauses += [[-new, *unless, source] for unless, source in sources]
        self.states[self._target[dart]] = at_target
        return _Group(clauses, self._scope_of_dart(dart))

    def _order(self, dart: int) -> _Group:
        """Return the clauses by which "at least t + 1" implies "at least t" at a dart's target."""
        pairs = itertools.pairwise(self.states[self._target[dart]])
        clauses = [[-higher, lower] for lower, higher in pairs if lower != higher]
        return _Group(clauses, self._scope_of_dart(dart))

    def _exactly_one(self, dart: int) -> _Group:
        """Return the clauses by which a dart's target has exactly one state."""
        literals = self.states[self._target[dart]]
        not_both = [[-a, -b] for a, b in itertools.combinations(literals, 2)]
        return _Group([literals, *not_both], self._scope_of_dart(dart))

    def _link(self, dart: int) -> _Group:
        """Return a dart's link, which follows from those round its twin's face."""
        at_origin = self.states[self._origin[dart]]
        at_target = self.states[self._target[dart]]
        clauses = [
            [-literal, *unless, at_target[move[t]]]
            for unless, move in self._cases(dart)
            for t, literal in enumerate(at_origin)
            if literal not in (FALSE, at_target[move[t]])
        ]
        return _Group(clauses, self._scope_of_face(self._lattice.face[self._lattice.twin[dart]]))

    def _scope_of_dart(self, dart: int) -> list[int]:
        ends = self.states[self._origin[dart]] + self.states[self._target[dart]]
        return [*self._moves.crossed[dart], *ends]

    def _scope_of_face(self, face: int) -> list[int]:
        scope = list(self._covering[face]) if face < self._lattice.n_cells else []
        for dart in self._lattice.cycles[face]:
            scope += self.states[self._origin[dart]]
        return scope

    def _add(self, groups: list[_Group], *, is_definition: bool = False) -> None:
        rows = padded([clause for group in groups for clause in group.clauses])
        scopes = self._draft.new_scopes(padded([group.scope for group in groups]))
        scope_of_row = scopes.repeat([len(group.clauses) for group in groups])
        self._draft.add(rows, scope_of_row, is_definition=is_definition)
