"""Break a board's symmetry on the pieces that are used exactly once.

The symmetries that keep such a piece sort its placements into orbits, and all placements of one
orbit lie in equally many tilings. So one of each is *pinned*, and its count multiplied by the size
of the orbit. The symmetries that keep the pinned placement can then be broken on another piece.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from tilesat.cover.exact_cover import Placements
from tilesat.cover.folding import option_images
from tilesat.model.arrays import Array, take_rows
from tilesat.model.symmetry import symmetries

#: A piece with more orbits is not worth pinning.
_MOST_PINS, _MOST_PIECES = 200, 3


class Pins(NamedTuple):
    """Some ``options``, whose tilings stand for ``factor`` times as many, and their symmetries."""

    options: tuple[int, ...]
    factor: int
    group: list[int]


def pins_of(cover: Placements, most: int) -> list[Pins]:
    """Return sets of pins: on one piece, and on more while that gives no more than ``most`` sets.

    The pieces with the fewest placements come first. Of each orbit, the placement met first in the
    sweep is taken, as it prunes soonest.
    """
    once = [t.kind for t in cover.multiplicities if t.least == t.most == 1]
    once.sort(key=lambda kind: int(np.count_nonzero(cover.kind == kind)))
    every = symmetries(cover.instance) if once else []
    earliness = np.add.reduceat(cover.items, cover.start[:-1]) if once else np.zeros(0)

    @cache
    def images(kind: int, symmetry: int) -> list[int]:
        return option_images(cover, every[symmetry], np.flatnonzero(cover.kind == kind))

    def below(pins: Pins, kind: int) -> Iterator[Pins]:
        own, taken = np.flatnonzero(cover.kind == kind), np.zeros(cover.n_items, bool)
        group = np.array([g for g in pins.group if every[g].pieces[kind] == kind])
        if len(group) < 2 or len(own) > _MOST_PINS * len(group):
            yield pins
            return
        taken[_items(cover, [*pins.options])] = True
        free = ~taken[_items(cover, own)].reshape(len(own), -1).any(axis=1)
        table = np.transpose([images(kind, g) for g in group.tolist()])
        for option, row in zip(own[free].tolist(), table[free], strict=True):
            if option == min(orbit := sorted({*row.tolist()}), key=earliness.__getitem__):
                kept = group[row == option].tolist()
                yield Pins((*pins.options, option), pins.factor * len(orbit), kept)

    found = [Pins((), 1, [*range(len(every))])]
    for number, kind in enumerate(once[:_MOST_PIECES]):
        finer = (each for pins in found for each in below(pins, kind))
        if len(sets := [*islice(finer, most + 1 if number else None)]) > most and number:
            break
        found = sets
    return found


def _items(cover: Placements, options: list[int] | Array) -> Array:
    return take_rows(cover.start, cover.items, np.array(options, np.int64))[1]
