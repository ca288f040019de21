"""A connected set of cells as a plane graph, and the two trees along which a proof crosses it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.forest import forest
from tilesat.model.arrays import Array

#: The sides of a cell, in clockwise order.
TOP, RIGHT, BOTTOM, LEFT = range(4)
#: For each side, the step to the cell beyond it.
_BEYOND = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])


class Lattice(NamedTuple):
    """The *points* are the corners of cells, and a *dart* is an edge with a direction.

    A *face* is a cell or a boundary curve, and is a cycle of darts. Cell i is face i, and its
    sides are the darts 4i to 4i + 3, which run clockwise. The darts of the curves come after those.
    Cells that touch only at a corner do not share that point.
    """

    n_cells: int
    #: For each dart: the same edge the other way, the point at which it begins, and its face.
    twin: Array
    origin: Array
    face: Array
    #: The darts of each face, in order.
    cycles: list[list[int]]

    @classmethod
    def of(cls, cells: Array) -> Lattice:
        """Return the lattice of some cells of a flat board, which are given in reading order.

        >>> ring = np.argwhere([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
        >>> lattice = Lattice.of(ring)
        >>> [len(lattice.cycles[curve]) for curve in lattice.curves]
        [12, 4]
        """
        n_sides = 4 * len(cells)
        number = np.full(cells.max(axis=0) + 2, -1)  # Index -1 wraps round into the margin.
        number[tuple(cells.T)] = np.arange(len(cells))
        cell, side = np.divmod(np.arange(n_sides), 4)
        neighbour = number[tuple((cells[cell] + _BEYOND[side]).T)]
        on_boundary = np.flatnonzero(neighbour < 0)
        twin = np.append(4 * neighbour + (side + 2) % 4, on_boundary)
        twin[on_boundary] = n_sides + np.arange(len(on_boundary))

        before = 4 * cell + (side - 1) % 4
        following = (4 * cell + (side + 1) % 4).tolist()
        for dart in on_boundary.tolist():
            # Turn about the dart's origin, from cell to cell, until the boundary is met again.
            onward = twin[before[dart]]
            while onward < n_sides:
                onward = twin[before[onward]]
            following.append(int(onward))
        face, cycles = _orbits(following)
        origin, _ = _orbits(np.array(following)[twin].tolist())
        return cls(len(cells), twin, origin, face, cycles)

    @property
    def curves(self) -> range:
        """The faces that are boundary curves. The first is the outline."""
        return range(self.n_cells, len(self.cycles))

    @property
    def target(self) -> Array:
        """The point at which each dart ends."""
        return np.asarray(self.origin[self.twin])


class Trees(NamedTuple):
    """A spanning tree of the points, and the tree in which the other edges join the faces.

    Each is a list of levels of darts. A dart of ``points`` leads away from the ``start``. A dart of
    ``faces`` belongs to the face that is nearer the root, and its twin to the face beyond.
    """

    start: int
    points: list[Array]
    faces: list[Array]

    @classmethod
    def of(cls, lattice: Lattice, start_curve: int, root_curve: int) -> Trees:
        """Return the trees in which the first runs round one curve before it leaves that."""
        darts = np.array(lattice.cycles[start_curve])
        is_usable = np.ones(len(lattice.twin), bool)
        inwards = forest(lattice.origin, lattice.target, is_usable, lattice.origin[darts].tolist())
        points = [*darts[:-1, None], *inwards]
        in_tree = np.concatenate(points)
        is_usable[in_tree] = is_usable[lattice.twin[in_tree]] = False
        faces = forest(lattice.face, lattice.face[lattice.twin], is_usable, [root_curve])
        return cls(int(lattice.origin[darts[0]]), points, faces)


def _orbits(permutation: list[int]) -> tuple[Array, list[list[int]]]:
    """Return the number of each element's cycle, and the cycles."""
    number = [-1] * len(permutation)
    cycles: list[list[int]] = []
    for element in range(len(permutation)):
        cycle = []
        while number[element] < 0:
            number[element] = len(cycles)
            cycle.append(element)
            element = permutation[element]
        if cycle:
            cycles.append(cycle)
    return np.array(number), cycles
