"""The questions whose answers stream: list and sample."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output, remark, say
from tilesat.cli.progress import Progress
from tilesat.errors import LimitReached

if TYPE_CHECKING:
    from tilesat import Instance, Result, Tiling

#: The most tilings that ``-o`` draws. They go side by side into one picture, the *sheet*.
_MOST_ON_SHEET = 400
#: What ``--json`` prints of each tiling.
_JSON_FIELDS = ("tiling", "options")


@click.command("list")
@options.board_options
@click.option("--limit", type=int, metavar="N", help="Stop after N tilings.")
@options.distinct_option
@options.solver_options
@options.limit_options
@options.output_options(explain=False)
def list_(instance: Instance, out: Output, **asked: Any) -> None:
    """List the tilings as they are found."""
    _stream(tilesat.tilings, instance, out, asked)


@click.command()
@options.board_options
@click.option("-n", default=1, show_default=True, metavar="N", help="How many to draw.")
@click.option("--seed", type=int, metavar="S", help="The same seed gives the same tilings.")
@click.option(
    "--approximate",
    is_flag=True,
    help="On a board too wide for exactly uniform tilings, draw nearly uniform ones.",
)
@options.solver_options
@options.limit_options
@options.output_options(explain=False)
def sample(instance: Instance, out: Output, **asked: Any) -> None:
    """Draw tilings uniformly at random."""
    _stream(tilesat.sample, instance, out, asked)


def _stream(
    ask: Callable[..., Generator[Tiling, None, None]],
    instance: Instance,
    out: Output,
    asked: dict[str, Any],
) -> None:
    """Print each tiling as it comes. If a limit is reached, print the total and re-raise."""
    from tilesat.cli.wording import counted

    out.header(instance)
    sheet: list[Result] = []
    found = 0
    distance = 0.0
    cut_off: LimitReached | None = None
    with Progress() as progress, closing(ask(instance, progress=progress, **asked)) as tilings:
        try:
            for tiling in tilings:
                found += 1
                if found == 1 and sys.stdout.isatty():
                    progress.close()  # From now on, the tilings show the progress.
                if isinstance(tiling, tilesat.NearlyUniform):
                    distance = max(distance, tiling.distance)
                progress(counted(found, "tiling"))
                result = tilesat.Tileable(tiling, instance=instance)
                _print_tiling(result, out)
                if out.picture and found <= _MOST_ON_SHEET:
                    sheet.append(result)
        except LimitReached as limit:
            cut_off = limit

    total = counted(found, "tiling")
    out.text(f"{total} so far" if cut_off else total)
    if distance:
        remark(
            "note: these draws are not exactly uniform; their distance from that in total "
            f"variation is estimated at {distance:.2g} at most"
        )
    if out.picture and found > _MOST_ON_SHEET:
        remark(f"note: {out.picture} shows the first {_MOST_ON_SHEET} tilings")
    out.save_picture(sheet or instance)  # Without a tiling, the bare board is drawn.
    if cut_off:
        raise cut_off
    asked_for_none = asked.get("n") == 0 or asked.get("limit") == 0
    if not found and not asked_for_none:
        remark("there is no tiling; `tilesat solve` says why")


def _print_tiling(result: Result, out: Output) -> None:
    if out.as_json:
        fields = {key: value for key, value in result.to_json().items() if key in _JSON_FIELDS}
        say(json.dumps(fields))
    else:
        out.sketch(result)


COMMANDS = [list_, sample]
