"""The questions that have one answer: solve, count and optimize."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Output, remark
from tilesat.cli.progress import Progress
from tilesat.runtime import command

if TYPE_CHECKING:
    from tilesat import Instance, Untileable


@click.command()
@options.board_options
@click.option("--certify", is_flag=True, help="Add to an untileable answer what `verify` checks.")
@click.option(
    "--proof",
    type=options.OUTPUT_FILE,
    help="If there is no tiling, write a proof for an outside checker: in LRAT if FILE ends in "
    ".lrat, and otherwise in DRAT. An added .xz or .gz compresses it.",
)
@click.option("--core", is_flag=True, help="Add a minimal set of cells that cannot all be covered.")
@click.option(
    "--answer",
    type=options.OUTPUT_FILE,
    help="Write the answer to this JSON file, and a large proof to a compressed file beside it.",
)
@options.solver_options
@options.limit_options
@options.effort_options
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Let the solver `height` spread its search over this Dask cluster.",
)
@options.output_options()
def solve(
    instance: Instance, out: Output, proof: Path | None, answer: Path | None, **asked: Any
) -> None:
    """Find one tiling, or say why there is none."""
    command.asks_once = True
    out.header(instance)
    with Progress(meanwhile=partial(out.prepare_to_sketch, instance)) as progress:
        result = tilesat.solve(instance, progress=progress, **asked)
    try:
        out.result(result)
    finally:
        # Printing comes first, so that the result is seen even if the file cannot be written. The
        # file is written even if `out.result` raises, as on a closed pipe or for an unknown result.
        if answer:
            tilesat.save_answer(result, answer)
    if certificate := getattr(result, "certificate", None):
        kind = certificate["kind"]
        if answer:
            out.text(f"certificate: {kind}, in {answer} for `verify`")
        else:
            out.text(f"certificate: {kind}; --answer FILE or --json keeps it for `verify`")
    if proof and isinstance(result, tilesat.Untileable):
        _write_proof(result, proof, asked)
    elif proof:  # The result is tileable, since an unknown result has already ended the command.
        remark(f"note: {proof} is not written, as there is a tiling")


def _write_proof(refutation: Untileable, path: Path, asked: dict[str, Any]) -> None:
    from tilesat.api.proofs import write_proof

    with Progress() as progress:
        progress("making a proof")
        flags = write_proof(refutation, path, asked)
    export = " ".join(["export --to dimacs", *flags])
    remark(f"wrote {path}, for `{export}`")


@click.command()
@options.board_options
@options.count_options
@click.option("--by", metavar="NAME", help="Also count by the number of copies of this piece.")
@options.solver_options
@options.limit_options
@options.effort_options
@click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False),
    help="Keep the finished parts of a long search in this file, and resume from it.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the parts to a Dask scheduler.")
@options.output_options(picture=False)
def count(instance: Instance, out: Output, **asked: Any) -> None:
    """Count the tilings exactly."""
    from tilesat.cli.wording import counted_thing

    command.asks_once = True
    out.header(instance)
    with Progress() as progress:
        result = tilesat.count(instance, progress=progress, **asked)
    can_be_estimated = not (asked["mod"] or asked["distinct"] or asked["by"])
    try:
        out.result(result, noun=counted_thing(asked))
    finally:  # An unknown result ends the command.
        if isinstance(result, tilesat.Unknown) and can_be_estimated:
            remark("hint: `tilesat estimate` reaches much wider boards, and gives an interval")


@click.command()
@options.board_options
@click.option(
    "--goal",
    type=click.Choice(options.GOALS),
    required=True,
    help="min-pieces, min-weight and max-weight choose among complete tilings. max-cover covers "
    "most cells; min-maximal uses the fewest pieces such that no further piece fits.",
)
@options.solver_options
@options.limit_options
@options.effort_options
@options.output_options()
def optimize(instance: Instance, out: Output, **asked: Any) -> None:
    """Find a best packing."""
    out.header(instance)
    with Progress() as progress:
        result = tilesat.optimize(instance, progress=progress, **asked)
    out.result(result)


COMMANDS = [solve, count, optimize]
