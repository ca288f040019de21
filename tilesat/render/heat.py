"""Marginals and backbones as a heat map, which shows how free each cell is.

A cell's *freedom* is the entropy of what covers it, as a share of the most that any cell of the
board could have. A backbone has no chances, so there all that can cover a cell is equally likely.
"""

from typing import NamedTuple

import numpy as np

from tilesat.checking.shares import on_each_place, tiles_on
from tilesat.model import OPTIONAL, Array, Backbone, Board, Marginals, Tiling
from tilesat.render import palette


class Heat(NamedTuple):
    """The paint of each place if it is a cell, the tiles that every tiling has, and a caption."""

    paint: Array
    frozen: Tiling
    caption: str


def heat_of(board: Board, result: Marginals | Backbone) -> Heat:
    """Return the heat map of a result about a board."""
    if isinstance(result, Marginals):
        paint = _paint(board, result.placements, _entropy_of_shares(board, result))
        # A share of 1 may be rounded or estimated, so no tile is shown as certain.
        return Heat(
            paint, Tiling(), f"Marginals, {result.status}. Blue is frozen, and red is free."
        )
    everything = Tiling.join([result.always, result.sometimes, result.never])
    choices = _choices(board, Tiling.join([result.always, result.sometimes]))
    is_settled = tiles_on(board, result.always) > 0
    paint = _paint(board, everything, np.where(is_settled, 0, np.log(choices)))
    return Heat(paint, result.always, "The backbone. Blue is frozen, and red has most choices.")


def _choices(board: Board, tiles: Tiling) -> Array:
    """Count the tiles on each place, and a gap on an optional cell. The least is 1."""
    choices: Array = np.maximum(1, tiles_on(board, tiles) + (board.grid == OPTIONAL))
    return choices


def _entropy_of_shares(board: Board, marginals: Marginals) -> Array:
    share_of_gap = 1 - on_each_place(board, marginals.placements, marginals.p)
    of_tiles = on_each_place(board, marginals.placements, _entropy_term(marginals.p))
    entropy: Array = of_tiles + _entropy_term(share_of_gap)
    return entropy


def _entropy_term(p: Array) -> Array:
    """Return -p log p, which is 0 where p is."""
    terms: Array = -p * np.log(np.where(p > 0, p, 1))
    return terms


def _paint(board: Board, placements: Tiling, entropy: Array) -> Array:
    most_choices = _choices(board, placements).max(initial=2)
    return palette.heat_paints(entropy / np.log(most_choices))
