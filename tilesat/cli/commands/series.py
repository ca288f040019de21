"""The command for a strip's counts at every length: series."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output
from tilesat.cli.progress import Progress

if TYPE_CHECKING:
    from tilesat import Instance
    from tilesat.model import Series


@click.command()
@options.board_options
@click.option("--step", default=1, metavar="K", help="Let term n be the count for K * n columns.")
@click.option("--weighted", is_flag=True, help="Sum the products of the pieces' weights.")
@click.option("--no-recurrence", is_flag=True, help="Give the terms alone, as for a wide strip.")
@click.option(
    "--b-file",
    type=options.OUTPUT_FILE,
    help="Write the terms to an OEIS b-file, and leave them out of the text.",
)
@options.timeout_option
@options.memory_option
@options.output_options(picture=False)
def series(
    instance: Instance, out: Output, no_recurrence: bool, b_file: Path | None, **asked: Any
) -> None:
    """Count a strip at every length, and find its recurrence.

    The last side of BOARD is the one that grows: 3x20 gives the counts for 3x1 to 3x20.
    """
    from tilesat.files import write_file
    from tilesat.model import Series

    if b_file and not b_file.parent.is_dir():
        raise click.BadParameter(f"there is no folder {b_file.parent}", param_hint="--b-file")
    out.header(instance)
    with Progress() as progress:
        result = tilesat.series(instance, recurrence=not no_recurrence, progress=progress, **asked)
    if not isinstance(result, Series):  # A limit was reached.
        out.result(result)
        return
    if b_file:
        write_file(b_file, result.b_file())
    if out.as_json:
        out.result(result)
    else:
        out.result(result, headline=_headline(result, instance, asked["step"], b_file))


def _headline(result: Series, instance: Instance, step: int, b_file: Path | None) -> str:
    """Return what is counted, the terms or where they went, and the recurrence."""
    length = "n" if step == 1 else f"{step}n"
    sides = [*map(str, instance.board.size[:-1]), length]
    lines = [f"a(n) counts {' x '.join(sides)}"]
    if b_file:
        lines.append(f"wrote a(1) to a({len(result.counts)}) to {b_file}")
    else:
        lines.append(result.b_file().rstrip())
    if found := result.recurrence:
        lines += [
            f"recurrence: {found}, with a(0) = 1",
            f"generating function: {found.generating_function}",
            f"order {found.order}, minimal; proved, as the number of states is {found.bound}",
        ]
    return "\n".join(lines)


COMMANDS = [series]
