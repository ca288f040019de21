"""The commands that solve nothing: show, pieces, solvers and formulations."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output, say, table
from tilesat.errors import TilesatError

if TYPE_CHECKING:
    from tilesat import Instance, Piece, Setting

#: The questions that commands ask, in the order in which they are listed.
_QUESTIONS = {kind: kind for kind in ("solve", "count", "tilings", "sample", "optimize")}
_QUESTIONS["tilings"] = "list"
_NAMING = """\
I<n> is a bar of n cells, <a>x<b> a rectangle, <a>x<b>x<c> a box, FILE.txt a picture.
J4 and Z4 are the mirror images of L4 and S4.
A spec is NAME[:COUNT][/TURN], as in W:2 or L3:0-3/rotate. `tilesat pieces SPECS` draws any."""


@click.command()
@options.board_options
@click.argument("answer", type=options.FILE, required=False)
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
    from dataclasses import replace

    from tilesat.formats.answers import read_answer, tiling_from_json
    from tilesat.model import misplaced

    answer = read_answer(path)
    if (tiles := answer.get("tiling", answer.get("best"))) is None:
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

    chosen = list(dict.fromkeys(parse_pieces(",".join(specs or ["I1", "I2", "J4", "Z4", *SETS]))))
    if out.as_json:
        sets = {} if specs else {"sets": SETS}
        say(json.dumps({"pieces": [*map(_piece_json, chosen)], **sets}))
    elif specs:
        out.sketch(chosen)
        rows = map(_piece_json, chosen)
        table(
            heading := ("name", "area", "orientations"),
            ([str(r[k]) for k in heading] for r in rows),
        )
    else:
        out.sketch(parse_pieces("I2,trominoes,tetrominoes,pentominoes"))
        table(("set", "members"), ((name, _members(names)) for name, names in SETS.items()))
        say("", _NAMING)
    out.save_picture(chosen)


def _members(names: tuple[str, ...]) -> str:
    runs = [[*run] for _, run in itertools.groupby(names, lambda name: name.rstrip("0123456789"))]
    return " ".join(" ".join(run) if len(run) < 4 else f"{run[0]} to {run[-1]}" for run in runs)


def _piece_json(piece: Piece) -> dict[str, Any]:
    from tilesat.formats.picture import picture_of

    orientations = len(piece.orientations(len(piece.cells[0])))
    picture = picture_of(piece)
    return {
        "name": piece.name,
        "area": piece.area,
        "orientations": orientations,
        "picture": picture,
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
    declared = [_declaration(name) for name in names or registry.names()]
    if out.as_json:
        say(json.dumps({"solvers": declared}, default=str))
        return
    table(("solver", "what it does"), ((d["name"], _description(d)) for d in declared))
    say("", "Use one as --solver NAME[:KEY=VALUE,...]. All take these settings too:")
    say(*_setting_lines(_settings(COMMON)))


def _declaration(name: str) -> dict[str, Any]:
    from tilesat.solvers import registry

    try:
        solver = registry.find(name)
    except TilesatError as error:
        return {"name": name, "unavailable": str(error)}
    questions = [command for kind, command in _QUESTIONS.items() if kind in solver.questions]
    return {
        "name": name,
        "summary": solver.summary,
        "questions": questions + sorted(solver.questions - _QUESTIONS.keys()),
        "features": sorted(solver.features),
        "honours": sorted(solver.honours),
        "settings": dict(solver.defaults),
        "declared": _settings(solver.declared),
    }


def _settings(declared: Mapping[str, Setting]) -> dict[str, dict[str, Any]]:
    return {
        k: {"default": s.default, "range": s.range, "help": s.help} for k, s in declared.items()
    }


def _setting_lines(settings: dict[str, dict[str, Any]]) -> list[str]:
    from tilesat.settings import spelled

    return [
        f"  {key}={spelled(each['default'])}: {each['help']} ({each['range']})".replace(
            ":  (", " ("
        )
        for key, each in settings.items()
    ]


def _description(declared: dict[str, Any]) -> str:
    if "unavailable" in declared:
        return f"unavailable: {declared['unavailable']}"
    features = " ".join(f"--{feature}" for feature in declared["features"])
    lines = [declared["summary"], f"  answers: {', '.join(declared['questions'])}"]
    lines[1] += f"; counts {features}" if features else ""
    lines += [f"  honours: {', '.join(declared['honours'])}"] * bool(declared["honours"])
    return "\n".join(lines + _setting_lines(declared["declared"]))


@click.command()
@options.json_option
def formulations(as_json: bool) -> None:
    """List the ways to turn an instance into CNF."""
    from tilesat.encodings.formulation import REGISTRY

    summaries = {name: REGISTRY.find(name).summary for name in REGISTRY.names()}
    if as_json:
        say(json.dumps({"formulations": [{"name": n, "summary": s} for n, s in summaries.items()]}))
    else:
        table(("formulation", "what it says"), summaries.items())
        say("", "Use one as --solver sat:formulation=NAME, or as export --formulation NAME.")
        say("For rectangles, CP-SAT also has --solver cpsat:formulation=intervals.")


COMMANDS = [show, pieces, solvers, formulations]
