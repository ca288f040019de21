"""Where a command's answer goes: text or JSON on standard output, remarks on standard error."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING

import click

import tilesat

if TYPE_CHECKING:
    from tilesat.model import Instance, Result
    from tilesat.render.scene import Thing

#: The key in click's context that says whether the board may have been drawn the other way round.
FROM_PICTURE = "tilesat.from_picture"


class Status(IntEnum):
    """The exit statuses."""

    ANSWERED = 0
    FAULT = 1
    BAD_INPUT = 2
    LIMIT = 3
    INTERRUPTED = 130


def remark(text: str) -> None:
    """Print a line on standard error, if that can be done."""
    with contextlib.suppress(OSError):
        click.echo(text, err=True)


def say(*lines: str) -> None:
    """Print lines on standard output, at once."""
    for line in lines:
        sys.stdout.write(line)
        sys.stdout.write("\n")
    sys.stdout.flush()


def table(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """Print a table, whose cells wrap on a terminal and never in a pipe."""
    from rich.table import Table
    from rich.text import Text

    from tilesat.render.terminal import rendered

    grid = Table(*heading, box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(Text, row))
    say(rendered(grid, sys.stdout))


@dataclass(frozen=True)
class Output:
    """How the user wants the answer. A command calls `header`, asks, and calls `result`."""

    as_json: bool = False
    explain: bool = False
    picture: Path | None = None

    def text(self, *lines: str) -> None:
        """Print lines, unless standard output is kept for JSON."""
        if not self.as_json:
            say(*lines)

    def header(self, instance: Instance, *, pieces: bool = True) -> None:
        """Say what was read, so that a misreading shows before the wait."""
        from tilesat.cli import wording

        if self.picture and "bare" in instance.demands:
            raise tilesat.InputError("a bare exact cover has no board to draw")
        self.text(*wording.instance_lines(instance, pieces))

    def sketch(self, thing: Thing) -> None:
        """Draw on standard output, unless that is kept for JSON."""
        if not self.as_json:
            from tilesat.model import BareCover
            from tilesat.render.terminal import sketch

            if isinstance(problem := getattr(thing, "instance", thing), BareCover):
                if tiling := getattr(thing, "tiling", None):
                    say("", *map(" ".join, problem.named(tiling)), "")
                return

            if drawing := sketch(thing, sys.stdout):
                say("", drawing, "")

    def save_picture(self, thing: Thing) -> None:
        """Write the picture that ``-o`` asks for."""
        if self.picture:
            tilesat.draw(thing, self.picture)

    def result(self, result: Result, *, noun: str = "tiling", headline: str | None = None) -> None:
        """Print a result and end with its status.

        ``noun`` is what a count counts. ``headline`` words a result of a type of the command's own.
        """
        from tilesat.cli import wording

        if self.as_json:
            from tilesat.formats.answers import result_text

            sys.stdout.writelines(result_text(result, self.explain))
            say("")
        else:
            drawn = "tiling", "best", "obstruction", "core", "route"
            if any(getattr(result, key, None) for key in drawn):
                self.sketch(result)
            say(headline or wording.headline(result, noun))
            if result.solver:
                say(f"solver: {result.solver}, {result.seconds:.3f} s")
            if self.explain:
                say(*wording.explanation(result))
        _hint_at_inverse(result)
        self.save_picture(result)
        if status := status_of(result):
            raise click.exceptions.Exit(status)


def status_of(result: Result) -> Status:
    """Return the exit status that a result calls for."""
    if result.status in ("invalid", "disagree"):
        return Status.FAULT
    if result.status != "unknown":
        return Status.ANSWERED
    refused = isinstance(result, tilesat.Crosscheck) and not result.cut_off
    return Status.BAD_INPUT if refused else Status.LIMIT


def _hint_at_inverse(result: Result) -> None:
    none = result.status == "untileable" or (
        isinstance(result, tilesat.Counted) and result.count == 0
    )
    if none and result.instance and click.get_current_context().meta.get(FROM_PICTURE):
        from tilesat.presolve.inverse import looks_inverted

        if looks_inverted(result.instance):
            remark(
                "hint: the holes of this picture look easier to tile than its cells. If it is "
                "drawn the other way round, name the cells' character, as in --cell-chars ."
            )
