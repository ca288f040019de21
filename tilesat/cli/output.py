"""Where a command's answer goes: text or JSON on standard output, remarks on standard error."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

import tilesat

if TYPE_CHECKING:
    from tilesat.cover.named_cover import Problem
    from tilesat.model import Result
    from tilesat.render.scene import Thing

#: The key of a flag in click's ``Context.meta``. It is true unless ``--cell-chars`` or an instance
#: file said which characters are cells, so that cells and holes may have been read swapped.
FROM_PICTURE = "tilesat.from_picture"
#: The fields of a result that can be drawn.
_DRAWN_FIELDS = ("tiling", "best", "obstruction", "core", "route")


class Status(IntEnum):
    """The exit statuses."""

    ANSWERED = 0
    #: A solver crashed or was wrong, a check failed, or answers disagree.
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
    """Print a table of words, which wraps on a terminal and never in a pipe."""
    from tilesat.tables import Lines, Table

    header = list(heading)
    cells = [[Lines(cell) for cell in row] for row in rows]
    text = Table(header, cells, text_columns=len(header)).text(_screen_width())
    top, *body = text.splitlines()
    if sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        top = click.style(top, bold=True)
    say(top, *body)


def _screen_width() -> int | None:
    """Return how many characters fit a line of standard output, or None if there is no limit."""
    if sys.stdout.isatty() or "COLUMNS" in os.environ:
        return shutil.get_terminal_size().columns
    return None


@dataclass(frozen=True)
class Output:
    """How the user wants the answer. A command calls `header` before solving and `result` after."""

    as_json: bool = False
    explain: bool = False
    picture: Path | None = None

    def text(self, *lines: str) -> None:
        """Print lines, unless standard output is kept for JSON."""
        if not self.as_json:
            say(*lines)

    def header(self, problem: Problem, *, pieces: bool = True) -> None:
        """Say what was read, so that a misreading shows before the wait."""
        from tilesat.cli import wording

        if self.picture and not isinstance(problem, tilesat.Instance):
            raise tilesat.InputError("an exact cover has no board to draw")
        self.text(*wording.problem_lines(problem, pieces=pieces))

    def prepare_to_sketch(self, problem: Problem) -> None:
        """Load the libraries that `sketch` will need, and keep that out of the solver's time."""
        from tilesat.runtime import clock

        has_board = isinstance(problem, tilesat.Instance)
        if has_board and not self.as_json:
            with clock.importing():
                import_module("tilesat.render.terminal")

    def sketch(self, thing: Thing) -> None:
        """Draw on standard output, unless that is kept for JSON."""
        if self.as_json:
            return
        from tilesat.cover.named_cover import NamedCover

        problem = getattr(thing, "instance", thing)  # A result names its problem.
        if isinstance(problem, NamedCover):  # It has no board, so the chosen options are listed.
            if tiling := getattr(thing, "tiling", None):
                options = [" ".join(items) for items in problem.item_names(tiling)]
                say("", *options, "")
            return
        from tilesat.render.terminal import sketch

        if drawing := sketch(thing, sys.stdout):
            say("", drawing, "")

    def save_picture(self, thing: Thing) -> None:
        """Write the picture that ``-o`` asks for."""
        if self.picture:
            tilesat.draw(thing, self.picture)

    def result(self, result: Result, *, noun: str = "tiling", headline: str | None = None) -> None:
        """Print a result, and exit unless its status is `Status.ANSWERED`.

        ``noun`` is what a count counts. ``headline`` replaces the text of `wording.headline`, for a
        type of result that only one command has.
        """
        if self.as_json:
            self._print_json(result)
        else:
            self._print_text(result, noun, headline)
        _hint_at_inverse(result)
        self.save_picture(result)
        status = status_of(result)
        if status != Status.ANSWERED:
            raise click.exceptions.Exit(status)

    def _print_json(self, result: Result) -> None:
        from tilesat.formats.answers import result_text

        sys.stdout.writelines(result_text(result, explain=self.explain))
        say("")

    def _print_text(self, result: Result, noun: str, headline: str | None) -> None:
        from tilesat.cli import wording

        is_heat_map = isinstance(result, tilesat.Marginals | tilesat.Backbone)
        if is_heat_map or any(getattr(result, field, None) for field in _DRAWN_FIELDS):
            self.sketch(result)
        say(headline or wording.headline(result, noun))
        if result.solver:
            say(f"solver: {result.solver}, {result.seconds:.3f} s")
        if self.explain:
            say(*wording.explanation(result))


def status_of(result: Result) -> Status:
    """Return the exit status that a result calls for."""
    if result.status in ("invalid", "disagree"):
        return Status.FAULT
    if getattr(result, "cause", None):  # This may be an estimate that is not as close as was asked.
        return Status.LIMIT
    if result.status != "unknown":
        return Status.ANSWERED
    # A crosscheck is unknown if fewer than two solvers answered. If no limit is to blame, too few
    # of the chosen solvers could take the instance.
    too_few_solvers = isinstance(result, tilesat.Crosscheck) and not result.cut_off
    return Status.BAD_INPUT if too_few_solvers else Status.LIMIT


def _hint_at_inverse(result: Result) -> None:
    """Say so, if a picture has no tiling and seems to have its cells and holes swapped."""
    if not _says_no_tiling(result) or not isinstance(result.instance, tilesat.Instance):
        return
    if not click.get_current_context().meta.get(FROM_PICTURE):
        return
    from tilesat.presolve.inverse import looks_inverted

    if looks_inverted(result.instance):
        remark(
            "hint: the holes of this picture look easier to tile than its cells. If it is "
            "drawn the other way round, name the cells' character, as in --cell-chars ."
        )


def _says_no_tiling(result: Result) -> bool:
    if isinstance(result, tilesat.Counted):
        return result.count == 0
    return result.status == "untileable"
