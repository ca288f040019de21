"""An exact cover laid out so that belief propagation reads memory in straight runs.

Number the sites of the bounding box in reading order, and colour site ``p`` with ``p % colours``.
Row lengths and the number of colours are chosen so that no placement has two cells of one colour.
Cells of a colour then share no placement and can all be updated at once. Store the sites, and each
shape's placements, colour by colour: the placements that cover consecutive sites of a colour in
the same way are then consecutive too, and the update needs vector instructions only.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from tilesat.cover.exact_cover import Placements
from tilesat.errors import Declined
from tilesat.model.arrays import Array

_MOST_PADDING = 6
_BYTES_PER_MESSAGE = 16  # With its share of the other arrays, at most.


@dataclass(frozen=True)
class Lattice:
    """Sites form a table of colours by ``length``; placements, possible or not, a flat array.

    A *role* is one cell of one shape. The placement in which site ``[colour, i]`` plays ``role`` is
    number ``first[colour, role] + i``, of ``size`` in all.
    """

    first: Array
    length: int
    size: int
    #: For each item of the cover, its index in the flattened table.
    site: Array
    #: For each option of the cover, its number among the placements.
    place: Array


def lay_out(cover: Placements, memory: float) -> Lattice:
    """Return the lattice of a cover that has options and lies on a board without glued ends."""
    cells = cover.cells - cover.cells.min(axis=0)
    code = cover.kind * (cover.orientation.max() + 1) + cover.orientation
    _, samples, shape_of = np.unique(code, return_index=True, return_inverse=True)
    shapes = [cells[cover.items[cover.start[j] : cover.start[j + 1]]] for j in samples]
    strides, colours = _colouring(cells.max(axis=0) + 1, shapes)

    flat = cells @ strides
    offsets = [(shape - shape[0]) @ strides for shape in shapes]
    length = int(flat.max()) // colours + 1
    margin = max(int(np.abs(own).max()) for own in offsets) // colours + 1
    run = length + 2 * margin
    if colours * run * sum(map(len, shapes)) * _BYTES_PER_MESSAGE > memory:
        raise Declined("belief needs more memory than it may use, to span the board's bounding box")

    def number(shape: Array | int, anchor: Array) -> Array:
        return np.asarray((shape * colours + anchor % colours) * run + margin + anchor // colours)

    heads = np.arange(colours)[:, None]
    return Lattice(
        first=np.hstack([number(shape, heads - own) for shape, own in enumerate(offsets)]),
        length=length,
        size=len(shapes) * colours * run,
        site=flat % colours * length + flat // colours,
        place=number(shape_of, flat[cover.items[cover.start[:-1]]]),
    )


def _colouring(extent: Array, shapes: list[Array]) -> tuple[Array, int]:
    """Return strides for a box, and few colours that tell the cells of each shape apart.

    >>> bars = [np.array([[0, 0], [0, 1], [0, 2]]), np.array([[0, 0], [1, 0], [2, 0]])]
    >>> _colouring(np.array([9, 9]), bars)
    (array([10,  1]), 3)
    """
    colours = max(map(len, shapes))
    while True:  # It ends at the latest when every site has a colour of its own.
        for padding in itertools.product(range(_MOST_PADDING), repeat=len(extent) - 1):
            strides = np.cumprod([1, *(extent[:0:-1] + padding)])[::-1].astype(np.int64)
            if all(
                len(set((shape @ strides % colours).tolist())) == len(shape) for shape in shapes
            ):
                return strides, colours
        colours += 1 + colours // 16
