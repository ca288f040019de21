"""The questions about all tilings at once: estimate, marginals and backbone."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output
from tilesat.cli.progress import Progress

if TYPE_CHECKING:
    from tilesat import Instance

_seed_option = click.option(
    "--seed", type=int, metavar="S", help="The same seed gives the same estimate."
)
_scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Make the thinned sweeps on this Dask cluster."
)


@click.command()
@options.board_options
@click.option(
    "--error",
    default=0.1,
    show_default=True,
    metavar="E",
    help="Work until the 95% interval is within a factor of 1 + E of the estimate.",
)
@_seed_option
@options.maximal_option
@options.weighted_option
@options.solver_options
@options.limit_options
@_scheduler_option
@options.output_options(picture=False)
def estimate(instance: Instance, out: Output, **asked: Any) -> None:
    """Estimate the number of tilings, on boards too wide to count."""
    from tilesat.cli.wording import counted_thing

    out.header(instance)
    with Progress() as progress:
        result = tilesat.estimate(instance, progress=progress, **asked)
    out.result(result, noun=counted_thing(asked))


@click.command()
@options.board_options
@click.option(
    "--error",
    default=0.05,
    show_default=True,
    metavar="E",
    help="If the shares must be estimated, work until each is within E, with 95% confidence.",
)
@_seed_option
@options.solver_options
@options.limit_options
@_scheduler_option
@options.output_options()
def marginals(instance: Instance, out: Output, **asked: Any) -> None:
    """Find the share of the tilings that use each placement."""
    out.header(instance)
    with Progress() as progress:
        result = tilesat.marginals(instance, progress=progress, **asked)
    out.result(result)


@click.command()
@options.board_options
@options.solver_options
@options.limit_options
@options.output_options()
def backbone(instance: Instance, out: Output, **asked: Any) -> None:
    """Find the placements that every tiling uses, and those that none does."""
    out.header(instance)
    with Progress() as progress:
        result = tilesat.backbone(instance, progress=progress, **asked)
    out.result(result)


COMMANDS = [estimate, marginals, backbone]
