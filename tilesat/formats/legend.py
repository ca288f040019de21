"""The comments of an export: what the instance is, and what each variable stands for."""

import json
from collections.abc import Iterator

from tilesat.cover.exact_cover import Placements
from tilesat.model import BareCover, Instance
from tilesat.model.arrays import Array, as_lists


def description(instance: Instance) -> Iterator[str]:
    """Yield comment lines. Names go through JSON, so that each stays on one line of ASCII."""
    board = instance.board
    yield f"tilesat format 1, instance {json.dumps(instance.name)}, digest {instance.digest}"
    if isinstance(instance, BareCover):
        return
    yield f"board {board.label}, {board.area} cells, {len(instance.placed)} tiles placed beforehand"
    for piece in instance.pieces:
        yield f"piece {json.dumps(piece.name)}, {piece.turn_in(board.ndim)}, {piece.supply}"
    yield from (f"rule {json.dumps(str(rule))}" for rule in instance.rules)
    for key in ("family", "size", "seed", "parameters"):
        if key in instance.meta:
            yield f"{key} {json.dumps(instance.meta[key], default=str)}"


def legend(cover: Placements, option_of: Array | None = None) -> Iterator[str]:
    """Yield ``var 1 "I2" 0,0 0,1`` for each placement variable."""
    order = range(cover.n_options) if option_of is None else option_of.tolist()
    if isinstance(cover.instance, BareCover):
        yield from (f"var {variable} option {j + 1}" for variable, j in enumerate(order, 1))
        return
    cells = [",".join(map(str, cell)) for cell in cover.cells.tolist()]
    names, items = [json.dumps(p.name) for p in cover.pieces], as_lists(cover.start, cover.items)
    for variable, j in enumerate(order, 1):
        yield f"var {variable} {names[cover.kind[j]]} {' '.join(cells[i] for i in items[j])}"
