"""The commands that look for faults: crosscheck and verify."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output
from tilesat.cli.progress import Progress

if TYPE_CHECKING:
    from tilesat import Instance


@click.command()
@options.board_options
@click.option(
    "--solver",
    "solvers",
    multiple=True,
    metavar="NAME[:SETTINGS]",
    shell_complete=options.complete_solver,
    help="A solver to ask; repeat the flag for more. [default: all]",
)
@options.count_options
@click.option("--goal", type=click.Choice(options.GOALS), help="Compare optima, not counts.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For each solver. [default: 10]")
@options.memory_option
@options.jobs_option
@options.output_options(picture=False)
def crosscheck(instance: Instance, out: Output, solvers: tuple[str, ...], **asked: Any) -> None:
    """Count with every solver that can, and compare."""
    out.header(instance)
    # Flags that were not given are left out, so that the function's own defaults apply.
    given = {key: value for key, value in asked.items() if value is not None}
    with Progress() as progress:
        result = tilesat.crosscheck(instance, solvers=solvers or None, progress=progress, **given)
    out.result(result)


@click.command()
@options.reader_options
@click.argument("answer", type=options.INPUT_FILE, required=False)
@options.output_options(explain=False, picture=False)
def verify(board: str, read: options.Reader, out: Output, answer: str | None) -> None:
    """Check a tiling, a certificate or a proof.

    ANSWER is a file that holds what `solve --json` printed or an LRAT proof, or is - for standard
    input. With no ANSWER, BOARD is a folder, and all the evidence that its manifest names is
    checked.
    """
    if answer is not None:
        instance = read(board)
        out.header(instance)
        out.result(tilesat.verify(instance, answer))
        return
    if read.has_flags:
        raise click.UsageError("Missing argument 'ANSWER'. A folder takes no flags for reading.")
    with Progress() as progress:
        verdict = tilesat.verify(board, progress=progress)
    out.result(verdict)


COMMANDS = [crosscheck, verify]
