"""Trade a cover's constraints for more items and options, as the searches want it.

A search lets an option count towards one multiplicity, and only by being chosen. Any further part
that option ``j`` has in a constraint is played by a *proxy*. The proxy shares an item with ``j`` if
it stands for "not ``j``", and else with an option that does. So each solution has one extension.
"""

import itertools
from collections import Counter

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.model import Piece
from tilesat.model.arrays import as_lists, starts_of

_DOT = [(0, 0)]


def without_constraints(cover: ExactCover) -> ExactCover:
    """Return a cover with as many solutions and no constraints. The given options come first."""
    if not cover.constraints:
        return cover
    held, required = as_lists(cover.start, cover.items), cover.required.tolist()
    kinds, amounts = cover.kind.tolist(), cover.amount.tolist()
    pieces, free = [*cover.pieces, Piece("proxy", _DOT)], len(cover.pieces)
    opposite: dict[int, int] = {}

    def rival(option: int, kind: int, amount: int) -> int:
        """Add an option that is chosen just when this one is not."""
        held[option].append(len(required))
        held.append([len(required)])
        required.append(True)
        kinds.append(kind)
        amounts.append(amount)
        return len(held) - 1

    for literals, least, most in cover.constraints:
        times = Counter(literals)
        if least > most or most < 0:
            required.append(True)
        elif most == 1 and len(times) == len(literals) and min(literals, default=1) > 0:
            for x in literals:
                held[x - 1].append(len(required))
            required.append(least > 0)
        else:
            kind = len(pieces)
            pieces.append(Piece("constraint", _DOT, max(0, least), most))
            for x, amount in times.items():
                if x < 0:
                    rival(-x - 1, kind, amount)
                elif pieces[kinds[x - 1]].unlimited:
                    kinds[x - 1], amounts[x - 1] = kind, amount
                else:
                    if x not in opposite:
                        opposite[x] = rival(x - 1, free, 1)
                    rival(opposite[x], kind, amount)
    return ExactCover(
        required=np.array(required, bool),
        start=starts_of(np.array([*map(len, held)], np.int64)),
        items=np.fromiter(itertools.chain.from_iterable(held), np.int64),
        kind=np.array(kinds, np.int64),
        amount=np.array(amounts, np.int64),
        pieces=pieces,
    )
