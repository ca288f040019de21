"""Use a board's symmetry: fold the states by a mirror, and meet in the middle.

The sweep goes slice by slice, such as row by row. A *mirror* keeps every slice, so at the end of
each a state and its image can be merged. A *flip* turns the order of the slices round. Call a
placement early, central or late by the middle of its first and last slice. The flip makes the late
ones early, so a sweep of the early ones also tells how the late ones can be laid. The count is then
a sum, over the cells that the two sides share, of products of their counts.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.profile.mirrors import BitMap
from tilesat.algorithms.frontier.profile.program import Mirror, Program
from tilesat.cover.exact_cover import Placements
from tilesat.cover.folding import item_images
from tilesat.cover.gaps import strict
from tilesat.model.arrays import Array
from tilesat.model.symmetry import symmetries


class Halves(NamedTuple):
    """``near`` lays all but the late options, and ``far`` the early ones; they may be the same.

    ``across`` takes the last bits of the one to those of the other, each of which has its mirror.
    """

    near: Program
    far: Program
    across: BitMap
    near_mirror: BitMap
    far_mirror: BitMap


def by_symmetry(cover: Placements, meeting: bool) -> Halves | Program | None:
    """Return the halves of a plain count; or else a program that folds; or ``None``."""
    if (slices := _slices(cover.cells)) is None:
        return None
    same = np.arange(cover.n_items)
    images = [item_images(cover, each) for each in symmetries(cover.instance)]
    flips = [g for g in images if (slices[g] == slices[-1] - slices).all() and meeting]
    mirrors = [
        g
        for g in images
        if (slices[g] == slices).all()
        and (g != same).any()
        and (g[g] == same).all()
        and all((g[flip] == flip[g]).all() for flip in flips[:1])
    ]
    image, ends = [*mirrors, same][0].tolist(), {*np.flatnonzero(np.diff(slices)).tolist()}
    mirror = Mirror(image, ends) if mirrors else None
    if not flips:
        return mirror and _in_one_word(Program(cover, mirror))
    options = strict(cover)
    first, last = options.items[options.start[:-1]], options.items[options.start[1:] - 1]
    lateness = slices[first] + slices[last] - slices[-1]
    near = far = Program(cover, mirror, {*np.flatnonzero(lateness > 0).tolist()})
    if not lateness.all():
        far = Program(cover, mirror, {*np.flatnonzero(lateness >= 0).tolist()})
    if not (_in_one_word(near) and _in_one_word(far)):
        return None
    here, there = (program.bits_after(cover.n_items) for program in (near, far))
    return Halves(
        near,
        far,
        [(bit, there[int(flips[0][item])]) for item, bit in here.items()],
        *([(bit, bits[image[item]]) for item, bit in bits.items()] for bits in (here, there)),
    )


def _in_one_word(program: Program) -> Program | None:
    return program if program.words == 1 else None


def _slices(cells: Array) -> Array | None:
    """Return each cell's slice, from 0 up: the coordinate or diagonal that the sweep follows."""
    rest = cells[:, :-1].sum(axis=1)
    for level in (*cells.T, rest + cells[:, -1], rest - cells[:, -1]):
        if len(level) and (np.diff(level) >= 0).all() and level[-1] > level[0]:
            return np.asarray(level - level[0])
    return None
