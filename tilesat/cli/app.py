"""The group of all commands."""

import io
import re
import sys
import warnings
from functools import partial
from typing import Any

import click

from tilesat import __version__
from tilesat.cli.commands import (
    checks,
    compiling,
    estimates,
    experiments,
    exporting,
    generating,
    lookup,
    paths,
    questions,
    series,
    sets,
    streams,
)
from tilesat.cli.endings import ending_cleanly
from tilesat.cli.options import plugin_option
from tilesat.cli.output import remark
from tilesat.guard import guarding_inputs

_COMMANDS = [
    *questions.COMMANDS,
    *estimates.COMMANDS,
    *streams.COMMANDS,
    *series.COMMANDS,
    *paths.COMMANDS,
    *checks.COMMANDS,
    *exporting.COMMANDS,
    *lookup.COMMANDS,
    *generating.COMMANDS,
    *sets.COMMANDS,
    *experiments.COMMANDS,
    *compiling.COMMANDS,
]
#: The flags that a message about a picture may advise.
_PICTURE_FLAG = re.compile("--(?:cell-chars|cell-width|blank-lines|separator|lines|placed)")
#: The end of ``--help``. The ``\b`` keeps click from rewrapping the lines.
_EXAMPLES = """\b
Examples:
  tilesat solve 6x10 --pieces pentominoes:1
  tilesat count 8x8 --pieces I2
  tilesat solve region.txt --solver sat -o tiling.svg
"""


class _Group(click.Group):
    """A group that exits with tilesat's statuses. Click would exit 1 on Ctrl-C or a closed pipe."""

    @guarding_inputs()
    def main(self, *args: Any, **kwargs: Any) -> Any:
        return super().main(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with ending_cleanly():
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        reword = partial(_with_workaround, ctx)

        def show_note(message: Warning | str, *_: Any, **__: Any) -> None:
            remark(reword(f"note: {message}"))

        with ending_cleanly(reword), warnings.catch_warnings():
            # The library's notes are warnings. Each is printed as a plain line, even if repeated.
            warnings.filterwarnings("always", category=UserWarning, module="tilesat")
            warnings.showwarning = show_note
            super().invoke(ctx)
            sys.stdout.flush()  # A failed write must show while `ending_cleanly` can catch it.


def _with_workaround(ctx: click.Context, message: str) -> str:
    """Return a message. If it advises a flag that the running command lacks, add what to do."""
    command = app.commands.get(ctx.invoked_subcommand or "", app)
    own_flags = {flag for parameter in command.params for flag in parameter.opts}
    for flag in _PICTURE_FLAG.findall(message):
        if flag not in own_flags:
            return (
                f"{message} ({command.name} has no {flag}: give it to "
                "`tilesat show FILE --json`, and use the instance file that this prints)"
            )
    return message


@click.group(
    "tilesat",
    cls=_Group,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="tilesat %(version)s")
@plugin_option
def app() -> None:
    """Tile, count and benchmark polyomino problems.

    A BOARD is a size (6x10, 3x4x5), a picture (# is a cell, . a hole, ? an optional cell), an
    instance file (JSON), an exact cover (.dlx), or - for a picture or instance file on standard
    input.
    """


for _command in _COMMANDS:
    app.add_command(plugin_option(_command))
