"""Use a board's symmetry: fold the states by a mirror, and meet in the middle.

The sweep goes slice by slice, such as row by row. A *mirror* keeps every slice, so at the end of
each a state and its image can be merged. A *flip* turns the order of the slices round. Call a
placement early, central or late by the middle of its first and last slice. The flip makes the late
ones early, so a sweep of the early ones also tells how the late ones can be laid. The count is then
a sum, over the cells that the two sides share, of products of their counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.profile.mirrors import BitMap
from tilesat.algorithms.frontier.profile.program import Mirror, Program
from tilesat.cover.folding import item_images
from tilesat.cover.gaps import strict
from tilesat.cover.placements import Placements
from tilesat.model.arrays import Array
from tilesat.model.symmetry_group import symmetries


class Halves(NamedTuple):
    """``near`` lays all but the late options, and ``far`` the early ones; they may be the same.

    ``across`` takes the bits of the last states of ``near`` to those of ``far``. Each side's
    mirror takes them to their own images, or leaves them in place if the board has no mirror.
    """

    near: Program
    far: Program
    across: BitMap
    near_mirror: BitMap
    far_mirror: BitMap


def by_symmetry(cover: Placements, *, meeting: bool) -> Halves | Program | None:
    """Return the halves of a plain count; or else a program that folds; or ``None``.

    Halves are sought only with ``meeting``. Either way a state must fit in one word.
    """
    slices = _slices(cover.cells)
    if slices is None:
        return None
    images = [item_images(cover, symmetry) for symmetry in symmetries(cover.instance)]
    flip = _find_flip(images, slices) if meeting else None
    mirror = _find_mirror(images, slices, flip)
    if flip is not None:
        return _halves(cover, slices, flip, mirror)
    if mirror is None:
        return None
    program = Program(cover, mirror)
    return program if program.words == 1 else None


def _slices(cells: Array) -> Array | None:
    """Return each cell's slice, from 0 up: the coordinate or diagonal that the sweep follows."""
    if len(cells) == 0:
        return None
    leading = cells[:, :-1].sum(axis=1)
    diagonals = leading + cells[:, -1], leading - cells[:, -1]
    for level in (*cells.T, *diagonals):
        never_falls = (np.diff(level) >= 0).all()
        if never_falls and level[-1] > level[0]:
            return np.asarray(level - level[0])
    return None


def _find_flip(images: list[Array], slices: Array) -> Array | None:
    """Return the first symmetry that turns the order of the slices round."""
    for image in images:
        if np.array_equal(slices[image], slices[-1] - slices):
            return image
    return None


def _find_mirror(images: list[Array], slices: Array, flip: Array | None) -> Mirror | None:
    """Return the first symmetry of order two that keeps each slice, and commutes with the flip."""
    identity = np.arange(len(slices))
    for image in images:
        keeps_slices = np.array_equal(slices[image], slices)
        if not keeps_slices or np.array_equal(image, identity):
            continue
        is_involution = np.array_equal(image[image], identity)
        commutes = flip is None or np.array_equal(image[flip], flip[image])
        if is_involution and commutes:
            return Mirror(image.tolist(), ends=_indices(np.diff(slices) != 0))
    return None


def _halves(cover: Placements, slices: Array, flip: Array, mirror: Mirror | None) -> Halves | None:
    options = strict(cover)
    first_items = options.items[options.start[:-1]]
    last_items = options.items[options.start[1:] - 1]
    # Twice the distance from the board's middle slice to the middle of each option.
    lateness = slices[first_items] + slices[last_items] - slices[-1]
    late = _indices(lateness > 0)
    central = _indices(lateness == 0)
    near = Program(cover, mirror, elsewhere=late)
    far = Program(cover, mirror, elsewhere=late | central) if central else near
    if near.words > 1 or far.words > 1:
        return None
    near_bits = near.bits_after(cover.n_items)
    far_bits = far.bits_after(cover.n_items)
    mirror_image = range(cover.n_items) if mirror is None else mirror.image
    return Halves(
        near,
        far,
        across=_bit_map(near_bits, flip.tolist(), far_bits),
        near_mirror=_bit_map(near_bits, mirror_image, near_bits),
        far_mirror=_bit_map(far_bits, mirror_image, far_bits),
    )


def _bit_map(old_bits: dict[int, int], image: Sequence[int], new_bits: dict[int, int]) -> BitMap:
    """Pair the old bit of each item with the new bit of its image."""
    return [(bit, new_bits[image[item]]) for item, bit in old_bits.items()]


def _indices(condition: Array) -> set[int]:
    return set(np.flatnonzero(condition).tolist())
