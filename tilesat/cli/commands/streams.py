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

#: The most tilings that ``-o`` puts on a sheet.
SHEET = 400
_FIELDS = ("tiling", "options")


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
    from tilesat.cli.wording import counted

    out.header(instance)
    sheet: list[Result] = []
    found, cut_off = 0, None
    with Progress() as progress, closing(ask(instance, progress=progress, **asked)) as tilings:
        try:
            for found, tiling in enumerate(tilings, 1):
                if found == 1 and sys.stdout.isatty():
                    progress.close()
                progress(counted(found, "tiling"))
                result = tilesat.Tileable(tiling, instance=instance)
                if out.as_json:
                    say(json.dumps({k: v for k, v in result.to_json().items() if k in _FIELDS}))
                out.sketch(result)
                if out.picture and found <= SHEET:
                    sheet.append(result)
        except LimitReached as limit:
            cut_off = limit
    out.text(counted(found, "tiling") + " so far" * bool(cut_off))
    if out.picture and found > SHEET:
        remark(f"note: {out.picture} shows the first {SHEET} tilings")
    out.save_picture(sheet or instance)
    if cut_off:
        raise cut_off
    if not found and 0 not in (asked.get("n"), asked.get("limit")):
        remark("there is no tiling; `tilesat solve` says why")


COMMANDS = [list_, sample]
