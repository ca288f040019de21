"""SPOJ BTCODE_J: tile 2 x n with coloured tiles so that neighbours differ in colour.

    python scripts/benchmarks/btcode_j.py N K [N K ...]

The tiles are the connected parts of a 2x2 square, each in one of k colours. As neighbours differ,
the tiles can be read off the colours of the cells: the task is to colour the cells so that no patch
of one colour is over two columns long.
"""

import argparse
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from tilesat.strips import Automaton

MOD = 10**9 + 7


class Column(NamedTuple):
    """Whether the last column is of one colour, and whether each cell's tile is two long."""

    joined: bool
    top_full: bool
    bottom_full: bool


def colourings(k: int) -> Automaton[Column | None]:
    """Return the automaton whose walks of n steps are the tilings of 2 x n in k colours."""

    def step(last: Column | None) -> Iterator[tuple[Column, int]]:
        # Colours have no names of their own: the last column's are numbered first, then new ones.
        if last is None:
            old_top = old_bottom = None
            known = 0
        else:
            old_top = 0
            old_bottom = 0 if last.joined else 1
            known = old_bottom + 1
        for top, bottom in itertools.product(range(known + 1), range(known + 2)):
            new = {top, bottom} - {old_top, old_bottom}
            if new == {known + 1}:  # The first new colour has the number `known`.
                continue
            ways = math.prod(k - known - taken for taken in range(len(new)))
            top_grows = top == old_top
            bottom_grows = bottom == old_bottom
            if last and ((top_grows and last.top_full) or (bottom_grows and last.bottom_full)):
                continue
            if top == bottom:
                top_grows = bottom_grows = top_grows or bottom_grows
            if ways > 0:
                yield Column(top == bottom, top_grows, bottom_grows), ways

    return Automaton(None, step)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("numbers", type=int, nargs="+", metavar="N K", help="columns and colours")
    numbers = parser.parse_args().numbers
    if len(numbers) % 2 or min(numbers) < 0:
        parser.error("give pairs of whole numbers: columns, then colours")
    for n, k in zip(numbers[::2], numbers[1::2], strict=True):
        print(colourings(k).count(n, mod=MOD))


if __name__ == "__main__":
    main()
