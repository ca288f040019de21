"""The commands that solve nothing: show, pieces, solvers and formulations."""

from __future__ import annotations

import itertools
import json
import string
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output, say, table
from tilesat.errors import TilesatError

if TYPE_CHECKING:
    from tilesat import Instance, Piece, Setting

#: The command that asks each question, in the order in which they are listed.
_COMMAND_OF = {
    "solve": "solve",
    "count": "count",
    "estimate": "estimate",
    "marginals": "marginals",
    "backbone": "backbone",
    "tilings": "list",
    "sample": "sample",
    "optimize": "optimize",
}
#: The pieces of the catalogue that are in no set.
_LOOSE_PIECES = ("I1", "I2", "J4", "Z4")
#: A run of at least this many numbered names is shortened to a range, as in "H1 to H4".
_SHORTEST_RANGE = 4
_NAMING = """\
I<n> is a bar of n cells, <a>x<b> a rectangle, <a>x<b>x<c> a box, FILE.txt a picture.
J4 and Z4 are the mirror images of L4 and S4.
A spec is NAME[:COUNT][/TURN], as in W:2 or L3:0-3/rotate. `tilesat pieces SPECS` draws any."""


@click.command()
@options.board_options
@click.argument("answer", type=options.INPUT_FILE, required=False)
@options.output_options(explain=False)
def show(instance: Instance, out: Output, answer: str | None) -> None:
    """Draw a board as it is read, or a saved tiling.

    ANSWER is a file that holds what `solve --json` printed. With --json, print the board and its
    pieces as an instance file.
    """
    from tilesat.formats.instance_file import dumps

    if answer is not None:
        instance = _with_answer(instance, answer)
    out.header(instance)
    out.sketch(instance)
    if out.as_json:
        say(dumps(instance).rstrip())
    out.save_picture(instance)


def _with_answer(instance: Instance, path: str) -> Instance:
    """Return an instance with the tiling or best packing of an answer file placed on it."""
    from dataclasses import replace

    from tilesat.formats.answers import read_answer, tiling_from_json
    from tilesat.model import misplaced

    answer = read_answer(path)
    tiles = answer.get("tiling", answer.get("best"))
    if tiles is None:
        raise tilesat.InputError(f"{path} holds no tiling")
    tiling = tiling_from_json(tiles)
    if fault := misplaced(instance.board, instance.pieces, tiling):
        raise tilesat.InputError(f"{path} does not fit this board and these pieces: {fault}")
    return replace(instance, placed=tiling)


@click.command()
@click.argument("specs", nargs=-1)
@options.output_options(explain=False)
def pieces(out: Output, specs: tuple[str, ...]) -> None:
    """List the pieces that have names, or draw some."""
    from tilesat.formats.piece_file import parse_pieces
    from tilesat.model.catalogue import SETS

    named = parse_pieces(",".join(specs or [*_LOOSE_PIECES, *SETS]))
    if not specs:  # A piece is listed once, though one set may turn it otherwise than another.
        named = [replace(piece, turn=None) for piece in named]
    chosen = list(dict.fromkeys(named))
    if out.as_json:
        listing: dict[str, Any] = {"pieces": [_piece_json(piece) for piece in chosen]}
        if not specs:
            listing["sets"] = SETS
        say(json.dumps(listing))
    elif specs:
        out.sketch(chosen)
        rows = [(piece.name, str(piece.area), str(_orientations(piece))) for piece in chosen]
        table(("name", "area", "orientations"), rows)
    else:
        out.sketch(parse_pieces("I2,trominoes,tetrominoes,pentominoes"))
        table(("set", "members"), [(name, _members(names)) for name, names in SETS.items()])
        say("", _NAMING)
    out.save_picture(chosen)


def _members(names: tuple[str, ...]) -> str:
    """Return the names in a set, with a range for those that differ only in their number.

    >>> _members(("L3", "H1", "H2", "H3", "H4"))
    'L3 H1 to H4'
    """
    words = []
    for _, group in itertools.groupby(names, key=lambda name: name.rstrip(string.digits)):
        alike = list(group)
        if len(alike) < _SHORTEST_RANGE:
            words += alike
        else:
            words.append(f"{alike[0]} to {alike[-1]}")
    return " ".join(words)


def _orientations(piece: Piece) -> int:
    dimensions = len(piece.cells[0])
    return len(piece.orientations(dimensions))


def _piece_json(piece: Piece) -> dict[str, Any]:
    from tilesat.formats.picture import picture_of

    return {
        "name": piece.name,
        "area": piece.area,
        "orientations": _orientations(piece),
        "picture": picture_of(piece),
    }


@click.command()
@click.argument("names", nargs=-1, shell_complete=options.complete_solver)
@options.output_options(explain=False, picture=False)
def solvers(out: Output, names: tuple[str, ...]) -> None:
    """List the solvers, what they answer, and their settings."""
    from tilesat.settings import COMMON
    from tilesat.solvers import registry

    for name in set(names) - set(registry.names()):
        registry.find(name)  # Raises the error that lists the names.
    listing = [_solver_json(name) for name in names or registry.names()]
    if out.as_json:
        say(json.dumps({"solvers": listing}, default=str))
        return
    rows = [(solver["name"], _description(solver)) for solver in listing]
    table(("solver", "what it does"), rows)
    say("", "Use one as --solver NAME[:KEY=VALUE,...]. All take these settings too:")
    say(*_setting_lines(_settings_json(COMMON)))


def _solver_json(name: str) -> dict[str, Any]:
    """Return what a solver declares, or why it cannot be loaded."""
    from tilesat.solvers import registry

    try:
        solver = registry.find(name)
    except TilesatError as error:
        return {"name": name, "unavailable": str(error)}
    commands = [command for kind, command in _COMMAND_OF.items() if kind in solver.questions]
    other_questions = sorted(solver.questions - _COMMAND_OF.keys())
    return {
        "name": name,
        "summary": solver.summary,
        "questions": commands + other_questions,
        "features": sorted(solver.features),
        "honours": sorted(solver.honours),
        "needs_board": solver.needs_board,
        "settings": dict(solver.defaults),
        "declared": _settings_json(solver.declared),
    }


def _settings_json(declared: Mapping[str, Setting]) -> dict[str, dict[str, Any]]:
    return {
        name: {"default": setting.default, "range": setting.range, "help": setting.help}
        for name, setting in declared.items()
    }


def _setting_lines(settings: dict[str, dict[str, Any]]) -> list[str]:
    from tilesat.settings import spelled

    lines = []
    for name, setting in settings.items():
        line = f"  {name}={spelled(setting['default'])}"
        if setting["help"]:
            line += f": {setting['help']}"
        lines.append(f"{line} ({setting['range']})")
    return lines


def _description(solver: dict[str, Any]) -> str:
    """Return in words what `_solver_json` gives."""
    if "unavailable" in solver:
        return f"unavailable: {solver['unavailable']}"
    answers = f"  answers: {', '.join(solver['questions'])}"
    if solver["features"]:
        flags = " ".join(f"--{feature}" for feature in solver["features"])
        answers += f"; counts {flags}"
    lines = [solver["summary"], answers]
    if not solver["needs_board"]:
        lines.append("  takes: boards and .dlx files")
    if solver["honours"]:
        lines.append(f"  honours: {', '.join(solver['honours'])}")
    return "\n".join(lines + _setting_lines(solver["declared"]))


@click.command()
@options.json_option
def formulations(as_json: bool) -> None:
    """List the ways to turn an instance into CNF or a CP-SAT model."""
    from tilesat.encodings.formulation import REGISTRY

    listing = []
    for name in REGISTRY.names():
        formulation = REGISTRY.find(name)
        declared = _settings_json(formulation.declared)
        listing.append({"name": name, "summary": formulation.summary, "declared": declared})
    if as_json:
        say(json.dumps({"formulations": listing}, default=str))
        return
    rows = [
        (each["name"], "\n".join([each["summary"], *_setting_lines(each["declared"])]))
        for each in listing
    ]
    table(("formulation", "what it says"), rows)
    say("", "Use one as --solver sat:formulation=NAME, likewise with cpsat, or in export.")
    say("For rectangles, CP-SAT also has --solver cpsat:formulation=intervals.")


COMMANDS = [show, pieces, solvers, formulations]
