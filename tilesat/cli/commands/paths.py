"""The command for routes, which are paths, cycles or sets of loops through every cell: paths."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output
from tilesat.cli.progress import Progress

if TYPE_CHECKING:
    from tilesat import Instance

#: What one route of each kind is called.
_NOUNS = {"cycle": "cycle", "path": "path", "loops": "loop cover"}


def _cell(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    try:
        return tuple(int(number) for number in text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a cell such as 0,3") from None


@click.command()
@options.region_options
@click.option(
    "--kind",
    type=click.Choice(list(_NOUNS)),
    default="cycle",
    show_default=True,
    help="One closed tour, one open path, or any set of loops.",
)
@click.option("--from", "start", metavar="R,C", callback=_cell, help="One end of the path.")
@click.option("--to", "end", metavar="R,C", callback=_cell, help="Its other end.")
@click.option("--loops", type=int, metavar="K", help="Exactly K loops.")
@click.option("--no-nesting", is_flag=True, help="No loop inside another.")
@click.option("--draw", is_flag=True, help="Find one and draw it, instead of counting; so does -o.")
@options.mod_option
@options.limit_options
@options.output_options()
def paths(
    instance: Instance, out: Output, no_nesting: bool, draw: bool, mod: int | None, **asked: Any
) -> None:
    """Count the paths or loops through every cell."""
    from tilesat.model import Routed, Unroutable

    noun = _NOUNS[asked["kind"]]
    wants_one = draw or out.picture is not None
    if wants_one and mod is not None:
        raise click.UsageError("--mod is for counting, and --draw and -o do not count")
    out.header(instance, pieces=False)
    asked["nesting"] = not no_nesting
    result: tilesat.Result
    with Progress() as progress:
        if wants_one:
            result = tilesat.find_path(instance, progress=progress, **asked)
        else:
            result = tilesat.paths(instance, mod=mod, progress=progress, **asked)
    without_picture = replace(out, picture=None)  # Only a route that was found is drawn.
    match result:
        case Routed(route):
            out.result(result, headline=f"routed: a {noun} of {len(route.edges)} steps")
        case Unroutable(reason):
            without_picture.result(result, headline=f"unroutable: {reason}")
        case _:
            without_picture.result(result, noun=noun)


COMMANDS = [paths]
