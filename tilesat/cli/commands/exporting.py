"""The commands that talk to other solvers: export and read-model."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output

if TYPE_CHECKING:
    from tilesat import Instance


@click.command()
@options.reader_options
@click.option(
    "--to",
    type=click.Choice(["dimacs", "opb", "dlx", "wcnf", "lp"]),
    default="dimacs",
    show_default=True,
    help="The format to write.",
)
@click.option("--goal", type=click.Choice(options.GOALS), help="What opb, wcnf or lp optimises.")
@click.option(
    "--formulation", metavar="NAME[:SETTINGS]", help="The variables and clauses. [default: cover]"
)
@click.option("--dominance", is_flag=True, help="Add clauses that keep some tiling, but not all.")
@click.option("--encoding", metavar="NAME", help="At most one piece a cell. [default: pairwise]")
@click.option("--count-encoding", metavar="NAME", help="The encoding of piece counts.")
@click.option("--shuffle", type=int, metavar="SEED", help="Shuffle variables and clauses.")
@click.option(
    "--projection",
    type=click.Choice(["show", "ind", "none"]),
    help="How to tell model counters the placement variables. [default: show, if there are others]",
)
@click.option("--short-header", is_flag=True, help="Write the OPB header that clasp 3.3 needs.")
@click.option("--no-header", is_flag=True, help="Write the WCNF of 2022, with h for hard clauses.")
@click.option(
    "--output",
    "-o",
    type=options.OUTPUT_OR_STDOUT,
    default="-",
    help="A file, of which .gz and .xz are compressed; or a folder, if BOARD is one.",
)
@click.option("--compress", type=click.Choice(["gz", "xz"]), help="Compress a folder's files.")
def export(board: str, read: options.Reader, output: str, **settings: Any) -> None:
    """Write the instance, not presolved, for another program.

    If BOARD is a folder, each instance in it gets a file in the folder that -o names.
    """
    from tilesat.api.export import ending_of
    from tilesat.api.folders import export_folder
    from tilesat.formats.load import as_folder

    path = None if output == "-" else output
    folder = as_folder(board)
    with redirect_stdout(sys.stderr):  # A plug-in may print.
        if folder:
            ending = ending_of(settings["to"], settings.pop("compress"))
            text = export_folder(
                folder, path, ending, lambda x: tilesat.export(read(x), **settings)
            )
        else:
            text = tilesat.export(read(board), path=path, **settings)
    if folder or path is None:
        sys.stdout.write(text)


@click.command("read-model")
@options.board_options
@click.argument("model", type=options.INPUT_FILE)
@click.option("--shuffle", type=int, metavar="SEED", help="The seed that `export` was given.")
@options.output_options(explain=False)
def read_model(instance: Instance, out: Output, model: str, shuffle: int | None) -> None:
    """Turn another solver's model into a checked tiling.

    MODEL holds what a solver printed for the DIMACS or OPB file from `export`, or is - for standard
    input.
    """
    out.header(instance)
    out.result(tilesat.read_model(instance, model, shuffle=shuffle))


COMMANDS = [export, read_model]
