"""The commands that make instances: generate, families, reduce, decode and suite."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options, ranges
from tilesat.cli.family_flags import FamilyCommand, Flags, family_and_size, parameter_lists
from tilesat.cli.output import remark, say, table
from tilesat.errors import InputError
from tilesat.files import write_file

if TYPE_CHECKING:
    from tilesat import Instance, Tiling

#: The greatest total area of the instances that `_dry_runs` yields.
_DRY_RUN_CELLS = 20_000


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
    from tilesat.generators.families import find, generate_with_tiling

    sizes = ranges.whole_numbers(size, "--size")
    seeds = ranges.whole_numbers(seed, "--seed")
    if not find(family).seeded:  # Every seed would give the same instance.
        seeds = seeds[:1]
    lists = parameter_lists(family, flags)
    total = len(sizes) * len(seeds) * math.prod(map(len, lists.values()))
    if total > ranges.MOST:
        raise InputError(f"the ranges ask for more than {ranges.MOST:,} instances")
    # A range of one value, such as 3-3, counts too, so that a script gets a folder whatever its
    # bounds are. Only the text of the flags tells it from a plain number.
    size_and_seed_text = (size + seed).strip()
    are_plain_numbers = size_and_seed_text.isdecimal()
    has_ranges = total > 1 or not are_plain_numbers
    if output == "-" and has_ranges:
        raise InputError("ranges need -o FOLDER")
    if output == "-" and tiling:
        raise InputError("--tiling needs -o FILE")
    choices = [
        dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())
    ]

    def make(size: int, seed: int, parameters: dict[str, Any]) -> tuple[Instance, Tiling | None]:
        """Return an instance, and its planted tiling if that is to be saved."""
        instance, planted = generate_with_tiling(family, size, seed, **parameters)
        if not tiling:
            return instance, None
        if planted is None:
            raise InputError(f"{family} has no planted tiling to save")
        return instance, planted

    if has_ranges or output.endswith("/") or Path(output).is_dir():
        for side, parameters in _dry_runs(sizes, choices):
            make(side, seeds[0], parameters)
        made = itertools.starmap(make, itertools.product(sizes, seeds, choices))
        _fill_folder(Path(output), made, as_json=as_json)
    else:
        instance, planted = make(sizes[0], seeds[0], choices[0])
        _write_instance(instance, output, as_json=as_json)
        _save_tiling(planted, beside=Path(output))


def _dry_runs(
    sizes: list[int], choices: list[dict[str, Any]]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the first few pairs of a size and parameters, to be generated and thrown away.

    A value that the family refuses then raises its error before any file is written. The very
    first pair is skipped, since its real instance is also made before anything is written.
    """
    cells = 0
    for side, parameters in itertools.islice(itertools.product(sizes, choices), 1, None):
        cells += side * side
        if cells > _DRY_RUN_CELLS:
            return
        yield side, parameters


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


def _save_tiling(tiling: Tiling | None, beside: Path) -> None:
    if tiling is not None:
        text = json.dumps({"status": "tileable", "tiling": tiling.to_json()}) + "\n"
        write_file(beside.with_name(beside.name.removesuffix(".json") + ".tiling.json"), text)


def _fill_folder(
    path: Path, made: Iterable[tuple[Instance, Tiling | None]], *, as_json: bool
) -> None:
    """Write instances into a folder as they are made, and add them to its manifest."""
    from tilesat.generators.folder import Folder
    from tilesat.generators.manifest import MANIFEST, entry_for

    written = 0
    with Folder(path) as folder:
        for instance, tiling in made:
            entry = entry_for(path / f"{instance.name}.json", instance)
            # False if another instance has the file's name. The block then ends with an error.
            is_in_folder = folder.add(instance, entry)
            if is_in_folder:
                _save_tiling(tiling, beside=entry.path)
                written += 1
    remark(f"wrote {written:,} of the {len(folder.entries):,} instances in {path / MANIFEST}")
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
