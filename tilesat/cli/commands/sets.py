"""The commands that make benchmark sets with known answers: ``label`` and ``curate``."""

from __future__ import annotations

import json
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options, ranges
from tilesat.cli.output import Status, remark, say, table
from tilesat.cli.progress import Progress
from tilesat.errors import InputError

if TYPE_CHECKING:
    from tilesat.generators import Entry

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--timeout", type=float, required=True, metavar="SECONDS", help="Limit each run.")
@options.solver_option
@click.option("--all", "every", is_flag=True, help="Find evidence for the known answers too.")
@options.sweep_options
@options.json_option
def label(folder: Path, as_json: bool, **asked: Any) -> None:
    """Settle a folder's open instances, and keep the evidence.

    Answers go into the folder's manifest.json, and each tiling or certificate into a file that
    `verify` takes. The exit status is 3 if some instance stays open.
    """
    with Progress() as progress:
        entries = tilesat.label(folder, progress=progress, **asked)
    unsettled = any(e.status == "open" or (asked["every"] and not e.evidence) for e in entries)
    _finish(entries, "Some instances are not settled within the limits." * unsettled, as_json)


@click.command(context_settings=ranges.OPEN_ENDED)
@ranges.family_options
@click.option("--count", type=int, required=True, metavar="N", help="How many instances.")
@click.option("--conflicts", required=True, metavar="LOW-HIGH", help="The band of difficulty.")
@click.option("--output", "-o", type=_FOLDER, required=True, help="The folder to fill.")
@click.option(
    "--answer",
    type=click.Choice(["both", "tileable", "untileable"]),
    default="both",
    help="Which answers they have.  [default: both, half each]",
)
@click.option(
    "--solver",
    default="sat",
    show_default=True,
    metavar="NAME[:SETTINGS]",
    shell_complete=options.complete_solver,
    help="Whose conflicts count.",
)
@click.option("--seed", default=0, metavar="S", help="The first seed.  [default: 0]")
@click.option("--tries", type=int, metavar="N", help="Give up after so many candidates.")
@click.option("--timeout", default=600.0, metavar="SECONDS", help="Limit each run.  [default: 600]")
@options.sweep_options
@options.json_option
def curate(family: str, size: str, conflicts: str, as_json: bool, **asked: Any) -> None:
    """Make a set of instances in a band of difficulty, with their evidence.

    The same arguments give the same set. If the band cannot be met, what was found is kept, and the
    exit status is 3.
    """
    if not (band := re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-|\.\.)\s*([0-9]{1,18})\s*", conflicts)):
        raise InputError(f"--conflicts takes a band such as 1000-50000, not {conflicts!r:.40}")
    asked |= ranges.parameters(family, *map(asked.pop, ("density", "bars", "moves")))
    asked |= {"sizes": ranges.numbers(size, "--size"), "conflicts": tuple(map(int, band.groups()))}
    with Progress() as progress:
        found = tilesat.curate(family, progress=progress, **asked)
    _finish(found.entries, found.shortfall, as_json, tried=found.tried, rejected=found.rejected)


def _finish(entries: list[Entry], shortfall: str, as_json: bool, **more: object) -> None:
    from tilesat.errors import printable

    if as_json:
        answer = {"status": "incomplete" if shortfall else "complete", "shortfall": shortfall}
        say(json.dumps(answer | more | {"instances": [entry.to_json() for entry in entries]}))
    else:
        rows = [(e.name, e.status, e.evidence.name if e.evidence else e.known_by) for e in entries]
        table(("instance", "answer", "evidence"), ([*map(printable, row)] for row in rows))
        tally = sorted(Counter(entry.status for entry in entries).items())
        say(", ".join(f"{n:,} {status}" for status, n in tally) or "no instances")
    if shortfall:
        remark(shortfall)
        raise click.exceptions.Exit(Status.LIMIT)


COMMANDS = [label, curate]
