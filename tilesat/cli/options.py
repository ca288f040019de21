"""The options that commands share, as decorators.

=================== ================================================================
decorator           what the command is passed
=================== ================================================================
`board_options`     ``instance``, read from BOARD, ``--pieces`` and the reading flags
`reader_options`    ``board`` unread, which may be a folder, and ``read``, a `Reader`
`region_options`    ``instance`` likewise, for a command that has no use for pieces
`solver_options`    ``solver``, ``encoding`` and ``presolve``
`limit_options`     ``timeout``, ``memory`` and ``jobs``
`effort_options`    ``limit_by`` and ``conflicts``, which no load on the machine bears on
`many_runs_options` ``memory``, ``jobs`` and ``scheduler``, for `bench` and its kin
`count_options`     ``mod``, ``distinct``, ``maximal`` and ``weighted``
`output_options`    ``out``, an `Output`, made from ``--json``, ``--explain`` and ``-o``
=================== ================================================================

All but ``instance``, ``read`` and ``out`` can be passed on unchanged to the public functions.
Commands collect such keyword arguments in ``**asked``.
"""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import tilesat
from tilesat.cli.output import FROM_PICTURE, Output
from tilesat.guard import announce_output
from tilesat.runtime.command import uncounted

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from tilesat.cover.named_cover import Problem

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

#: What can be optimised. This repeats `tilesat.model.Goal`, since that package is slow to import.
GOALS = ("min-pieces", "min-weight", "max-weight", "max-cover", "min-maximal")


class _Target(click.Path):
    """A file that the command will write, and so must not read."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(value, param, ctx)
        is_completing = ctx is not None and ctx.resilient_parsing
        if os.fsdecode(path) != "-" and not is_completing:
            announce_output(os.fsdecode(path))
        return path


#: A file to write.
OUTPUT_FILE = _Target(dir_okay=False, readable=False, path_type=Path)
#: A file or folder to write, or ``-`` for standard output.
OUTPUT_OR_STDOUT = _Target(readable=False, allow_dash=True)
#: A file to read, or ``-`` for standard input. Its reader, not click, reports any fault.
INPUT_FILE = click.Path(readable=False, allow_dash=True)

#: The flags that are passed on to `load`.
_LOAD_FLAGS = (
    "cell_chars",
    "cell_width",
    "blank_lines",
    "separator",
    "lines",
    "placed",
    "gaps",
    "wrap",
    "rules",
)


class Reader(NamedTuple):
    """Reads boards with the pieces and the flags that a command was given."""

    pieces: tuple[str, ...]
    flags: dict[str, Any]

    @property
    def has_flags(self) -> bool:
        """Whether any was given."""
        return bool(self.pieces) or any(self.flags.values())

    def __call__(self, board: str | Path) -> Problem:
        """Return the problem that a file or a size gives."""
        is_instance_file = str(board).lower().endswith(".json")
        cells_are_guessed = not self.flags["cell_chars"] and not is_instance_file
        click.get_current_context().meta[FROM_PICTURE] = cells_are_guessed
        # Looking up `load` imports the library, which counts towards the command's deadline. It is
        # done outside `uncounted`, which exempts only the reading of the input.
        load = tilesat.load
        with uncounted():
            return load(board, self.pieces or None, **self.flags)


def together(*decorators: Decorator) -> Decorator:
    """Return one decorator that adds several options, which ``--help`` lists in this order."""

    def add_all(command: Callback) -> Callback:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add_all


def complete_solver(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    """Return the solvers whose names start as typed."""
    from tilesat.solvers import registry

    return [name for name in registry.names() if name.startswith(typed)]


def _complete_pieces(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    """Return the ways to finish the last name in a list of pieces, or else offer files."""
    from click.shell_completion import CompletionItem

    from tilesat.model import catalogue

    earlier, comma, last = typed.rpartition(",")
    names = (*catalogue.SETS, "I2", "I3", "I4", "I5", *catalogue.single_names())
    fitting = [name for name in names if name.lower().startswith(last.lower())]
    if not fitting:
        return [CompletionItem(typed, type="file")]
    return [CompletionItem(earlier + comma + name) for name in fitting]


def _axes(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    try:
        return [int(axis) for axis in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of axes such as 1 or 0,1") from None


def _line_range(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    ends = re.fullmatch(r"\s*([0-9]{1,18})\s*-\s*([0-9]{1,18})\s*", text)
    if ends is None:
        raise click.BadParameter(f"{text!r} is not a first and a last line, such as 2-9")
    return int(ends[1]), int(ends[2])


def _picture_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a picture's name now, rather than after an hour of solving."""
    if path is None:
        return None
    if path.suffix.lower() not in (".svg", ".png"):
        raise click.BadParameter(f"{path} must end in .svg or .png; for data, use --json > FILE")
    if not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    return path


def _presolve(_: click.Context, __: click.Parameter, no_presolve: bool) -> bool | None:
    """Return ``presolve`` for the public functions, where None leaves it to the strategy."""
    return False if no_presolve else None


def _passing_reader(command: Callback) -> Callback:
    """Give a command ``read``, in place of the flags that say how to read a board."""

    @functools.wraps(command)
    def with_reader(pieces: tuple[str, ...] = (), **others: Any) -> Any:
        flags = {name: others.pop(name) for name in _LOAD_FLAGS if name in others}
        return command(read=Reader(pieces, flags), **others)

    return with_reader


def _passing_instance(command: Callback) -> Callback:
    """Give a command ``instance``, in place of BOARD and the flags that say how to read it."""

    @functools.wraps(command)
    def with_instance(board: str, read: Reader, **others: Any) -> Any:
        return command(instance=read(board), **others)

    return _passing_reader(with_instance)


def _passing_output(command: Callback) -> Callback:
    """Give a command ``out``, in place of ``--json``, ``--explain`` and ``-o``."""

    @functools.wraps(command)
    def with_output(
        as_json: bool, explain: bool = False, picture: Path | None = None, **others: Any
    ) -> Any:
        return command(out=Output(as_json=as_json, explain=explain, picture=picture), **others)

    return with_output


def _load_plugins(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        # What a plug-in prints must not mix with the answer.
        with uncounted(), redirect_stdout(sys.stderr):
            tilesat.load_plugin(path)


plugin_option = click.option(
    "--plugin",
    multiple=True,
    metavar="FILE.py",
    is_eager=True,
    expose_value=False,
    callback=_load_plugins,
    help="Know the solvers, formulations, families and features in this file.",
)
rule_option = click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="SPEC",
    help="tatami, fault-free[:rows|:columns] or apart[:NAME]. Repeat it for more.",
)
_board = click.argument("board", type=INPUT_FILE)
_piece_options = together(
    click.option(
        "--pieces",
        "-p",
        multiple=True,
        metavar="SPECS",
        shell_complete=_complete_pieces,
        help="NAME[:COUNT][/TURN], set apart by commas, as in pentominoes:1 or I3,L3:0-2/rotate. "
        "[default: the instance's, or I3]",
    ),
    rule_option,
    click.option("--gaps", is_flag=True, help="Let any cell stay uncovered."),
    click.option(
        "--placed", is_flag=True, help="Letters in the picture are pieces already placed."
    ),
)
_reading_options = together(
    click.option(
        "--wrap",
        metavar="AXES",
        callback=_axes,
        help="Glue the ends of these axes: 1 makes a cylinder, 0,1 a torus.",
    ),
    click.option(
        "--cell-chars", metavar="CHARS", help="The characters that are cells; all others are holes."
    ),
    click.option(
        "--cell-width", type=int, metavar="N", help="How many characters of a line draw one cell."
    ),
    click.option(
        "--blank-lines",
        type=click.Choice(["skip", "holes", "layers"]),
        help="What a blank line inside a picture stands for.",
    ),
    click.option("--separator", metavar="CHAR", help="The character that sets cells apart."),
    click.option(
        "--lines",
        metavar="FIRST-LAST",
        callback=_line_range,
        help="The lines that hold the picture. Each of them is read as a row, and no other is.",
    ),
)
board_options = together(_board, _piece_options, _reading_options, _passing_instance)
reader_options = together(_board, _piece_options, _reading_options, _passing_reader)
region_options = together(_board, _reading_options, _passing_instance)

solver_option = click.option(
    "--solver",
    default="auto",
    show_default=True,
    metavar="NAME[:SETTINGS]",
    shell_complete=complete_solver,
    help="As in dlx or sat:glucose4; `tilesat solvers` lists them.",
)
solver_options = together(
    solver_option,
    click.option("--encoding", metavar="NAME", help="The cardinality encoding of a SAT solver."),
    click.option(
        "--no-presolve",
        "presolve",
        is_flag=True,
        callback=_presolve,
        help="Hand the solver the instance as it is.",
    ),
)

timeout_option = click.option("--timeout", type=float, metavar="SECONDS", help="Limit the time.")
memory_option = click.option("--memory", type=float, metavar="GB", help="Limit the memory.")
jobs_option = click.option("--jobs", "-j", default=1, metavar="N", help="Use up to N cores.")
limit_options = together(timeout_option, memory_option, jobs_option)
limit_by_option = click.option(
    "--limit-by",
    type=click.Choice(["wall", "cpu"]),
    default="wall",
    help="Which time --timeout counts.  [default: wall]",
)
effort_options = together(
    limit_by_option,
    click.option("--conflicts", type=int, metavar="N", help="Cut a run off after N conflicts."),
)
many_runs_options = together(
    click.option("--memory", type=float, metavar="GB", help="Limit each run's memory."),
    click.option("--jobs", "-j", default=1, metavar="N", help="Make N runs at a time."),
    click.option("--scheduler", metavar="ADDRESS", help="Make the runs on this Dask cluster."),
)

mod_option = click.option("--mod", type=int, metavar="M", help="Count modulo M.")
distinct_option = click.option(
    "--distinct",
    type=click.Choice(["all", "rotations"]),
    help="Take tilings that a symmetry of the board maps to each other as one.",
)
maximal_option = click.option(
    "--maximal", is_flag=True, help="Count the packings to which no piece can be added."
)
weighted_option = click.option(
    "--weighted", is_flag=True, help="Sum the products of the pieces' weights."
)
count_options = together(mod_option, distinct_option, maximal_option, weighted_option)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
_explain_option = click.option("--explain", is_flag=True, help="Show the steps and statistics.")
_picture_option = click.option(
    "--output",
    "-o",
    "picture",
    type=OUTPUT_FILE,
    callback=_picture_path,
    help="Also draw the answer, as FILE.svg or FILE.png.",
)


def output_options(*, explain: bool = True, picture: bool = True) -> Decorator:
    """Return the decorator for ``--json`` and, where they make sense, ``--explain`` and ``-o``."""
    chosen = [json_option]
    if explain:
        chosen.append(_explain_option)
    if picture:
        chosen.append(_picture_option)
    return together(*chosen, _passing_output)
