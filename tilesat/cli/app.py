"""The group of all commands, and the one place where errors become exit statuses."""

import contextlib
import io
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import click

from tilesat import __version__
from tilesat.cli import commands
from tilesat.cli.options import plugin_option
from tilesat.cli.output import Status, remark
from tilesat.errors import LimitReached, SolverError, TilesatError
from tilesat.guard import guarding_inputs

_EXAMPLES = """\b
Examples:
  tilesat solve 6x10 --pieces pentominoes:1
  tilesat count 8x8 --pieces I2
  tilesat solve region.txt --solver sat -o tiling.svg
"""


class _Group(click.Group):
    """Ends with tilesat's statuses, where click would answer 1 to Ctrl-C or a closed pipe."""

    @guarding_inputs()
    def main(self, *args: Any, **kwargs: Any) -> Any:
        return super().main(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _ending_cleanly():
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        worded = partial(_followable, ctx=ctx)
        with _ending_cleanly(worded), warnings.catch_warnings():
            warnings.filterwarnings("always", category=UserWarning, module="tilesat")
            warnings.showwarning = lambda message, *_, **__: remark(worded(f"note: {message}"))
            super().invoke(ctx)
            sys.stdout.flush()


def _followable(message: str, ctx: click.Context) -> str:
    """Say how to follow advice about reading a picture, in a command that lacks the flag."""
    command = app.commands.get(ctx.invoked_subcommand or "", app)
    own = {flag for parameter in command.params for flag in parameter.opts}
    advised = re.findall("--(?:cell-chars|cell-width|blank-lines|separator|lines|placed)", message)
    if lacking := [flag for flag in advised if flag not in own]:
        return (
            f"{message} ({command.name} has no {lacking[0]}: give it to "
            "`tilesat show FILE --json`, and use the instance file that this prints)"
        )
    return message


@contextlib.contextmanager
def _ending_cleanly(worded: Callable[[str], str] = str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        _end(Status.INTERRUPTED, "interrupted")
    except LimitReached as limit:
        _end(Status.LIMIT, f"stopped early: {limit}")
    except MemoryError:
        _end(Status.LIMIT, "error: out of memory")
    except SolverError as error:
        lines = f"error: {error}".splitlines() + getattr(error, "__notes__", [])
        _end(Status.FAULT, "\n".join(lines if os.environ.get("TILESAT_DEBUG") else lines[:1]))
    except TilesatError as error:
        _end(Status.BAD_INPUT, worded(f"error: {error}"))
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        _end(Status.ANSWERED, "")
    except OSError as error:
        place = error.filename or "cannot write the output"
        _end(Status.BAD_INPUT, f"error: {place}: {error.strerror or error}")


def _end(status: Status, message: str) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:  # Python would try once more on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if message:
        remark(message)
    raise click.exceptions.Exit(status)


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
    instance file (JSON), a bare exact cover (.dlx), or - for a picture or instance file on standard
    input.
    """


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in getattr(import_module(f"{commands.__name__}.{_module.name}"), "COMMANDS", ()):
        app.add_command(plugin_option(_command))
