"""What a program is made of: moves on the bits of a state."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from tilesat.cover.gaps import NONE


class Move(NamedTuple):
    """If ``key & test == want``, add ``delta``. It lays ``option`` of the strict cover, if any."""

    test: int
    want: int
    delta: int
    option: int = NONE


class Veto(NamedTuple):
    """Drop a new state if ``key & test == want`` and it meets each mask of ``blocked``."""

    test: int
    want: int
    blocked: Sequence[int] = ()


class Transition(NamedTuple):
    """The moves that settle ``item``, or do some bookkeeping if that is ``NONE``.

    A step with a ``mirror``, which pairs each bit with its image, may merge states with theirs.
    """

    moves: list[Move]
    vetoes: Sequence[Veto] = ()
    item: int = NONE
    mirror: Sequence[tuple[int, int]] = ()


class Bits:
    """Hands out the lowest free bit."""

    def __init__(self) -> None:
        self.top = 0
        self.free: list[int] = []

    def take(self) -> int:
        return heapq.heappop(self.free) if self.free else self.field(1)

    def give_back(self, bit: int) -> None:
        if bit:
            heapq.heappush(self.free, bit)

    def field(self, width: int) -> int:
        """Return the lowest of ``width`` fresh bits that lie within one word."""
        if self.top % 64 + width > 64:
            self.top += -self.top % 64
        self.top += width
        return 1 << self.top - width
