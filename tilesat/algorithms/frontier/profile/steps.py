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
    """Drop a new state if ``key & test == want`` and it shares a bit with each ``blocked`` mask."""

    test: int
    want: int
    blocked: Sequence[int] = ()


class Transition(NamedTuple):
    """One *step*: the moves that settle ``item``, or do some bookkeeping if that is ``NONE``.

    A state takes every move that matches it, and is dropped if none does. A step with a ``mirror``,
    which pairs each bit with its image, may merge each state with its mirror image.
    """

    moves: list[Move]
    vetoes: Sequence[Veto] = ()
    item: int = NONE
    mirror: Sequence[tuple[int, int]] = ()


#: Takes every state as it is.
KEEP = Move(test=0, want=0, delta=0)


def field_mask(unit: int, width: int) -> int:
    """Return the ``width`` bits of the field whose lowest bit is ``unit``."""
    return (unit << width) - unit


def overshoots(unit: int, mask: int, most: int, amount: int) -> list[Veto]:
    """Return a veto for each value above ``most`` that a field can reach by gaining ``amount``."""
    return [Veto(mask, value * unit) for value in range(most + 1, most + 1 + amount)]


class Bits:
    """Hands out the bits of a state, each as a power of two."""

    def __init__(self) -> None:
        #: How many bits a state needs so far.
        self.width = 0
        self._free: list[int] = []

    def take(self) -> int:
        """Return the lowest free bit."""
        if self._free:
            return heapq.heappop(self._free)
        return self.field(1)

    def give_back(self, bit: int) -> None:
        """Let a bit be taken again."""
        heapq.heappush(self._free, bit)

    def field(self, width: int) -> int:
        """Return the lowest of ``width`` fresh bits that lie within one word."""
        left_in_word = 64 - self.width % 64
        if width > left_in_word:
            self.width += left_in_word % 64
        lowest = 1 << self.width
        self.width += width
        return lowest
