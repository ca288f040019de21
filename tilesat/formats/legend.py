"""The comments of an export: what the instance is, and what each variable stands for."""

import json
from collections.abc import Iterator

from tilesat.cover.asking import Decodable
from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.model import Instance
from tilesat.model.arrays import Array, as_lists


def description(problem: Problem) -> Iterator[str]:
    """Yield the lines that say which instance was exported.

    Names go through JSON, so that each stays on one line of ASCII.
    """
    yield f"tilesat format 1, instance {json.dumps(problem.name)}, digest {problem.digest}"
    if isinstance(problem, Instance):
        yield from _board_and_pieces(problem)


def _board_and_pieces(instance: Instance) -> Iterator[str]:
    board = instance.board
    yield f"board {board.label}, {board.area} cells, {len(instance.placed)} tiles placed beforehand"
    for piece in instance.pieces:
        yield f"piece {json.dumps(piece.name)}, {piece.turn_in(board.ndim)}, {piece.supply}"
    for rule in instance.rules:
        yield f"rule {json.dumps(str(rule))}"
    for key in ("family", "size", "seed", "parameters"):
        if key in instance.meta:
            yield f"{key} {json.dumps(instance.meta[key], default=str)}"


def legend(cover: Decodable, option_of: Array | None = None) -> Iterator[str]:
    """Yield a line such as ``var 1 "I2" 0,0 0,1`` for each placement variable.

    ``option_of`` has the option of each variable, if they are not in the same order.
    """
    options = range(cover.n_options) if option_of is None else option_of.tolist()
    if isinstance(cover, NamedCover):
        for variable, option in enumerate(options, 1):
            yield f"var {variable} option {option + 1}"
        return
    cell_names = [",".join(map(str, cell)) for cell in cover.cells.tolist()]
    piece_names = [json.dumps(piece.name) for piece in cover.pieces]
    items_of = as_lists(cover.start, cover.items)
    for variable, option in enumerate(options, 1):
        cells = " ".join(cell_names[item] for item in items_of[option])
        yield f"var {variable} {piece_names[cover.kind[option]]} {cells}"
