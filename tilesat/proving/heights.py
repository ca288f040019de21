"""Define the `Heights` inside a proof, and derive their links from the cover clauses.

Heights and links form a plane graph, whose faces are *squares* of four links. Each height is
defined by the link that joins it to the rim by a shortest path. Round a square the links' *rises*
add up to 0, by the cover clauses of one 2x2 block of cells. So three links of a square give the
fourth, and all the other links follow, square by square, from the rim inwards.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.forest import forest
from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.heights import Heights, Links, Window, links_of
from tilesat.encodings.recipe import Recipe
from tilesat.errors import Declined
from tilesat.model import Tiling, two_bars
from tilesat.model.arrays import Array, as_lists
from tilesat.model.proof import Proof
from tilesat.presolve.colouring import by_period
from tilesat.proving.arguments import proof_from_argument
from tilesat.proving.draft import FALSE, Draft, padded
from tilesat.proving.integers import Integers, claim_sums, define_sums
from tilesat.proving.lemmas import Lemmas

#: The index of the height 0, which stands for the whole rim.
_RIM = 0
#: In place of a square, for the side of a link that lies beyond the rim.
_OUTSIDE = -1


class _Squares(NamedTuple):
    """For each square: its ``sides``, as four links in clockwise order, and its block's ``bars``.

    Square (r, c) has the height f(r, c) at its bottom right corner, and its block has the cell
    (r, c) there. The squares fall into one plane graph for each residue of r and of c, and
    ``middle`` has a square from the middle of each graph.
    """

    sides: Array
    bars: Array
    middle: Array


def proof_without_search(cover: Placements) -> Proof:
    """Return the proof for a board that has no `Heights`.

    Either a colouring refutes it, or else the links alone leave some height no value.
    """
    bars = two_bars(cover.instance)
    assert bars is not None
    if colouring := by_period(cover, bars):
        return proof_from_argument(cover, colouring, forced=Tiling())
    draft, _ = _derivation(cover)
    return draft.refuted_by(Lemmas.from_drup([]))


def proof_from_search(cover: Placements, heights: Heights, window: Window, found: Lemmas) -> Proof:
    """Return the proof for a board, given a solver's proof about the formula for a window."""
    draft, defined = _derivation(cover)
    # The window's clauses follow from the links by unit propagation.
    bridges = Cnf(cover.n_options)
    heights.encode(bridges, window)
    height, threshold = window.thresholds()
    placements = np.arange(cover.n_options + 1)
    literal_for = np.append(placements, defined.take(height).at_least(threshold))
    return draft.refuted_by(found.after(bridges).renamed(literal_for), bridges.n_clauses)


def proof_from_drat(cover: Placements, lines: list[str]) -> Proof:
    """Return the proof for a board, given a valid one about the whole formulation ``height``."""
    heights = Heights.of(cover)
    if heights is None:
        return proof_without_search(cover)
    found = Lemmas.from_drup(line for line in lines if not line.lstrip().startswith("c"))
    if np.abs(found.clauses).max() > cover.n_options + heights.bounds.spans.sum():
        raise Declined("the proof has variables of its own")
    return proof_from_search(cover, heights, heights.bounds, found.without_repeats())


def _derivation(cover: Placements) -> tuple[Draft, Integers]:
    """Return a draft that defines all the heights and claims all the links, and those heights."""
    links = links_of(cover)
    assert links is not None
    links = _with_idle_link(links)
    draft = Draft(Recipe().cnf(cover))
    rises = _define_rises(draft, links)

    heights = Integers.zeros(links.x.max() + 1)
    is_known = np.zeros(len(links.x), bool)
    for level in forest(links.y, links.x, ~is_known, [_RIM]):
        sums = define_sums(draft, heights.take(links.y[level]), rises.take(level))
        heights.put(links.x[level], sums)
        is_known[level] = is_known[_reversed(links, level)] = True

    squares = _squares(cover, links)
    square_of = np.full(len(links.x), _OUTSIDE)
    square_of[squares.sides] = np.arange(len(squares.sides))[:, None]
    square_of[_idle(links)] = _OUTSIDE
    across = square_of[_reversed(links, np.arange(len(links.x)))]
    is_to_derive = ~is_known & (square_of != _OUTSIDE) & (across != _OUTSIDE)
    # The links to derive join the squares in a tree, whose leaves have three known links.
    for level in reversed(forest(square_of, across, is_to_derive, squares.middle.tolist())):
        sides = _sides_after(squares.sides[across[level]], _reversed(links, level))
        corners = [heights.take(links.y[side]) for side in sides.T]
        path = [rises.take(side) for side in sides.T[:3]]
        _claim_link(draft, corners, path, rises.take(level), squares.bars[across[level]])
    return draft, heights


def _claim_link(
    draft: Draft, corners: list[Integers], path: list[Integers], rise: Integers, bars: Array
) -> None:
    """Claim that the last corner of a square is the first plus a rise, given a path between them.

    The path has three links. With the diagonal, each claim adds only two numbers, and then unit
    propagation finds it without cases. Only the claim about rises alone needs cases, on the bars.
    """
    diagonal = define_sums(draft, path[0], path[1])
    rise_literals = [each.literals() for each in (*path, diagonal, rise)]
    claim_sums(draft, rise, diagonal, path[2], draft.new_scopes(np.hstack([bars, *rise_literals])))
    corner_literals = [corner.literals() for corner in corners]
    scope = draft.new_scopes(np.hstack([*rise_literals, *corner_literals]))
    claim_sums(draft, corners[2], corners[0], diagonal, scope)
    claim_sums(draft, corners[3], corners[0], rise, scope)


def _define_rises(draft: Draft, links: Links) -> Integers:
    """Return k + p - q for each link. A link and its reverse share their variables."""
    forward = links.take(slice(len(links.x) // 2))
    differences = define_sums(
        draft, Integers.of_bits(forward.p), Integers.of_bits(forward.q).negated()
    )
    rises = differences.plus(forward.k)
    return Integers(*np.hstack([rises, rises.negated()]))


def _with_idle_link(links: Links) -> Links:
    """Add to each direction a last link from the rim to itself, for sides that lie on the rim."""
    halves = np.split(np.array(links), 2, axis=1)
    idle = np.array([[_RIM], [_RIM], [0], [FALSE], [FALSE]])
    return Links(*np.hstack([halves[0], idle, halves[1], idle]))


def _idle(links: Links) -> Array:
    """Return the idle link in both directions."""
    return np.array([len(links.x) // 2 - 1, len(links.x) - 1])


def _reversed(links: Links, which: Array) -> Array:
    return np.asarray((which + len(links.x) // 2) % len(links.x))


def _sides_after(sides: Array, last: Array) -> Array:
    """Return each row of sides in the same cyclic order, but so that a given one comes last."""
    place = (sides == last[:, None]).argmax(axis=1)
    return np.take_along_axis(sides, (place[:, None] + 1 + np.arange(4)) % 4, axis=1)


def _squares(cover: Placements, links: Links) -> _Squares:
    bars = two_bars(cover.instance)
    assert bars is not None
    m, n = bars.across, bars.down
    rows, columns = cover.instance.board.size
    square = np.arange((rows + 1) * (columns + 1)).reshape(rows + 1, columns + 1)
    idle = _idle(links)[0]
    # The links into f(r, c) have the number of square (r, c): first the downward ones.
    right = square
    bottom = square + square.size
    left = np.pad(right, ((0, 0), (m, 0)), constant_values=idle)[:, :-m]
    top = np.pad(bottom, ((n, 0), (0, 0)), constant_values=idle)[:-n]
    sides = np.stack([top, right, _reversed(links, bottom), _reversed(links, left)], axis=-1)

    first_row = max(0, (rows + 1 - n) // 2)
    first_column = max(0, (columns + 1 - m) // 2)
    middle = square[first_row : first_row + n, first_column : first_column + m]
    return _Squares(sides.reshape(-1, 4), _bars_of_blocks(cover), middle.ravel())


def _bars_of_blocks(cover: Placements) -> Array:
    """Return for each square a row with the variables of the bars on its block's four cells."""
    start, options = cover.by_item
    on_cells = padded(as_lists(start, options + 1))
    rows, columns = cover.instance.board.size
    grid = np.full((rows + 2, columns + 2, on_cells.shape[1]), FALSE)
    grid[tuple(cover.cells.T + 1)] = on_cells
    cells_of_block = [grid[:-1, :-1], grid[1:, 1:], grid[:-1, 1:], grid[1:, :-1]]
    blocks = np.concatenate(cells_of_block, axis=-1)
    return np.asarray(blocks.reshape((rows + 1) * (columns + 1), -1))
