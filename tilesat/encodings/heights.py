"""The height function of a tiling by two bars, of length m across and n down.

CDCL cannot count, and whether bars tile a region turns on how many of them cross long lines.
Heights hold those counts. Let H and V be 1 where a horizontal or a vertical bar starts, and let H0
and V0 be any whole numbers that solve the cover equations. Two solutions differ by flips of n x m
blocks, so each tiling has exactly one whole-number height f on the blocks' top left corners, 0
elsewhere, such that

    f(r, c) - f(r - n, c) = (H - H0)(r, c) - (H - H0)(r - 1, c)
    f(r, c) - f(r, c - m) = (V - V0)(r, c - 1) - (V - V0)(r, c)

These *links* join two heights by two placements. They bound each height from the rim inwards, and
become clauses over variables that say "f >= t".
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tilesat.cover.exact_cover import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.errors import Declined
from tilesat.model import Array, Instance, two_bars
from tilesat.model.arrays import owners, starts_of
from tilesat.model.bars import Bars

_FALSE = -Cnf.TRUE
#: Each height variable costs some 16 clauses, so these take gigabytes in a back end.
_MOST_VARIABLES = 2_000_000


class _Links(NamedTuple):
    """Each row says: height ``x`` = height ``y`` + ``k`` + ``p`` - ``q``. Height 0 is the rim."""

    x: Array
    y: Array
    k: Array
    p: Array
    q: Array


class Window(NamedTuple):
    """A least and a greatest value for each height. Each value but the least has a variable."""

    low: Array
    high: Array

    @property
    def spans(self) -> Array:
        """The number of variables for each height."""
        return self.high - self.low

    def thresholds(self) -> tuple[Array, Array]:
        """Return f and t for each of the variables "f >= t", in order."""
        start = starts_of(self.spans)
        height = owners(start)
        return height, self.low[height] + 1 + np.arange(len(height)) - start[height]

    def position(self, height: Array, value: Array) -> Array:
        """Return the place of "f >= t" among the variables, counted from 1."""
        return np.asarray(starts_of(self.spans)[height] + value - self.low[height])


@dataclass(frozen=True)
class Heights:
    """The links of a board, and the ``bounds`` within which they keep every tiling's heights."""

    links: _Links
    bounds: Window

    @staticmethod
    def why_not(instance: Instance) -> str | None:
        """Return why an instance has no height function, or ``None``."""
        if _bars(instance) is None:
            return (
                "it needs one bar across and one down, each of two or more cells, on a flat board "
                "that is not wrapped and has no optional cells"
            )
        return None

    @classmethod
    def of(cls, placements: Placements) -> Heights | None:
        """Return the heights, or ``None`` if the links alone show that there is no tiling."""
        links = _links(placements)
        bounds = None if links is None else _bounds(links)
        return cls(links, bounds) if links and bounds else None

    def under(self, amounts: Array) -> Array:
        """Return the heights of a tiling, whole or fractional, that has so much of each placement.

        Each height is the sum of the downward links between it and the top of the box.
        """
        x, y, k, p, q = (column[: len(column) // 4] for column in self.links)
        amount, inner = np.append(0.0, amounts), x > 0
        rise, above = np.zeros(len(self.bounds.low)), np.zeros_like(self.bounds.low)
        rise[x[inner]] = (k + amount[np.maximum(p, 0)] - amount[np.maximum(q, 0)])[inner]
        above[x[inner]] = y[inner]
        while above.any():  # Each round doubles the number of links that a sum holds.
            rise, above = rise + rise[above], above[above]
        return rise

    def around(self, centre: Array, width: float) -> Window:
        """Return the window that reaches so far either side of a centre, to the nearest value."""
        ends = np.rint([centre - width, centre + width]).astype(np.int64)
        return Window(*np.clip(ends, *self.bounds))

    def encode(self, cnf: Cnf, window: Window | None = None, confine: bool = False) -> None:
        """Add a window's variables, and the links as clauses over them.

        With ``confine``, the heights must stay in the window. Otherwise they may leave it unseen:
        every clause then follows by unit propagation from those for the whole of ``bounds``.
        """
        low, high = window = window or self.bounds
        floor, ceiling = window if confine else self.bounds
        if (n := window.spans.sum()) > _MOST_VARIABLES:
            raise Declined(f"the heights would take {n:,} variables, which is too many")
        before, variables = cnf.n_variables, cnf.new_variables(n)
        same = np.diff(window.thresholds()[0]) == 0
        cnf.add_rows(np.column_stack([-variables[1:], variables[:-1]])[same])

        start = starts_of(window.spans[self.links.y] + 1)
        link = owners(start)
        x, y, k, p, q = (column[link] for column in self.links)
        t = low[y] + np.arange(len(link)) - start[link]
        # No variable says "y >= t" for the least t. That holds if t is the floor, or is unknown.
        below = np.select(
            [t > low[y], t == floor[y]], [-before - window.position(y, t), _FALSE], Cnf.TRUE
        )
        # Where no bar fits for q, the clauses that do not mention it follow from those that do.
        never, unless = np.full(len(link), _FALSE), np.where(q == _FALSE, Cnf.TRUE, _FALSE)
        for gain, one, other in (-1, never, unless), (0, -p, unless), (0, never, q), (1, -p, q):
            least = t + k + gain
            seen = np.minimum(least, high[x])
            reached = np.select(
                [least > ceiling[x], seen <= low[x]],
                [_FALSE, Cnf.TRUE],
                before + window.position(x, seen),
            )
            cnf.add_rows(np.column_stack([below, one, other, reached]))


def _bars(instance: Instance) -> Bars | None:
    """The heights follow from the cover equations, whatever else is asked."""
    pieces = [replace(piece, least=0, most=None) for piece in instance.pieces]
    return two_bars(Instance(instance.board, pieces))


def _signed_tiling(cells: Array, bars: Bars) -> tuple[Array, Array] | None:
    """Return H0 and V0: clear the rows from the left, then the last columns from the top.

    What is then left in the corner cannot be cleared, which is to say that a colouring refutes.
    """
    left, (m, n) = cells.astype(np.int64), bars[:2]
    across, down = np.zeros_like(left), np.zeros_like(left)
    for c in range(left.shape[1] - m + 1):
        across[:, c] = left[:, c]
        left[:, c : c + m] -= across[:, c, None]
    for r in range(left.shape[0] - n + 1):
        down[r] = left[r]
        left[r : r + n] -= down[r]
    return None if left.any() else (across, down)


def _links(placements: Placements) -> _Links | None:
    """Return every link, in both directions, or ``None`` if there is no signed tiling."""
    bars, cells = _bars(placements.instance), placements.instance.board.grid > 0
    assert bars is not None
    if (signed := _signed_tiling(cells, bars)) is None:
        return None
    (rows, columns), (m, n) = cells.shape, bars[:2]
    # The arrays have a margin below and on the right, which negative indices wrap round into.
    margin = (0, n + 1), (0, m + 1)
    h0, v0 = (np.pad(each, margin) for each in signed)
    starts, height = np.full((2, *h0.shape), _FALSE), np.zeros_like(h0)
    first, last = (
        placements.cells[placements.items[at]]
        for at in (placements.start[:-1], placements.start[1:] - 1)
    )
    starts[(last[:, 0] > first[:, 0]).astype(int), *first.T] = np.arange(len(first)) + 1
    corners = height[: max(0, rows - n + 1), : max(0, columns - m + 1)]
    corners[:] = np.arange(corners.size).reshape(corners.shape) + 1
    r, c = np.indices((rows + 1, columns + 1)).reshape(2, -1)
    h, v = starts
    downward = height[r, c], height[r - n, c], h0[r - 1, c] - h0[r, c], h[r, c], h[r - 1, c]
    rightward = height[r, c], height[r, c - m], v0[r, c] - v0[r, c - 1], v[r, c - 1], v[r, c]
    x, y, k, p, q = np.hstack([downward, rightward])
    return _Links(*np.hstack([(x, y, k, p, q), (y, x, -k, q, p)]))


def _bounds(links: _Links) -> Window | None:
    """Return the least and greatest value of each height, as shortest paths from the rim."""
    x, y, k, p, q = links
    high = np.full(x.max() + 1, 2**60)
    high[0] = 0
    low = -high
    while (low <= high).all():
        before = low.copy(), high.copy()
        np.minimum.at(high, x, high[y] + k + (p != _FALSE))
        np.maximum.at(low, x, low[y] + k - (q != _FALSE))
        if np.array_equal(before, (low, high)):
            return Window(low, high)
    return None
