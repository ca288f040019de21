"""Find the board and the pieces in an exact cover that has come without geometry.

A sweep, and a search that fills the first free item, need an order in which each option's items lie
close together. A piece's item spoils every order, since it meets cells all over the board. So such
items become supplies. The others are put in order by the Fiedler vector of the graph in which items
are joined by their options. That runs along the board's long side, however the items were listed.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from tilesat.cover.exact_cover import ExactCover, Supply
from tilesat.cover.orders import frontier
from tilesat.model.arrays import Array, owners, starts_of

C = TypeVar("C", bound=ExactCover)

#: With more items, or pairs of items within options, the order is left as it is.
_MOST_ITEMS = 1500
_MOST_PAIRS = 20_000_000
#: A search on bitboards counts so many pieces.
_MOST_PIECES = 64


def with_pieces_and_order(cover: C) -> C:
    """Return a cover with the same options and solutions, laid out for a search or a sweep."""
    lengths = np.diff(cover.start)
    is_too_large = cover.n_items > _MOST_ITEMS or (lengths**2).sum() > _MOST_PAIRS
    if is_too_large or cover.n_items < 3 or not cover.n_options:
        return _in_best_order(cover, [])
    together = _times_together(cover)
    is_piece = _pieces(cover, together)
    cells = _without_pieces(cover, is_piece)
    return _in_best_order(cells, _spectral_orders(cells, together[~is_piece][:, ~is_piece]))


def _in_best_order(cover: C, orders: list[Array]) -> C:
    as_listed = np.arange(cover.n_items)
    candidates = [*orders, as_listed, as_listed[::-1]]
    return cover.reordered(min(candidates, key=lambda order: (frontier(cover, order) ** 2).sum()))


def _times_together(cover: ExactCover) -> Array:
    """Return for each two different items the number of options that hold both."""
    n = cover.n_items
    together = np.zeros(n * n, np.int64)
    lengths = np.diff(cover.start)
    for length in np.unique(lengths).tolist():
        rows = cover.items[cover.start[:-1][lengths == length, None] + np.arange(length)]
        together += np.bincount((rows[:, :, None] * n + rows[:, None, :]).ravel(), minlength=n * n)
    square: Array = together.reshape(n, n)
    np.fill_diagonal(square, 0)
    return square


def _pieces(cover: ExactCover, together: Array) -> Array:
    """Return which items act as pieces: each meets most items, and no option holds two of them."""
    is_piece = np.zeros(cover.n_items, bool)
    if len(cover.supplies) > 1 or not cover.supplies[0].unlimited:
        return is_piece
    is_alone_in_an_option = np.zeros(cover.n_items, bool)
    is_alone_in_an_option[cover.items[cover.start[:-1][np.diff(cover.start) == 1]]] = True
    n_met = np.count_nonzero(together, axis=1)
    # A cell in the middle of a small board meets most items too, but far more often.
    often_met = together.max(axis=1) / np.maximum(1, np.bincount(cover.items, minlength=len(n_met)))
    for item in np.argsort(often_met, kind="stable").tolist():
        is_far_reaching = 2 * n_met[item] > cover.n_items - _MOST_PIECES // 2
        is_free = not together[item, is_piece].any() and not is_alone_in_an_option[item]
        if is_far_reaching and is_free and is_piece.sum() < _MOST_PIECES:
            is_piece[item] = True
    return is_piece


def _without_pieces(cover: C, is_piece: Array) -> C:
    """Return the cover in which each piece is a kind of options, and no item."""
    if not is_piece.any():
        return cover
    names_piece = is_piece[cover.items]
    kind = np.zeros(cover.n_options, np.int64)
    kind[owners(cover.start)[names_piece]] = np.cumsum(is_piece)[cover.items[names_piece]]
    return replace(
        cover,
        required=cover.required[~is_piece],
        start=starts_of(np.diff(cover.start) - (kind > 0)),
        items=(np.cumsum(~is_piece) - 1)[cover.items[~names_piece]],
        kind=kind,
        supplies=[Supply(), *(Supply(int(least), 1) for least in cover.required[is_piece])],
    )


def _spectral_orders(cover: ExactCover, together: Array) -> list[Array]:
    """Return the orders from either end of the Fiedler vector."""
    if cover.n_items < 3 or not together.any():
        return []
    # Squaring lets the closest neighbours count most.
    weights = (together / together.max()) ** 2
    _, vectors = np.linalg.eigh(np.diag(weights.sum(axis=1)) - weights)
    along = np.argsort(vectors[:, 1].round(9), kind="stable")
    reach = max(1, int(frontier(cover, along).max()) // 4)
    return [along, *(_corner_first(cover, way, reach) for way in (along, along[::-1]))]


def _corner_first(cover: ExactCover, along: Array, reach: int) -> Array:
    """Return an order that takes, of the next ``reach`` items, the one with the fewest options.

    An option counts until one of its items is taken. So each row is filled from its end.
    """
    start, options = cover.by_item
    is_left = np.ones(cover.n_options, bool)
    waiting = along.tolist()
    order = []
    while waiting:
        item = min(waiting[:reach], key=lambda i: is_left[options[start[i] : start[i + 1]]].sum())
        is_left[options[start[item] : start[item + 1]]] = False
        waiting.remove(item)
        order.append(item)
    return np.array(order)
