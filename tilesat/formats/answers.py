"""Tilings and results as JSON."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tilesat.arguments import of_type
from tilesat.errors import InputError
from tilesat.files import StrPath, name_of, read_text, write_file
from tilesat.formats import schema
from tilesat.model import BareCover, Optimal, Result, Tileable, Tiling, Untileable
from tilesat.model.arrays import starts_of

#: So many tiles are written at a time.
_BATCH = 256
#: The characters from which a proof has a file of its own, and its certificate this format.
_LARGE_PROOF, _PROOF_APART = 100_000, 2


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


def save_answer(result: Result, path: StrPath) -> None:
    """Write a result as ``--json`` prints it, for `verify`.

    A large proof goes into a compressed file beside it: for ``a.json``, ``a.drat.gz``.
    """
    of_type(result, Result, "an answer", "a result, such as `solve` returns")
    write_file(path, "".join([*result_text(_with_proof_apart(result, Path(path))), "\n"]))


def save_evidence(result: Result, path: Path) -> None:
    """Like `save_answer`, but without the solver and the time, which a repeat would change."""
    answer = _with_proof_apart(result, path).to_json()
    lasting = {key: value for key, value in answer.items() if key not in ("solver", "seconds")}
    write_file(path, json.dumps(lasting) + "\n")


def _with_proof_apart(result: Result, path: Path) -> Result:
    """Write a large proof beside an answer's file, and return the result that names it."""
    certificate = dict(getattr(result, "certificate", None) or {})
    proof = certificate.pop("proof", ())
    if not isinstance(result, Untileable) or sum(map(len, proof)) <= _LARGE_PROOF:
        return result
    # The answers a and a.json must not share one proof.
    ending = ".drat.gz" if path.suffix == ".json" else ".proof.gz"
    beside = path.with_name(path.name.removesuffix(".json") + ending)
    write_file(beside, "\n".join([*proof, ""]), compress=True)
    moved = certificate | {"format": _PROOF_APART, "proof_file": beside.name}
    return replace(result, certificate=moved)


def with_proof(certificate: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """Return a certificate in format 1, which holds its proof. In format 2 that is in a file."""
    if certificate.get("format") != _PROOF_APART:
        return certificate
    name = certificate.get("proof_file")
    if not isinstance(name, str) or name in ("", "..") or Path(name).name != name or "\0" in name:
        raise InputError(
            "a certificate of format 2 has `proof_file`, the name of a file in its own folder"
        )
    return {**certificate, "format": 1, "proof": read_text(folder.absolute() / name).split("\n")}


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


def result_text(result: Result, explain: bool = False) -> Iterator[str]:
    """Yield a result's JSON in pieces. All the lists of a large tiling would take gigabytes."""
    if not isinstance(result, Tileable | Optimal) or isinstance(result.instance, BareCover):
        yield json.dumps(result.to_json(explain))
        return
    tiling, around = result.tiling, json.dumps(replace(result, tiling=Tiling()).to_json(explain))
    head, key, tail = around.partition('"tiling": [')
    yield head + key

    @cache
    def template(piece: int, area: int) -> str:
        name = json.dumps(tiling.names[piece]).replace("%", "%%")
        cells = ", ".join(["[" + ", ".join(["%d"] * tiling.cells.shape[1]) + "]"] * area)
        return f'{{"piece": {name}, "cells": [{cells}]}}'

    for at in range(0, len(tiling), _BATCH):
        start = tiling.start[at : at + _BATCH + 1]
        tiles = map(template, tiling.piece[at : at + _BATCH].tolist(), np.diff(start).tolist())
        numbers = tiling.cells[start[0] : start[-1]].ravel().tolist()
        yield ", " * bool(at) + ", ".join(tiles) % tuple(numbers)
    yield tail
