"""What marginals and backbones must satisfy, since every tiling covers each cell once at most.

These checks cannot show that an answer is right, but most wrong ones fail them.
"""

import numpy as np

from tilesat.model import REQUIRED, Array, Backbone, Board, Instance, Marginals, Tiling
from tilesat.model.arrays import owners

#: The shares on a cell may be off by so much through rounding.
_ROUNDING = 1e-6


def fault_in_marginals(instance: Instance, marginals: Marginals) -> str | None:
    """Return why some shares cannot be those of any mixture of tilings, or ``None``."""
    if not (marginals.p >= -_ROUNDING).all():  # This refuses NaN too.
        return "a share is negative"
    covered = on_each_place(instance.board, marginals.placements, marginals.p)
    is_required = instance.board.grid == REQUIRED
    is_wrong = (covered > 1 + _ROUNDING) | (is_required & (covered < 1 - _ROUNDING))
    if is_wrong.any():
        return f"the shares on cell {_first(is_wrong)} add up to {covered[is_wrong][0]:.7g}"
    return None


def fault_in_backbone(instance: Instance, backbone: Backbone) -> str | None:
    """Return why a backbone cannot be that of any set of tilings, or ``None``."""
    board = instance.board
    always = tiles_on(board, backbone.always)
    sometimes = tiles_on(board, backbone.sometimes)
    is_contested = (always > 0) & (always + sometimes > 1)
    if is_contested.any():
        return f"cell {_first(is_contested)} has a tile of every tiling, and another tile too"
    lacks_a_choice = (board.grid == REQUIRED) & (always == 0) & (sometimes < 2)
    if lacks_a_choice.any():
        return f"cell {_first(lacks_a_choice)} has neither a tile of every tiling nor a choice"
    return None


def on_each_place(board: Board, tiles: Tiling, amounts: Array) -> Array:
    """Return a grid with the sum of the amounts of the tiles on each place."""
    sums = np.zeros(board.grid.shape)
    if len(tiles):
        np.add.at(sums, tuple(tiles.cells.T), amounts[owners(tiles.start)])
    return sums


def tiles_on(board: Board, tiles: Tiling) -> Array:
    """Return a grid with the number of tiles on each place."""
    return on_each_place(board, tiles, np.ones(len(tiles)))


def _first(places: Array) -> list[int]:
    first: list[int] = np.argwhere(places)[0].tolist()
    return first
