"""An exact cover laid out so that belief propagation reads memory in straight runs.

A *site* is a position in the board's bounding box, and a *shape* is one orientation of one piece.
Number the sites in reading order, and colour site ``p`` with ``p % colours``.
Row lengths and the number of colours are chosen so that no placement has two cells of one colour.
Cells of a colour then share no placement and can all be updated at once. Store the sites, and each
shape's placements, colour by colour: the placements that cover consecutive sites of a colour in
the same way are then consecutive too, and the update needs vector instructions only.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.errors import Declined
from tilesat.model.arrays import Array

#: Each side but the first may be padded by fewer sites than this, to get by with fewer colours.
_MOST_PADDING = 6
#: The most memory for a message, with its share of the other arrays.
_BYTES_PER_MESSAGE = 16


@dataclass(frozen=True)
class Lattice:
    """Where the sites and the placements are stored.

    The sites form a table of shape (colours, ``length``). The placements form a flat array of
    ``size`` entries, which has room for every shape at every site, whether it fits there or not.

    A *role* is one cell of one shape, and ``first`` has the shape (colours, roles). The placement
    in which site ``[colour, i]`` plays ``role`` is number ``first[colour, role] + i``.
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
    shape_codes = cover.kind * (cover.orientation.max() + 1) + cover.orientation
    _, examples, shape_of = np.unique(shape_codes, return_index=True, return_inverse=True)
    shapes = [cells[cover.items[cover.start[j] : cover.start[j + 1]]] for j in examples]
    strides, colours = _colouring(cells.max(axis=0) + 1, shapes)

    sites = cells @ strides
    shape_offsets = [(shape - shape[0]) @ strides for shape in shapes]
    length = int(sites.max()) // colours + 1
    # A row holds one shape's placements on one colour, with a margin for those that stick out.
    margin = max(int(np.abs(offsets).max()) for offsets in shape_offsets) // colours + 1
    row_length = length + 2 * margin
    n_roles = sum(map(len, shapes))
    if colours * row_length * n_roles * _BYTES_PER_MESSAGE > memory:
        raise Declined("belief needs more memory than it may use, to span the board's bounding box")

    def placement_number(shape: Array | int, first_site: Array) -> Array:
        index, colour = np.divmod(first_site, colours)
        row = shape * colours + colour
        return np.asarray(row * row_length + margin + index)

    # Site c is the first of colour c. If it plays some role, the placement's first site lies that
    # role's offset before it.
    first_of_colour = np.arange(colours)[:, None]
    first_by_shape = [
        placement_number(shape, first_of_colour - offsets)
        for shape, offsets in enumerate(shape_offsets)
    ]
    return Lattice(
        first=np.hstack(first_by_shape),
        length=length,
        size=len(shapes) * colours * row_length,
        site=(sites % colours) * length + sites // colours,
        place=placement_number(shape_of, sites[cover.items[cover.start[:-1]]]),
    )


def _colouring(extent: Array, shapes: list[Array]) -> tuple[Array, int]:
    """Return strides for a box, and few colours that tell the cells of each shape apart.

    A cell's site is its scalar product with the strides. Padding a side changes the strides.

    >>> bars = [np.array([[0, 0], [0, 1], [0, 2]]), np.array([[0, 0], [1, 0], [2, 0]])]
    >>> _colouring(np.array([9, 9]), bars)
    (array([10,  1]), 3)
    """
    colours = max(map(len, shapes))
    while True:  # It ends at the latest when every site has a colour of its own.
        for padding in itertools.product(range(_MOST_PADDING), repeat=len(extent) - 1):
            sides_from_last = extent[:0:-1] + padding  # The first side is in no stride.
            strides = np.cumprod([1, *sides_from_last])[::-1].astype(np.int64)
            if all(_are_distinct((shape @ strides) % colours) for shape in shapes):
                return strides, colours
        colours += 1 + colours // 16


def _are_distinct(values: Array) -> bool:
    return len(set(values.tolist())) == len(values)
