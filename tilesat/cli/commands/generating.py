"""The commands that make instances: generate, families, reduce, decode and suite."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.family_flags import FamilyCommand, Flags, family_and_size
from tilesat.cli.output import remark, say, table
from tilesat.errors import InputError
from tilesat.files import write_file

if TYPE_CHECKING:
    from tilesat import Instance
    from tilesat.generators.batch import Batch


@click.command(cls=FamilyCommand)
@family_and_size
@click.option("--seed", default="0", metavar="S", help="Or a range, as 1-10. [default: 0]")
@click.option("--tiling", is_flag=True, help="Save the planted tiling as NAME.tiling.json.")
@click.option(
    "--output",
    "-o",
    type=options.OUTPUT_OR_STDOUT,
    default="-",
    help="A file; for ranges, a folder.",
)
@options.json_option
def generate(
    family: str, flags: Flags, size: str, seed: str, tiling: bool, output: str, as_json: bool
) -> None:
    """Make instances of a family.

    `tilesat families` lists the families and their parameters, which follow FAMILY as --NAME VALUE.
    Ranges fill a folder, and list each file with its answer in the folder's manifest.json.
    """
    from tilesat.generators.batch import Batch

    batch = Batch.of(family, size, seed, flags, tiling=tiling)
    # A range of one value, such as 3-3, counts too, so that a script gets a folder whatever its
    # bounds are. Only the text of the flags tells it from a plain number.
    size_and_seed_text = (size + seed).strip()
    are_plain_numbers = size_and_seed_text.isdecimal()
    has_ranges = len(batch) > 1 or not are_plain_numbers
    if output == "-" and has_ranges:
        raise InputError("ranges need -o FOLDER")
    if output == "-" and tiling:
        raise InputError("--tiling needs -o FILE")
    if has_ranges or output.endswith("/") or Path(output).is_dir():
        _fill_folder(Path(output), batch, as_json=as_json)
    else:
        [member] = batch
        _write_instance(member.instance, output, as_json=as_json)
        member.save_tiling(beside=Path(output))


def _write_instance(instance: Instance, output: str, *, as_json: bool) -> None:
    """Write an instance file, to standard output if that is where it is wanted."""
    from tilesat.formats.instance_file import dumps

    if Path(output).suffix.lower() in (".svg", ".png"):
        raise InputError("-o names an instance file; `tilesat show FILE -o PICTURE` draws one")
    text = dumps(instance)
    if output != "-":
        write_file(output, text)
        board = instance.board
        status = f", {instance.meta['status']}" if "status" in instance.meta else ""
        remark(f"wrote {output}: {board.label}, {board.area:,} cells{status}")
    if output == "-" or as_json:
        say(text.rstrip())


def _fill_folder(path: Path, batch: Batch, *, as_json: bool) -> None:
    from tilesat.generators.manifest import MANIFEST

    written, listed = batch.fill(path)
    remark(f"wrote {written:,} of the {listed:,} instances in {path / MANIFEST}")
    if as_json:
        say((path / MANIFEST).read_text().rstrip())


@click.command()
@options.json_option
def families(as_json: bool) -> None:
    """List the families that `generate` makes."""
    from tilesat.generators.families import find
    from tilesat.generators.family import REGISTRY

    # A family's ``answer`` is the status of its instances: tileable, untileable or either.
    known = {name: find(name) for name in REGISTRY.names()}
    if as_json:
        listed = [
            {
                "name": name,
                "answer": family.answer,
                "summary": family.summary,
                "parameters": family.default_values(),
            }
            for name, family in known.items()
        ]
        say(json.dumps({"families": listed}, default=str))
        return
    rows = []
    for name, family in known.items():
        flags = " ".join(f"--{key} {value!s}" for key, value in family.default_values().items())
        rows.append((name, family.answer, f"{family.summary}\n  {flags}".rstrip()))
    table(("family", "answer", "construction, and defaults"), rows)


@click.command()
@click.argument("formula", type=options.INPUT_FILE)
@click.option("--exactly-one", is_flag=True, help="Each clause needs exactly one true literal.")
@click.option(
    "--output", "-o", type=options.OUTPUT_OR_STDOUT, default="-", help="The instance file."
)
@options.json_option
def reduce(formula: str, exactly_one: bool, output: str, as_json: bool) -> None:
    """Turn a CNF into a region with one tiling for each model.

    FORMULA is a DIMACS file, which may be compressed, or - for standard input.
    """
    _write_instance(tilesat.reduce(formula, exactly_one=exactly_one), output, as_json=as_json)


@click.command()
@click.argument("region", type=options.INPUT_FILE)
@click.argument("answer", type=options.INPUT_FILE)
@options.json_option
def decode(region: str, answer: str, as_json: bool) -> None:
    """Turn a tiling back into a model of the formula.

    REGION is what `reduce` wrote. ANSWER holds what `solve --json` printed, or is - for standard
    input.
    """
    from tilesat.files import name_of
    from tilesat.formats.answers import read_answer, tiling_from_json
    from tilesat.formats.load import load_instance

    # ``to`` ends the error for a file with no board: "... which it takes to stand for a formula".
    instance = load_instance(region, to="stand for a formula")
    result = read_answer(answer)
    if "tiling" not in result:
        why = f": its status is {result['status']}" if "status" in result else ""
        raise InputError(f"{name_of(answer)} holds no tiling{why}")
    model = tilesat.decode(instance, tiling_from_json(result["tiling"]))
    if as_json:
        say(json.dumps({"status": "satisfiable", "model": model}))
    else:
        # The output format of the SAT competitions.
        say("s SATISFIABLE", " ".join(map(str, ["v", *model, 0])))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--classics", is_flag=True, help="The classic puzzles, not the graded suite.")
@options.json_option
def suite(folder: Path | None, classics: bool, as_json: bool) -> None:
    """List the instances that come with tilesat, or copy them to FOLDER."""
    from tilesat.generators.folder import Folder

    entries = tilesat.generators.suite("classics" if classics else "suite")
    if folder is not None:
        with Folder(folder) as copies:
            for entry in entries:
                copies.copy(entry)
        remark(f"copied {len(entries)} instances to {folder}")
    if as_json:
        say(json.dumps({"format": 1, "instances": [entry.to_json() for entry in entries]}))
    elif folder is None:
        rows = [
            (entry.name, entry.status, str(entry.count or ""), entry.known_by) for entry in entries
        ]
        table(("instance", "answer", "tilings", "known by"), rows)


COMMANDS = [generate, families, reduce, decode, suite]
