"""The commands that make benchmark sets: ``label``, ``curate`` and ``publish``."""

from __future__ import annotations

import json
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat import ranges
from tilesat.cli import options
from tilesat.cli.family_flags import FamilyCommand, Flags, family_and_size
from tilesat.cli.output import Status, remark, say, table
from tilesat.cli.progress import Progress
from tilesat.errors import InputError, printable

if TYPE_CHECKING:
    from tilesat.generators import Entry

_FOLDER = click.Path(file_okay=False, path_type=Path)
_BAND = re.compile(r"\s*(?P<low>[0-9]{1,18})\s*(?:-|\.\.)\s*(?P<high>[0-9]{1,18})\s*")


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--timeout", type=float, required=True, metavar="SECONDS", help="Limit each run.")
@options.solver_option
@click.option("--all", "every", is_flag=True, help="Find evidence for the known answers too.")
@options.many_runs_options
@options.json_option
def label(folder: Path, every: bool, as_json: bool, **asked: Any) -> None:
    """Settle a folder's open instances, and keep the evidence.

    Answers go into the folder's manifest.json, and each tiling or certificate into a file that
    `verify` takes. The exit status is 3 if some instance stays open.
    """
    with Progress() as progress:
        entries = tilesat.label(folder, every=every, progress=progress, **asked)
    some_open = any(entry.status == "open" for entry in entries)
    evidence_lacking = every and any(entry.evidence is None for entry in entries)
    shortfall = ""
    if some_open or evidence_lacking:
        shortfall = "Some instances are not settled within the limits."
    _finish(entries, shortfall, as_json=as_json)


@click.command(cls=FamilyCommand)
@family_and_size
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
@options.limit_by_option
@options.many_runs_options
@options.json_option
def curate(
    family: str, flags: Flags, size: str, conflicts: str, as_json: bool, **asked: Any
) -> None:
    """Make a set of instances in a band of difficulty, with their evidence.

    The family's parameters are given as --NAME VALUE, as for `generate`. The same arguments give
    the same set. If the band cannot be met, what was found is kept, and the exit status is 3.
    """
    from tilesat.generators.batch import parameter_lists

    band = _BAND.fullmatch(conflicts)
    if not band:
        raise InputError(f"--conflicts takes a band such as 1000-50000, not {conflicts!r:.40}")
    asked |= parameter_lists(family, flags)
    asked["sizes"] = ranges.whole_numbers(size, "--size")
    asked["conflicts"] = (int(band["low"]), int(band["high"]))
    with Progress() as progress:
        found = tilesat.curate(family, progress=progress, **asked)
    _finish(
        found.entries, found.shortfall, as_json=as_json, tried=found.tried, rejected=found.rejected
    )


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--output", "-o", type=_FOLDER, required=True, help="The folder to fill.")
@click.option("--timeout", default=600.0, metavar="SECONDS", help="Limit each run.  [default: 600]")
@options.many_runs_options
@options.json_option
def publish(folder: Path, as_json: bool, **asked: Any) -> None:
    """Make a labelled folder into a set that can be checked without tilesat.

    Each instance gets its CNF, and a model or an LRAT proof. The set has an index, a description
    and the script `check`. The exit status is 3 if some evidence is not found within the limits.
    """
    with Progress() as progress:
        entries = tilesat.publish(folder, progress=progress, **asked)
    shortfall = ""
    if any(entry.status != "open" and entry.evidence is None for entry in entries):
        shortfall = "Some instances lack their evidence. Run the command again with higher limits."
    _finish(entries, shortfall, as_json=as_json)


def _finish(entries: list[Entry], shortfall: str, *, as_json: bool, **more: object) -> None:
    """Print a set, and end with the status of a limit if it falls short. JSON has ``more`` too."""
    if as_json:
        answer = {
            "status": "incomplete" if shortfall else "complete",
            "shortfall": shortfall,
            **more,
            "instances": [entry.to_json() for entry in entries],
        }
        say(json.dumps(answer))
    else:
        table(("instance", "answer", "evidence"), map(_row, entries))
        tally = sorted(Counter(entry.status for entry in entries).items())
        say(", ".join(f"{n:,} {status}" for status, n in tally) or "no instances")
    if shortfall:
        remark(shortfall)
        raise click.exceptions.Exit(Status.LIMIT)


def _row(entry: Entry) -> list[str]:
    evidence = entry.evidence.name if entry.evidence else entry.known_by
    return [printable(entry.name), entry.status, printable(evidence)]


COMMANDS = [label, curate, publish]
