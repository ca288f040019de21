"""Hand an instance to another program, and take that program's model back as a tiling.

Nothing is presolved. Tiles placed beforehand are taken off the board on the way out and put back on
the way in. In every format, variable or option ``j`` is the ``j``-th placement.
"""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from tilesat.encodings.cnf import Cnf, encode
from tilesat.encodings.cover import Placements, placements
from tilesat.errors import InputError, WrongAnswer
from tilesat.files import StrPath, name_of, read_text, write_file
from tilesat.formats.dimacs import clause_lines, header_line, read_solver_output
from tilesat.formats.dlx import dlx_text
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.formats.opb import opb_text
from tilesat.generators.chance import Chance
from tilesat.model import Instance, Tileable, Tiling, fault_in
from tilesat.model.arrays import Array, as_lists
from tilesat.runtime import clock

Target = Literal["dimacs", "opb", "dlx"]
Projection = Literal["show", "ind", "none"]


def export(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    to: Target = "dimacs",
    path: StrPath | None = None,
    encoding: str | None = None,
    count_encoding: str | None = None,
    shuffle: int | None = None,
    projection: Projection | None = None,
    short_header: bool = False,
) -> str:
    """Return the instance as DIMACS, OPB or DLX text, and write it to ``path`` if there is one.

    A path that ends in ``.gz`` or ``.xz`` is compressed. ``short_header`` is for readers
    of OPB that know only ``#variable=`` and ``#constraint=``. The other options belong to DIMACS.
    ``shuffle`` seeds a renumbering of variables and a reordering of clauses. ``projection`` is how
    model counters are told the placement variables: by ``c p show`` (the default) or ``c ind``.

    >>> print(export("2x2", "I2", to="dlx"), end="")  # doctest: +ELLIPSIS
    | ...
    0,0 0,1 1,0 1,1
    0,0 0,1
    1,0 1,1
    0,0 1,0
    0,1 1,1
    """
    if to not in get_args(Target):
        raise InputError(f"export is to dimacs, opb or dlx, not {to!r}")
    if projection not in (None, *get_args(Projection)):
        raise InputError(f"projection is show, ind or none, not {projection!r}")
    if to != "dimacs" and {encoding, count_encoding, shuffle, projection} != {None}:
        raise InputError(f"encodings, shuffling and projection apply to dimacs, not to {to}")
    if short_header and to != "opb":
        raise InputError(f"a short header applies to opb, not to {to}")
    instance = load(board, pieces)
    cover, about = placements(instance.after(instance.placed)), list(_description(instance))
    if to == "dlx":
        text = dlx_text(cover, about)
    elif to == "opb":
        text = opb_text(cover, [*about, *_legend(cover, np.arange(cover.n_options))], short_header)
    else:
        encoding = encoding or "pairwise"
        options = {"encoding": encoding, "count-encoding": count_encoding, "shuffle": shuffle}
        about += [f"{key} {value}" for key, value in options.items() if value is not None]
        text = _dimacs(cover, encode(cover, encoding, count_encoding), about, shuffle, projection)
    if path is not None:
        write_file(path, text, compress=True)
    return text


def read_model(
    board: BoardLike,
    model: StrPath | Iterable[int],
    pieces: PiecesLike = None,
    *,
    shuffle: int | None = None,
) -> Tileable:
    """Return the checked tiling that a model of an exported DIMACS or OPB file stands for.

    ``model`` is a file with a solver's output, or the literals themselves. ``shuffle`` must be as
    in `export`; the encoding does not matter. A model that is no tiling raises `WrongAnswer`.

    >>> read_model("1x2", [1], "I2").tiling
    Tiling([('I2', ((0, 0), (0, 1)))])
    """
    instance, started = load(board, pieces), clock.now()
    literals = set(_model_in(model) if isinstance(model, str | os.PathLike) else model)
    if clash := {abs(x) for x in literals if x and -x in literals}:
        raise InputError(f"the model makes variable {min(clash)} both true and false")
    cover = placements(instance.after(instance.placed))
    n = cover.n_options
    option_of = np.arange(n) if shuffle is None else Chance(shuffle).permutation(n)
    chosen = option_of[[x - 1 for x in literals if 0 < x <= n]]
    tiling = Tiling.join([instance.placed, cover.tiling(chosen)])
    if fault := fault_in(instance, tiling):
        raise WrongAnswer(
            f"the model is no tiling: {fault}. Are board, pieces and shuffle those of the export?"
        )
    return Tileable(tiling, solver="model", seconds=clock.now() - started, instance=instance)


def _model_in(path: StrPath) -> list[int]:
    satisfiable, model = read_solver_output(read_text(path), name_of(path))
    if model is None:
        cause = ": the solver says unsatisfiable" if satisfiable is False else " (no `v` lines)"
        raise InputError(f"there is no model in {name_of(path)}{cause}")
    return model


def _description(instance: Instance) -> Iterator[str]:
    """Yield comment lines. Names go through JSON, so that each stays on one line of ASCII."""
    board = instance.board
    yield f"tilesat format 1, instance {json.dumps(instance.name)}, digest {instance.digest}"
    yield f"board {board.label}, {board.area} cells, {len(instance.placed)} tiles placed beforehand"
    for piece in instance.pieces:
        yield f"piece {json.dumps(piece.name)}, {piece.turn_in(board.ndim)}, {piece.supply}"
    for key in ("family", "size", "seed", "parameters"):
        if key in instance.meta:
            yield f"{key} {json.dumps(instance.meta[key], default=str)}"


def _legend(cover: Placements, option_of: Array) -> Iterator[str]:
    """Yield ``var 1 "I2" 0,0 0,1`` for each placement variable."""
    cells = [",".join(map(str, cell)) for cell in cover.cells.tolist()]
    names, items = [json.dumps(p.name) for p in cover.pieces], as_lists(cover.start, cover.items)
    for variable, j in enumerate(option_of.tolist(), 1):
        yield f"var {variable} {names[cover.kind[j]]} {' '.join(cells[i] for i in items[j])}"


def _dimacs(
    cover: Placements, cnf: Cnf, about: list[str], seed: int | None, projection: Projection | None
) -> str:
    n = cover.n_options
    option_of, clauses = np.arange(n), clause_lines(cnf)
    if seed is not None:
        chance = Chance(seed)
        option_of = chance.permutation(n)
        clauses = _shuffled(cnf, option_of, chance)
    comments = (f"c {line}\n" for line in [*about, *_legend(cover, option_of)])
    kind = ["c t pmc\n"] if projection in (None, "show") else []
    prefix = "c ind" if projection == "ind" else "c p show"
    shown = [] if projection == "none" else [" ".join(map(str, [prefix, *range(1, n + 1), "0\n"]))]
    return "".join([*kind, *comments, *shown, header_line(cnf), *clauses])


def _shuffled(cnf: Cnf, option_of: Array, chance: Chance) -> Iterator[str]:
    """Yield the clauses renumbered and in random order. Placements keep the lowest variables."""
    n = len(option_of)
    old = np.concatenate([option_of, n + chance.permutation(cnf.n_variables - n)])
    new = np.append(0, np.argsort(old) + 1)
    blocks = [np.sort(new[np.abs(block)] * np.sign(block), axis=1) for block in cnf.blocks]
    lines = "".join(clause_lines(replace(cnf, blocks=blocks))).splitlines(keepends=True)
    return (lines[i] for i in chance.permutation(len(lines)).tolist())
