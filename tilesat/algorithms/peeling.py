"""The method of Kenyon and Kenyon, "Tiling a polygon with rectangles" (1992).

The pieces are a horizontal bar of length m and a vertical bar of length n. Read a step along a row
as a, and a step along a column as b, in the group where a^m = b^n = 1. A walk round a bar then
reads 1, so a tiling gives each vertex on its bars' outlines a consistent *label*: the word of a
walk to that vertex. The labels on the region's boundary are known without a tiling.

The group's Cayley graph is a tree of cycles, which gives each label a depth. In a tiling of least
total depth the deepest vertex lies on the boundary, inside the long side of a bar, and the vertex's
label says where that bar lies. Peel the bar off, label its outline, and repeat.

A label is stored as a node of a trie of reduced words, which is built as needed. A node's word is
its parent's, and then a power of one letter: a at odd depths and b at even depths. Node 0 is only
the root; node 1 is the identity, a^0.
"""

from enum import IntEnum

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.algorithms.subroutines import subroutine
from tilesat.model.arrays import Array

#: The columns of the tree. A node's children are a linked list, from its ``CHILD`` on by
#: ``SIBLING``, that ends at 0. The root's ``SIBLING`` holds the number of nodes.
PARENT, EXPONENT, DEPTH, CHILD, SIBLING = range(5)
#: The columns for a vertex: its label, and the next vertex of the same depth. The label is 0 until
#: it is known, and -1 at a *pinch*, where two cells of the region meet only at their corners.
LABEL, NEXT = range(2)
#: The node of the empty word.
IDENTITY = 1


class Peeled(IntEnum):
    """How the peeling ended."""

    TILED = 0
    #: The region has a hole, so the method does not apply.
    HOLE = 1
    #: The word of a boundary curve is not 1.
    OPEN_WORD = 2
    #: The bar that a deepest vertex calls for does not fit.
    STUCK = 3


def peel(grid: Array, across: int, down: int) -> tuple[Peeled, Array]:
    """Tile the true cells of a grid. Return the outcome, and (row, col, upright) of each bar.

    ``across`` and ``down`` are the lengths of the horizontal and the vertical bar.
    """
    free = np.zeros((grid.shape[0] + 2, grid.shape[1] + 2), bool)
    free[1:-1, 1:-1] = grid
    area = int(np.count_nonzero(free))
    # Zeroed pages cost nothing until they are touched, so these bounds can be generous.
    tree = np.zeros((8 * area + 2, 5), np.int32)
    buckets = np.zeros(4 * area + 4, np.int32)  # The first vertex of each depth.
    vertices = np.zeros((free.size, 2), np.int32)
    bars = np.zeros((area // 2, 3), np.int64)
    shape = free.shape[1], across, down  # The padded grid's width, and the orders of a and b.
    outcome, laid = _peel(free.ravel(), shape, tree, vertices, buckets, bars)
    return Peeled(outcome), bars[:laid]


@subroutine
def _step(tree: Array, label: int, heading: int, shape: tuple[int, int, int]) -> int:
    """Return the label one step on. Headings 0 to 3 are +col, +row, -col and -row."""
    order, sign = shape[1 + heading % 2], 1 if heading < 2 else -1
    parent, exponent = label, sign % order
    if tree[label, DEPTH] % 2 != heading % 2:  # The step is by the word's last letter.
        parent, exponent = tree[label, PARENT], (tree[label, EXPONENT] + sign) % order
        if exponent == 0 and parent != 0:
            return int(parent)
    # Find the parent's child with this exponent, or make it.
    node = tree[parent, CHILD]
    while node and tree[node, EXPONENT] != exponent:
        node = tree[node, SIBLING]
    if not node:
        node = tree[0, SIBLING]
        tree[0, SIBLING] += 1
        tree[node, PARENT], tree[node, EXPONENT] = parent, exponent
        tree[node, DEPTH], tree[node, SIBLING] = tree[parent, DEPTH] + 1, tree[parent, CHILD]
        tree[parent, CHILD] = node
    return int(node)


@subroutine
def _mark(tree: Array, vertices: Array, buckets: Array, vertex: int, label: int) -> None:
    """Label a vertex and add it to the bucket of its depth, unless it has a label or is a pinch."""
    if vertices[vertex, LABEL] == 0:
        depth = tree[label, DEPTH]
        vertices[vertex, LABEL], vertices[vertex, NEXT] = label, buckets[depth]
        buckets[depth] = vertex


@kernel
def _peel(
    free: Array,
    shape: tuple[int, int, int],
    tree: Array,
    vertices: Array,
    buckets: Array,
    bars: Array,
) -> tuple[int, int]:
    """Peel bars off the ``free`` cells into ``bars``. Return the outcome, and the number of bars.

    Cells are numbered row by row, and a vertex has the number of the cell whose top left corner it
    is.

    Invariant while peeling: every vertex on the boundary of the free cells has its label, but for
    pinches, which can have two and are never deepest; and none is deeper than ``depth``.
    """
    width = shape[0]
    moves = (1, width, -1, -width)
    around = (0, -1, -1 - width, -width)  # By heading: the cell ahead, on the region's side.
    tree[0, CHILD], tree[0, SIBLING], tree[IDENTITY, DEPTH] = IDENTITY, 2, 1
    # Mark the pinches: the four cells round such a vertex alternate like a chessboard's.
    for v in range(width + 1, len(free)):
        if free[v] == free[v - 1 - width] and free[v - 1] == free[v - width] != free[v]:
            vertices[v, LABEL] = -1

    # Label each boundary curve, from the top edge of some cell on. ``lefts`` counts the turns
    # towards the region less those away from it: 4 round the outside, and -4 round a hole.
    walked, closed = np.zeros(len(free), np.bool_), True
    for origin in range(width, len(free)):
        if free[origin] and not free[origin - width] and not walked[origin]:
            vertex, heading, label, lefts = origin, 0, IDENTITY, 0
            while not (vertex == origin and heading == 0 and walked[origin]):
                walked[vertex] |= heading == 0
                _mark(tree, vertices, buckets, vertex, label)
                vertex, label = vertex + moves[heading], _step(tree, label, heading, shape)
                if not free[vertex + around[heading]]:
                    heading, lefts = (heading + 1) % 4, lefts + 1
                elif free[vertex + around[(heading + 3) % 4]]:
                    heading, lefts = (heading + 3) % 4, lefts - 1
            if lefts < 0:
                return Peeled.HOLE.value, 0
            closed &= label == IDENTITY
    if not closed:
        return Peeled.OPEN_WORD.value, 0

    laid = 0
    n_nodes = tree[0, SIBLING]
    deepest = max(tree[:n_nodes, DEPTH])
    for depth in range(deepest, 1, -1):
        while buckets[depth]:
            vertex = buckets[depth]
            buckets[depth] = vertices[vertex, NEXT]
            if not (
                free[vertex] or free[vertex - 1] or free[vertex - width] or free[vertex - 1 - width]
            ):
                continue  # The cells round this vertex have all been peeled off.
            # The label's last letter is the bar's direction, and its exponent is how far the vertex
            # lies along the bar's side. So that side begins at the parent's label.
            label, upright = vertices[vertex, LABEL], 1 - depth % 2
            along, length = moves[upright], shape[1 + upright]
            corner, label = vertex - tree[label, EXPONENT] * along, tree[label, PARENT]
            if not free[vertex]:  # The bar lies above that side, or to its left.
                corner, label = corner - moves[1 - upright], _step(tree, label, 3 - upright, shape)
            for cell in range(corner, corner + length * along, along):
                if cell < 0 or not free[cell]:
                    return Peeled.STUCK.value, 0
                free[cell] = False
            bars[laid, 0], bars[laid, 1] = corner // width - 1, corner % width - 1
            bars[laid, 2], laid = upright, laid + 1
            # Walk round the bar, and label its outline.
            for heading in range(4):
                for _ in range(length if heading % 2 == upright else 1):
                    _mark(tree, vertices, buckets, corner, label)
                    corner, label = corner + moves[heading], _step(tree, label, heading, shape)
    return Peeled.TILED.value, laid
