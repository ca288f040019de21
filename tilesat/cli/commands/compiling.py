"""The command that compiles every kernel."""

import click

from tilesat.cli import options
from tilesat.cli.output import say
from tilesat.errors import InputError


@click.command("compile")
@options.jobs_option
def compile_all(jobs: int) -> None:
    """Compile every kernel now, so that no later command has to.

    Run it once on a cluster or in a container image. The variable NUMBA_CACHE_DIR chooses where the
    kernels are kept.
    """
    from tilesat.algorithms.jit import cache_folder
    from tilesat.api.compiling import compile_kernels

    folder = cache_folder()
    if folder is None:
        raise InputError("no folder can hold the kernels: set NUMBA_CACHE_DIR to one that can")
    for group in compile_kernels(jobs):
        say(f"compiled: {group}")
    say(f"the kernels are kept under {folder}")


COMMANDS = [compile_all]
