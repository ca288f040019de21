"""Break a board's symmetry on the pieces that are used exactly once.

The symmetries that map such a piece to itself sort its placements into orbits, and all placements
of one orbit lie in equally many tilings. So one placement of each orbit is *pinned*, that is, laid
before the search, and its count is multiplied by the size of the orbit. The symmetries that fix the
pinned placement can then be broken on another piece.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from tilesat.cover.folding import option_images
from tilesat.cover.placements import Placements
from tilesat.model.arrays import Array, take_rows
from tilesat.model.symmetry_group import symmetries

#: A piece with more orbits is not worth pinning.
_MOST_PINS = 200
#: Symmetry is broken on at most so many pieces.
_MOST_PIECES = 3


class Pins(NamedTuple):
    """Pinned ``options``, whose tilings stand for ``factor`` times as many.

    ``group`` holds the symmetries still unbroken, as indices into the instance's `symmetries`.
    """

    options: tuple[int, ...]
    factor: int
    group: list[int]


def pins_of(cover: Placements, most: int) -> list[Pins]:
    """Return sets of pins: on one piece, and on more while that gives no more than ``most`` sets.

    The pieces with the fewest placements come first. Of each orbit, the placement met first by a
    search is taken, as it prunes soonest.
    """
    used_once = [kind for kind, least, limit in cover.multiplicities if (least, limit) == (1, 1)]
    if not used_once:
        return [Pins((), 1, [])]
    used_once.sort(key=lambda kind: int(np.count_nonzero(cover.kind == kind)))
    first, *others = used_once[:_MOST_PIECES]
    pinner = _Pinner(cover)
    found = list(pinner.refined(Pins((), 1, list(range(len(pinner.symmetries)))), first))
    for kind in others:
        finer = (each for pins in found for each in pinner.refined(pins, kind))
        sets = list(islice(finer, most + 1))
        if len(sets) > most:
            break
        found = sets
    return found


def orbits_of(cover: Placements, kind: int) -> list[Pins]:
    """Return one pin for each orbit of a piece that is used exactly once."""
    pinner = _Pinner(cover)
    found = list(pinner.refined(Pins((), 1, list(range(len(pinner.symmetries)))), kind))
    if all(pins.options for pins in found):
        return found
    return [Pins((option,), 1, []) for option in np.flatnonzero(cover.kind == kind).tolist()]


class _Pinner:
    """Adds pins to sets of pins, and caches the images of placements that this takes."""

    def __init__(self, cover: Placements) -> None:
        self.cover = cover
        self.symmetries = symmetries(cover.instance)
        #: The sum of each placement's items, which is least for the one that a search meets first.
        self.lateness = np.add.reduceat(cover.items, cover.start[:-1])
        self.images = cache(self._images)

    def _images(self, kind: int, symmetry: int) -> list[int]:
        """Return the image of each placement of one piece under the symmetry of this index."""
        own = np.flatnonzero(self.cover.kind == kind)
        return option_images(self.cover, self.symmetries[symmetry], own)

    def refined(self, pins: Pins, kind: int) -> Iterator[Pins]:
        """Yield ``pins`` extended by one placement from each orbit of the piece ``kind``.

        Yield ``pins`` unchanged if no symmetry is left to break, or there are too many orbits.
        """
        own = np.flatnonzero(self.cover.kind == kind)
        group = np.array([g for g in pins.group if self.symmetries[g].pieces[kind] == kind])
        if len(group) < 2 or len(own) > _MOST_PINS * len(group):
            yield pins
            return
        is_taken = np.zeros(self.cover.n_items, bool)
        is_taken[self._items_of(list(pins.options))] = True
        fits = ~is_taken[self._items_of(own)].reshape(len(own), -1).any(axis=1)
        # Shape (placements of the piece, symmetries in the group).
        images_by_option = np.transpose([self.images(kind, g) for g in group.tolist()])
        for option, images in zip(own[fits].tolist(), images_by_option[fits], strict=True):
            orbit = sorted(set(images.tolist()))
            if option == min(orbit, key=self.lateness.__getitem__):
                stabiliser = group[images == option].tolist()
                yield Pins((*pins.options, option), pins.factor * len(orbit), stabiliser)

    def _items_of(self, options: list[int] | Array) -> Array:
        _, items = take_rows(self.cover.start, self.cover.items, np.array(options, np.int64))
        return items
