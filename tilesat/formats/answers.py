"""Answer files: tilings and results as JSON, with a large proof in a file of its own."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tilesat.arguments import of_type
from tilesat.cover.named_cover import NamedCover
from tilesat.errors import InputError
from tilesat.files import StrPath, name_of, read_text, write_file
from tilesat.formats import schema
from tilesat.formats.lrat import is_lrat_name
from tilesat.model import Optimal, Result, Tileable, Tiling, Untileable
from tilesat.model.arrays import starts_of

#: So many tiles are written at a time.
_TILES_PER_CHUNK = 256
#: A proof of more characters than this has a file of its own.
_LARGE_PROOF = 100_000
#: The format of a certificate that holds its proof.
_FORMAT_WITH_PROOF = 1
#: The format of a certificate that names the file with its proof.
_FORMAT_WITH_PROOF_FILE = 2
#: How an LRAT proof begins, after any comments: with two numbers, or with a deletion.
_LRAT_START = re.compile(r"(?:\s*+c.*+)*+\s*+[0-9]++[ \t]++[-0-9d]")


class TileData(schema.Schema):
    """One entry of a ``tiling``."""

    piece: str
    cells: list[list[int]]


def read_answer(path: StrPath) -> dict[str, Any]:
    """Return the object that a command printed with ``--json``.

    A list alone is a tiling, and the text of an LRAT proof is a certificate.
    """
    text = read_text(path, watch=partial(_refuse_binary_proof, path))
    if is_lrat_name(path) or _LRAT_START.match(text):
        return {"format": _FORMAT_WITH_PROOF, "kind": "lrat", "proof": text.split("\n")}
    try:
        answer = schema.parse(text)
        if isinstance(answer, list):
            return {"tiling": answer}
        return schema.conform(answer, dict[str, Any], "an answer, as `solve --json` prints it,")
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from None


def _refuse_binary_proof(path: StrPath, chunk: bytes) -> None:
    if chunk.startswith(b"a") and b"\0" in chunk and is_lrat_name(path):
        raise InputError(
            f"{name_of(path)} is a binary proof; write it as text, as with `cadical --no-binary`"
        )


def save_answer(result: Result, path: StrPath) -> None:
    """Write a result as ``--json`` prints it, for `verify`.

    A large proof goes into a compressed file beside it: for ``a.json``, ``a.lrat.gz`` or
    ``a.drat.gz``.
    """
    of_type(result, Result, "an answer", "a result, such as `solve` returns")
    result = _move_large_proof(result, Path(path))
    write_file(path, "".join([*result_text(result), "\n"]))


def save_evidence(result: Result, path: Path) -> None:
    """Like `save_answer`, but without the solver and the time, which a repeat would change."""
    answer = _move_large_proof(result, path).to_json()
    lasting = {key: value for key, value in answer.items() if key not in ("solver", "seconds")}
    write_file(path, json.dumps(lasting) + "\n")


def _move_large_proof(result: Result, path: Path) -> Result:
    """Write a large proof beside an answer's file, and return the result that names it."""
    if not isinstance(result, Untileable):
        return result
    certificate = dict(result.certificate or {})
    proof_lines = certificate.pop("proof", ())
    if sum(map(len, proof_lines)) <= _LARGE_PROOF:
        return result
    # The answers a and a.json must not share one proof.
    suffix = f".{certificate['kind']}.gz" if path.suffix == ".json" else ".proof.gz"
    proof_path = path.with_name(path.name.removesuffix(".json") + suffix)
    write_file(proof_path, "\n".join([*proof_lines, ""]), compress=True)
    certificate |= {"format": _FORMAT_WITH_PROOF_FILE, "proof_file": proof_path.name}
    return replace(result, certificate=certificate)


def with_proof(certificate: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """Return a certificate that holds its proof, which is read from ``folder`` if need be."""
    if certificate.get("format") != _FORMAT_WITH_PROOF_FILE:
        return certificate
    name = certificate.get("proof_file")
    if not isinstance(name, str) or not _is_file_name(name):
        raise InputError(
            "a certificate of format 2 has `proof_file`, the name of a file in its own folder"
        )
    proof_lines = read_text(folder.absolute() / name).split("\n")
    return {**certificate, "format": _FORMAT_WITH_PROOF, "proof": proof_lines}


def _is_file_name(name: str) -> bool:
    """Say whether a name is that of a file alone, and cannot lead to another folder."""
    return name not in ("", "..") and Path(name).name == name and "\0" not in name


def tiling_from_json(data: Any, where: str = "tiling") -> Tiling:
    """Return the tiling that a list of ``{"piece": name, "cells": [...]}`` describes."""
    tiles = schema.conform(data, list[TileData], where)
    names = list(dict.fromkeys(tile.piece for tile in tiles))
    number_of = {name: number for number, name in enumerate(names)}
    piece = np.array([number_of[tile.piece] for tile in tiles], np.int64)
    areas = np.array([len(tile.cells) for tile in tiles], np.int64)
    cells = list(chain.from_iterable(tile.cells for tile in tiles))
    return Tiling.from_arrays(names, piece, starts_of(areas), schema.cells(cells, where))


def result_text(result: Result, *, explain: bool = False) -> Iterator[str]:
    """Yield a result's JSON in chunks. All the lists of a large tiling would take gigabytes."""
    if not isinstance(result, Tileable | Optimal) or isinstance(result.instance, NamedCover):
        yield json.dumps(result.to_json(explain))
        return
    # Write the result with an empty list of tiles, and splice the tiles in after its bracket.
    without_tiles = replace(result, tiling=Tiling())
    before, opening, after = json.dumps(without_tiles.to_json(explain)).partition('"tiling": [')
    yield before + opening
    yield from _tiles_text(result.tiling)
    yield after


def _tiles_text(tiling: Tiling) -> Iterator[str]:
    """Yield the JSON of the tiles, with commas between them, straight from the arrays."""

    @cache
    def template(piece: int, area: int) -> str:
        """Return the JSON of a tile, with ``%d`` for each coordinate."""
        name = json.dumps(tiling.names[piece]).replace("%", "%%")
        ndim = tiling.cells.shape[1]
        cell = "[" + ", ".join(["%d"] * ndim) + "]"
        cells = ", ".join([cell] * area)
        return f'{{"piece": {name}, "cells": [{cells}]}}'

    for first in range(0, len(tiling), _TILES_PER_CHUNK):
        end = first + _TILES_PER_CHUNK
        pieces = tiling.piece[first:end].tolist()
        start = tiling.start[first : end + 1]
        areas = np.diff(start).tolist()
        coordinates = tiling.cells[start[0] : start[-1]].ravel().tolist()
        chunk = ", ".join(map(template, pieces, areas)) % tuple(coordinates)
        yield chunk if first == 0 else ", " + chunk
