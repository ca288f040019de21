"""Merge *twins*: pieces that differ only in name and count.

A solver would try every way to deal the names out over one layout of the shapes. So it is asked
about one piece in their place, and the names are dealt out afterwards, or counted.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tilesat.model import Instance, Piece, Tiling

#: The rules that do not look at names.
_NAMELESS = {"tatami", "fault-free"}


@dataclass(frozen=True)
class Twins:
    """Some pieces of one shape and weight. The first gives its name to them all."""

    pieces: Sequence[Piece]

    @property
    def merged(self) -> Piece:
        """The piece that stands for them."""
        least = sum(piece.least for piece in self.pieces)
        limits = [piece.most for piece in self.pieces if piece.most is not None]
        all_limited = len(limits) == len(self.pieces)
        return replace(self.pieces[0], least=least, most=sum(limits) if all_limited else None)

    @property
    def exact(self) -> bool:
        """Whether the number of copies is fixed."""
        return all(piece.least == piece.most for piece in self.pieces)

    def names(self, copies: int) -> Iterator[str]:
        """Yield a name for each of so many copies, such that each twin's count is kept."""
        spare = copies - self.merged.least
        for piece in self.pieces:
            more = spare if piece.most is None else min(spare, piece.most - piece.least)
            spare -= more
            yield from [piece.name] * (piece.least + more)

    def namings(self, most: int) -> list[int]:
        """Return the number of ways to name 0 to ``most`` tiles.

        >>> Twins([Piece(name, [(0, 0)], 0, 1) for name in "abc"]).namings(3)
        [1, 3, 6, 6]
        """
        # ways[n] counts the namings of n tiles by the twins taken so far.
        ways = [1] + [0] * most
        for piece in self.pieces:
            ways = [_namings_with(piece, tiles, ways) for tiles in range(most + 1)]
        return ways


def _namings_with(piece: Piece, tiles: int, ways_before: list[int]) -> int:
    """Count the ways to give some tiles a piece's name, and the rest the names before it."""
    most = tiles if piece.most is None else min(tiles, piece.most)
    return sum(
        math.comb(tiles, copies) * ways_before[tiles - copies]
        for copies in range(piece.least, most + 1)
    )


def twins_in(instance: Instance, may_merge: Callable[[Piece], bool]) -> list[Twins]:
    """Return each set of two or more twins among the pieces that ``may_merge`` accepts."""
    if instance.rule_kinds - _NAMELESS:
        return []
    alike = defaultdict(list)
    for piece in filter(may_merge, instance.pieces):
        shapes = frozenset(piece.orientations(instance.board.ndim))
        alike[shapes, piece.weight].append(piece)
    return [Twins(pieces) for pieces in alike.values() if len(pieces) > 1]


def merged(instance: Instance, groups: Sequence[Twins]) -> Instance:
    """Return the instance with one piece for each set of twins."""
    gone = {piece.name for twins in groups for piece in twins.pieces}
    kept = [piece for piece in instance.pieces if piece.name not in gone]
    return replace(instance, pieces=(*kept, *(twins.merged for twins in groups)))


def named(tiling: Tiling, groups: Sequence[Twins]) -> Tiling:
    """Return a tiling of the merged instance as one of the instance itself."""
    uses = tiling.uses()
    to_deal = {}
    for twins in groups:
        name = twins.merged.name
        to_deal[name] = twins.names(uses[name])
    merged_names = [tiling.names[kind] for kind in tiling.piece.tolist()]
    # A wrong tiling may run out of names, and is left for the checker to refuse.
    names = [next(to_deal[name], name) if name in to_deal else name for name in merged_names]
    number_of = {name: number for number, name in enumerate(dict.fromkeys(names))}
    kinds = np.array([number_of[name] for name in names], np.int64)
    return Tiling.from_arrays(list(number_of), kinds, tiling.start, tiling.cells)
