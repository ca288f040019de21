"""Tilings and results as JSON."""

from itertools import chain
from typing import Any

import numpy as np

from tilesat.errors import InputError
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats import schema
from tilesat.model import Tiling
from tilesat.model.arrays import starts_of


class TileData(schema.Schema):
    """One entry of a ``tiling``."""

    piece: str
    cells: list[list[int]]


def read_answer(path: StrPath) -> dict[str, Any]:
    """Return the object that a command printed with ``--json``. A bare list is a tiling."""
    text = read_text(path)
    try:
        answer = schema.parse(text)
        if isinstance(answer, list):
            return {"tiling": answer}
        return schema.conform(answer, dict[str, Any], "an answer, as `solve --json` prints it,")
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from None


def tiling_from_json(data: Any, where: str = "tiling") -> Tiling:
    """Return the tiling that a list of ``{"piece": name, "cells": [...]}`` describes."""
    tiles, number = schema.conform(data, list[TileData], where), dict[str, int]()
    piece = [number.setdefault(tile.piece, len(number)) for tile in tiles]
    return Tiling.from_arrays(
        list(number),
        np.array(piece, np.int64),
        starts_of(np.array([len(tile.cells) for tile in tiles], np.int64)),
        schema.cells(list(chain.from_iterable(tile.cells for tile in tiles)), where),
    )
