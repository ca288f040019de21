"""Proofs from cell weights, which clause learning cannot find because it cannot count.

Each placement gathers the weights of its cells on its first cell, so that some weight flows across
each of its inner edges. A point's state is the sum of the flows that a path to it crosses. Round a
cell the flows cancel, except for the weight of a whole placement. So there are two arguments.

- Modulo some number, each placement weighs 0, but the region does not. The states are residues.
- No placement weighs less than 0, but the region does. The states are whole numbers, in order.

The first has a few clauses for each cell. The second has as many for each value of a state.
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from tilesat.model import Array
from tilesat.proving.draft import Draft
from tilesat.proving.lattice import Lattice, Trees
from tilesat.proving.remainder import Region, Remainder
from tilesat.proving.transport import Move, Moves, Transport, check_size

#: Larger moduli are not tried.
_LARGEST_MODULUS = 64


def claim_by_residues(draft: Draft, remainder: Remainder, weights: Array) -> bool:
    """Claim the empty clause by the first argument, or say that it does not apply."""
    weights = weights * remainder.is_free
    of_placements = remainder.sums(weights)[remainder.fits]
    of_optional_cells = weights[~remainder.cover.required]
    divisor = np.gcd.reduce(np.append(of_placements, of_optional_cells))
    for region in remainder.regions_around(weights != 0):
        total = weights[region.items].sum()
        for modulus in range(2, _LARGEST_MODULUS + 1):
            if divisor % modulus == 0 and total % modulus != 0:
                _Flows(region, weights[region.items]).claim_residues(draft, modulus)
                return True
    return False


def claim_by_inequality(draft: Draft, remainder: Remainder, weights: Array) -> bool:
    """Claim the empty clause by the second argument, or say that it does not apply."""
    # An optional cell may stay uncovered, as if under a placement of its own.
    weights = np.where(remainder.cover.required, weights, np.maximum(weights, 0))
    weights = weights * remainder.is_free
    if (remainder.sums(weights)[remainder.fits] < 0).any():
        return False
    for region in remainder.regions_around(weights != 0):
        if weights[region.items].sum() < 0:
            _Flows(region, weights[region.items]).claim_inequality(draft)
            return True
    return False


class _Flows:
    """The weight that flows across each dart: some always, and more under each placement.

    Round a cell they add up to the weight of the placement whose first cell it is, or else to 0.
    """

    def __init__(self, region: Region, weights: Array) -> None:
        self._region = region
        self._lattice = Lattice.of(region.cells)
        outline = self._lattice.curves[0]
        self._trees = Trees.of(self._lattice, start_curve=outline, root_curve=outline)
        self._twin: list[int] = self._lattice.twin.tolist()
        self._constant = self._constant_flows(weights)
        self._crossed: list[dict[int, int]] = [{} for _ in self._twin]
        cell_weights = weights.tolist()
        for variable, cells in region.placements.items():
            for dart, flow in self._gathered(cells, cell_weights):
                self._crossed[dart][variable] = flow
                self._crossed[self._twin[dart]][variable] = -flow

    def claim_residues(self, draft: Draft, modulus: int) -> None:
        """Claim all links, with the states 0 to ``modulus - 1``."""

        def rotation(flow: int) -> Move:
            return [(state + flow) % modulus for state in range(modulus)]

        transport = self._transport(draft, rotation, modulus)
        transport.define_states(self._trees, 0)
        transport.claim_links(self._trees)

    def claim_inequality(self, draft: Draft) -> None:
        """Claim all links, with so many states that no point can have the first or the last."""
        middle = self._largest_sum() + 1
        last = 2 * middle

        def shift(flow: int) -> Move:
            return [min(max(state + flow, 0), last) for state in range(last + 1)]

        transport = self._transport(draft, shift, last + 1)
        transport.define_states(self._trees, middle, ordered=True)
        transport.claim_links(self._trees)

    def _transport(self, draft: Draft, move_by: Callable[[int], Move], n_states: int) -> Transport:
        check_size(len(self._crossed) + sum(map(len, self._crossed)), n_states)
        move_by = cache(move_by)
        crossed = [
            {variable: move_by(constant + flow) for variable, flow in flows.items()}
            for constant, flows in zip(self._constant, self._crossed, strict=True)
        ]
        moves = Moves(list(map(move_by, self._constant)), crossed)
        return Transport(draft, self._lattice, moves, self._region.covering)

    def _constant_flows(self, weights: Array) -> list[int]:
        """Return flows that add up to its weight round each cell, and are 0 on the points' tree."""
        face, twin = self._lattice.face, self._lattice.twin
        beyond = np.append(weights, np.zeros(len(self._lattice.curves), np.int64))
        flows = np.zeros(len(twin), np.int64)
        for darts in reversed(self._trees.faces):
            flows[twin[darts]] = beyond[face[twin[darts]]]
            flows[darts] = -flows[twin[darts]]
            np.add.at(beyond, face[darts], flows[twin[darts]])
        return list(flows.tolist())

    def _gathered(self, cells: list[int], weights: list[int]) -> Iterator[tuple[int, int]]:
        """Yield darts of a placement, each with the weight that lies beyond it on a tree."""
        reached = cells[:1]
        tree = []
        for cell in reached:
            for dart in range(4 * cell, 4 * cell + 4):
                neighbour = self._twin[dart] // 4
                if neighbour in cells and neighbour not in reached:
                    reached.append(neighbour)
                    tree.append((cell, dart, neighbour))
        beyond = {cell: weights[cell] for cell in cells}
        for cell, dart, neighbour in reversed(tree):
            beyond[cell] += beyond[neighbour]
            if beyond[neighbour] != 0:
                yield dart, beyond[neighbour]

    def _largest_sum(self) -> int:
        """Return a bound on the size of the sum of the flows from the start to any point."""
        largest = np.array([max(map(abs, flows.values()), default=0) for flows in self._crossed])
        origin, target = self._lattice.origin, self._lattice.target
        bound = np.zeros(origin.max() + 1, np.int64)
        for darts in self._trees.points:
            bound[target[darts]] = bound[origin[darts]] + largest[darts]
        return int(bound.max())
