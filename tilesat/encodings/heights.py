"""The height function of a tiling by two bars, of length m across and n down.

CDCL is poor at counting, and whether bars tile a region turns on how many of them cross long lines.
Heights hold those counts. Let H and V be grids that are 1 where a horizontal or a vertical bar
starts. The *cover equations* say that each cell is under one bar in all. Let H0 and V0 be a *signed
tiling*: any integers, negative ones too, that solve those equations. A *flip* swaps the n
horizontal bars of an n x m block for its m vertical ones, and any two solutions differ by flips.
The *height* f(r, c) is the net number of flips of the block with that top left corner, and is 0
where no block fits in the board's bounding box: on the *rim*. So each tiling has exactly one f with

    f(r, c) - f(r - n, c) = (H - H0)(r, c) - (H - H0)(r - 1, c)
    f(r, c) - f(r, c - m) = (V - V0)(r, c - 1) - (V - V0)(r, c)

These *links* join two heights by two placements. They bound each height from the rim inwards, and
become clauses over variables that say "f >= t".
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.cover.signed import NO_OPTION, option_grids, signed_tiling
from tilesat.encodings.cnf import Cnf
from tilesat.errors import Declined
from tilesat.model import Array, Instance, two_bars
from tilesat.model.arrays import owners, starts_of
from tilesat.model.bars import Bars

#: The literal of a bar that does not fit.
_FALSE = -Cnf.TRUE
#: Further from 0 than any height.
_UNBOUNDED = 2**60
#: Each height variable costs some 16 clauses, so these take gigabytes in a back end.
_MOST_VARIABLES = 2_000_000


class Links(NamedTuple):
    """Equations, one at each index: height ``x`` = height ``y`` + ``k`` + ``p`` - ``q``.

    ``x`` and ``y`` are the indices of heights, where 0 stands for the whole rim. ``k`` is a
    constant. ``p`` and ``q`` are the variables of placements, or `_FALSE` where no bar fits. The
    downward links come first, then as many rightward ones, and then all of those reversed.
    """

    x: Array
    y: Array
    k: Array
    p: Array
    q: Array

    def take(self, which: Array | slice) -> Links:
        """Return some of the links."""
        return Links(*(column[which] for column in self))


class Window(NamedTuple):
    """A range of values for each height f, with a variable "f >= t" for each t but the least."""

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
        place_in_height = np.arange(len(height)) - start[height]
        return height, self.low[height] + 1 + place_in_height

    def position(self, height: Array, value: Array) -> Array:
        """Return the place of "f >= t" among the variables, counted from 1."""
        return np.asarray(starts_of(self.spans)[height] + value - self.low[height])


@dataclass(frozen=True)
class Heights:
    """The links of a board, and the ``bounds`` within which they keep every tiling's heights."""

    links: Links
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
        links = links_of(placements)
        if links is None:
            return None
        bounds = _bounds(links)
        if bounds is None:
            return None
        return cls(links, bounds)

    def under(self, amounts: Array) -> Array:
        """Return the heights of a tiling, whole or fractional, with ``amounts[j]`` of placement j.

        Each height is the sum of the downward links between it and the top of the box.
        """
        n_downward = len(self.links.x) // 4
        x, y, k, p, q = self.links.take(slice(n_downward))
        amount = np.append(0.0, amounts)  # By variable. Entry 0 serves the bars that do not fit.
        steps = k + amount[np.maximum(p, 0)] - amount[np.maximum(q, 0)]
        inner = x > 0
        # Height h is ``rise[h]`` more than height ``above[h]``.
        rise = np.zeros(len(self.bounds.low))
        above = np.zeros_like(self.bounds.low)
        rise[x[inner]] = steps[inner]
        above[x[inner]] = y[inner]
        while above.any():  # Each round doubles the number of links that a sum holds.
            rise = rise + rise[above]
            above = above[above]
        return rise

    def around(self, centre: Array, width: float) -> Window:
        """Return the window that reaches so far either side of a centre, to the nearest value."""
        ends = np.rint([centre - width, centre + width]).astype(np.int64)
        return Window(*np.clip(ends, *self.bounds))

    def encode(self, cnf: Cnf, window: Window | None = None, confine: bool = False) -> None:
        """Add a window's variables, and the links as clauses over them.

        With ``confine``, the heights must stay in the window. Otherwise they may go beyond it:
        every clause then follows by unit propagation from those for the whole of ``bounds``.
        """
        if window is None:
            window = self.bounds
        n_variables = window.spans.sum()
        if n_variables > _MOST_VARIABLES:
            raise Declined(f"the heights would take {n_variables:,} variables, which is too many")
        offset = cnf.n_variables
        variables = cnf.new_variables(n_variables)
        _add_order_clauses(cnf, window, variables)
        limits = window if confine else self.bounds
        _add_link_clauses(cnf, self.links, window, limits, offset)


def _add_order_clauses(cnf: Cnf, window: Window, variables: Array) -> None:
    """Say that "f >= t + 1" implies "f >= t"."""
    height, _ = window.thresholds()
    same_height = np.diff(height) == 0
    cnf.add_rows(np.column_stack([-variables[1:], variables[:-1]])[same_height])


def _add_link_clauses(cnf: Cnf, links: Links, window: Window, limits: Window, offset: int) -> None:
    """Say for each link, and each t in the window, that "y >= t" implies "x >= t + k + p - q".

    No height passes its ``limits``. The window's variables are those that follow ``offset``.
    """
    low, high = window
    # From here on, each array has one entry for each link and each t from low[y] to high[y].
    start = starts_of(window.spans[links.y] + 1)
    link = owners(start)
    x, y, k, p, q = links.take(link)
    t = low[y] + np.arange(len(link)) - start[link]
    # The literal "y < t". No variable says it for the least t. If that t is y's lower limit, the
    # literal is false. Otherwise it is unknown, and is taken as true, which drops the clause.
    y_is_less = np.select(
        [t > low[y], t == limits.low[y]], [-(offset + window.position(y, t)), _FALSE], Cnf.TRUE
    )
    no_literal = np.full(len(link), _FALSE)
    # Where no bar fits for q, the clauses that do not mention it follow from those that do.
    true_if_no_q = np.where(q == _FALSE, Cnf.TRUE, _FALSE)
    # Each case is a lower bound on p - q, and two literals of which one is true if the bound fails:
    # p - q >= -1 always, >= 0 if p, >= 0 if not q, and >= 1 if p and not q.
    cases = [(-1, no_literal, true_if_no_q), (0, -p, true_if_no_q), (0, no_literal, q), (1, -p, q)]
    for difference, p_literal, q_literal in cases:
        least = t + k + difference
        least_in_window = np.minimum(least, high[x])
        # The literal "x >= least". It is false beyond x's limit, and is weakened to the top of the
        # window above that top. At or below the bottom of the window, the clause is dropped.
        x_reaches = np.select(
            [least > limits.high[x], least_in_window <= low[x]],
            [_FALSE, Cnf.TRUE],
            offset + window.position(x, least_in_window),
        )
        cnf.add_rows(np.column_stack([y_is_less, p_literal, q_literal, x_reaches]))


def _bars(instance: Instance) -> Bars | None:
    """Return the two bars, whatever their supply: heights need only the cover equations."""
    pieces = [replace(piece, least=0, most=None) for piece in instance.pieces]
    return two_bars(Instance(instance.board, pieces))


def links_of(placements: Placements) -> Links | None:
    """Return every link, in both directions, or ``None`` if there is no signed tiling."""
    bars = _bars(placements.instance)
    assert bars is not None
    cells = placements.instance.board.grid > 0
    signed = signed_tiling(cells, bars)
    if signed is None:
        return None
    rows, columns = cells.shape
    m, n = bars.across, bars.down
    # The arrays have a margin below and on the right, which negative indices wrap round into.
    margin = (0, n + 1), (0, m + 1)
    h0, v0 = (np.pad(grid, margin) for grid in signed)
    options = np.pad(option_grids(placements), ((0, 0), *margin), constant_values=NO_OPTION)
    h, v = np.where(options == NO_OPTION, _FALSE, options + 1)
    height = np.zeros_like(h0)  # The index of the height on each cell: 0 on the rim.
    corners = height[: max(0, rows - n + 1), : max(0, columns - m + 1)]
    corners[:] = np.arange(corners.size).reshape(corners.shape) + 1

    r, c = np.indices((rows + 1, columns + 1)).reshape(2, -1)
    # These are the two equations at the top of this file, solved for f(r, c).
    downward = Links(
        x=height[r, c], y=height[r - n, c], k=h0[r - 1, c] - h0[r, c], p=h[r, c], q=h[r - 1, c]
    )
    rightward = Links(
        x=height[r, c], y=height[r, c - m], k=v0[r, c] - v0[r, c - 1], p=v[r, c - 1], q=v[r, c]
    )
    forward = Links(*np.hstack([downward, rightward]))
    backward = Links(x=forward.y, y=forward.x, k=-forward.k, p=forward.q, q=forward.p)
    return Links(*np.hstack([forward, backward]))


def _bounds(links: Links) -> Window | None:
    """Return the least and greatest value of each height, or ``None`` if some height has none.

    They are shortest paths from the rim, found by Bellman-Ford relaxation. Contradictory links
    form a negative cycle, which drives some ``high`` below its ``low``.
    """
    x, y, k, p, q = links
    greatest_step = np.where(p == _FALSE, k, k + 1)
    least_step = np.where(q == _FALSE, k, k - 1)
    high = np.full(x.max() + 1, _UNBOUNDED)
    high[0] = 0
    low = -high
    while (low <= high).all():
        before = low.copy(), high.copy()
        np.minimum.at(high, x, high[y] + greatest_step)
        np.maximum.at(low, x, low[y] + least_step)
        if np.array_equal(before, (low, high)):
            return Window(low, high)
    return None
