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
        mosts = [piece.most for piece in self.pieces if piece.most is not None]
        most = sum(mosts) if len(mosts) == len(self.pieces) else None
        return replace(self.pieces[0], least=sum(p.least for p in self.pieces), most=most)

    @property
    def exact(self) -> bool:
        """Whether the number of copies is fixed."""
        return all(piece.least == piece.most for piece in self.pieces)

    def names(self, copies: int) -> Iterator[str]:
        """Yield a name for each of so many copies, within every count."""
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
        ways = [1] + [0] * most
        for piece in self.pieces:
            top = most if piece.most is None else piece.most
            ways = [
                sum(ways[n - k] * math.comb(n, k) for k in range(piece.least, min(n, top) + 1))
                for n in range(most + 1)
            ]
        return ways


def twins_in(instance: Instance, may_merge: Callable[[Piece], bool]) -> list[Twins]:
    """Return each set of two or more twins among some of the pieces."""
    if instance.demands - _NAMELESS:
        return []
    alike = defaultdict(list)
    for piece in filter(may_merge, instance.pieces):
        alike[frozenset(piece.orientations(instance.board.ndim)), piece.weight].append(piece)
    return [Twins(pieces) for pieces in alike.values() if len(pieces) > 1]


def merged(instance: Instance, groups: Sequence[Twins]) -> Instance:
    """Return the instance with one piece for each set of twins."""
    gone = {piece.name for twins in groups for piece in twins.pieces}
    kept = [piece for piece in instance.pieces if piece.name not in gone]
    return replace(instance, pieces=(*kept, *(twins.merged for twins in groups)))


def named(tiling: Tiling, groups: Sequence[Twins]) -> Tiling:
    """Return a tiling of the merged instance as one of the instance itself."""
    uses = tiling.uses()
    deals = {(name := twins.merged.name): twins.names(uses[name]) for twins in groups}
    olds = (tiling.names[kind] for kind in tiling.piece.tolist())
    # A wrong tiling may run out of names, and is left for the checker to refuse.
    names = [next(deals[old], old) if old in deals else old for old in olds]
    number = {name: at for at, name in enumerate(dict.fromkeys(names))}
    kinds = np.array([number[name] for name in names], np.int64)
    return Tiling.from_arrays([*number], kinds, tiling.start, tiling.cells)
