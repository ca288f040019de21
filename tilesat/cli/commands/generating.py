"""The commands that make instances: generate, families, reduce, decode and suite."""

from __future__ import annotations

import itertools
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import remark, say, table
from tilesat.errors import InputError
from tilesat.files import write_file

if TYPE_CHECKING:
    from tilesat import Instance, Tiling

_MOST_INSTANCES = 100_000
_RANGE = re.compile(r"\s*([0-9]{1,20})(?:(?:-|\.\.)([0-9]{1,20})(?::([1-9][0-9]{0,19}))?)?\s*")


def _numbers(text: str, flag: str) -> list[int]:
    """Read numbers and ranges, which include both ends.

    >>> _numbers("1,30-42:6", "--size")
    [1, 30, 36, 42]
    """
    numbers: dict[int, None] = {}
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise InputError(f"{flag} takes numbers such as 42, 1-5, 30-60:6 or 3,7, not {part!r}")
        run = range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
        numbers |= dict.fromkeys(run[: _MOST_INSTANCES + 1])
    return list(numbers)


def _lengths(_: click.Context, __: click.Parameter, text: str | None) -> int | list[int] | None:
    if text is None:
        return None
    try:
        return [*map(int, text.split(","))] if "," in text else int(text)
    except ValueError:
        raise click.BadParameter(
            f"{text!r} is not a length such as 4, or two such as 2,3"
        ) from None


def _own_parameters(words: list[str]) -> dict[str, str]:
    """Read the flags that only a family knows.

    >>> _own_parameters(["--steps", "3", "--top-row=on"])
    {'steps': '3', 'top_row': 'on'}
    """
    flat = [part for w in words for part in (w.split("=", 1) if w.startswith("--") else [w])]
    pairs = list(itertools.zip_longest(flat[::2], flat[1::2]))
    for flag, value in pairs:
        if not flag.startswith("--") or value is None:
            raise InputError(f"a family's parameter is given as --NAME VALUE, not as {flag!r:.40}")
    return {flag[2:].replace("-", "_"): value for flag, value in pairs}


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("family")
@click.option(
    "--size", required=True, metavar="N", help="The side of the square; or a range, as 30-60:6."
)
@click.option("--seed", default="0", metavar="S", help="Or a range, as 1-10. [default: 0]")
@click.option("--density", type=float, metavar="P", help="The share of holes.")
@click.option("--bars", metavar="K", callback=_lengths, help="The bar length, or ACROSS,DOWN.")
@click.option("--moves", type=int, metavar="M", help="How many holes `perturbed` moves.")
@click.option("--tiling", is_flag=True, help="Save the planted tiling as NAME.tiling.json.")
@click.option(
    "--output", "-o", type=options.FILE, default="-", help="A file; for ranges, a folder."
)
@options.json_option
def generate(
    family: str, size: str, seed: str, tiling: bool, output: str, as_json: bool, **given: Any
) -> None:
    """Make instances of a family.

    `tilesat families` lists the families and their parameters, which follow FAMILY as --NAME VALUE.
    Ranges fill a folder, and list each file with its answer in the folder's manifest.json.
    """
    from tilesat.generators.families import find, generate_with_tiling

    sizes, seeds = _numbers(size, "--size"), _numbers(seed, "--seed")
    seeds = seeds if find(family).seeded else seeds[:1]
    ranged = not (size + seed).strip().isdecimal()
    if len(sizes) * len(seeds) > _MOST_INSTANCES:
        raise InputError(f"the ranges ask for more than {_MOST_INSTANCES:,} instances")
    if output == "-" and (ranged or tiling):
        raise InputError("ranges need -o FOLDER" if ranged else "--tiling needs -o FILE")
    parameters = {name: value for name, value in given.items() if value is not None}
    parameters |= _own_parameters(click.get_current_context().args)
    find(family).values(parameters)
    made = []
    for pair in itertools.product(sizes, seeds):
        instance, planted = generate_with_tiling(family, *pair, **parameters)
        if tiling and planted is None:
            raise InputError(f"{family} has no planted tiling to save")
        made.append((instance, planted if tiling else None))
    if ranged or output.endswith("/") or Path(output).is_dir():
        _fill(Path(output), made, as_json)
    else:
        _deliver(made[0][0], output, as_json)
        _save_tiling(made[0][1], Path(output))


def _deliver(instance: Instance, output: str, as_json: bool) -> None:
    """Write an instance file, to standard output if that is where it is wanted."""
    from tilesat.formats.instance_file import dumps

    if Path(output).suffix.lower() in (".svg", ".png"):
        raise InputError("-o names an instance file; `tilesat show FILE -o PICTURE` draws one")
    text, board = dumps(instance), instance.board
    if output != "-":
        write_file(output, text)
        answer = f", {instance.meta['status']}" if "status" in instance.meta else ""
        remark(f"wrote {output}: {board.label}, {board.area:,} cells{answer}")
    if output == "-" or as_json:
        say(text.rstrip())


def _save_tiling(tiling: Tiling | None, beside: Path) -> None:
    if tiling is not None:
        answer = json.dumps({"status": "tileable", "tiling": tiling.to_json()}) + "\n"
        write_file(beside.with_suffix(".tiling.json"), answer)


def _fill(folder: Path, made: list[tuple[Instance, Tiling | None]], as_json: bool) -> None:
    """Write instances into a folder, and add them to its manifest."""
    from tilesat.generators.manifest import MANIFEST, Entry, read_manifest, write_manifest

    entries = {entry.path: entry for entry in read_manifest(folder)}
    folder.mkdir(parents=True, exist_ok=True)
    for instance, tiling in made:
        path, meta = folder / f"{instance.name}.json", instance.meta
        tilesat.save(instance, path)
        _save_tiling(tiling, path)
        if path not in entries or entries[path].digest != instance.digest:
            answer = meta.get("status", "open"), meta.get("known_by", "")
            entries[path] = Entry(path, instance.digest, meta["family"], *answer)
    write_manifest(folder, entries.values())
    remark(f"wrote {len(made):,} of the {len(entries):,} instances in {folder / MANIFEST}")
    if as_json:
        say((folder / MANIFEST).read_text().rstrip())


@click.command()
@options.json_option
def families(as_json: bool) -> None:
    """List the families that `generate` makes."""
    from tilesat.generators.families import find, spelled
    from tilesat.generators.family import REGISTRY

    known = {name: find(name) for name in REGISTRY.names()}
    if as_json:
        listed = [
            {"name": name, "answer": f.answer, "summary": f.summary, "parameters": f.values({})}
            for name, f in known.items()
        ]
        say(json.dumps({"families": listed}, default=str))
        return
    rows = []
    for name, family in known.items():
        flags = " ".join(f"--{key} {spelled(value)}" for key, value in family.values({}).items())
        rows.append((name, family.answer, f"{family.summary}\n  {flags}".rstrip()))
    table(("family", "answer", "construction, and defaults"), rows)


@click.command()
@click.argument("formula", type=options.FILE)
@click.option("--exactly-one", is_flag=True, help="Each clause needs exactly one true literal.")
@click.option("--output", "-o", type=options.FILE, default="-", help="The instance file.")
@options.json_option
def reduce(formula: str, exactly_one: bool, output: str, as_json: bool) -> None:
    """Turn a CNF into a region with one tiling for each model.

    FORMULA is a DIMACS file, which may be compressed, or - for standard input.
    """
    _deliver(tilesat.reduce(formula, exactly_one=exactly_one), output, as_json)


@click.command()
@click.argument("region", type=options.FILE)
@click.argument("answer", type=options.FILE)
@options.json_option
def decode(region: str, answer: str, as_json: bool) -> None:
    """Turn a tiling back into a model of the formula.

    REGION is what `reduce` wrote. ANSWER holds what `solve --json` printed, or is - for standard
    input.
    """
    from tilesat.files import name_of
    from tilesat.formats.answers import read_answer, tiling_from_json

    instance, solved = tilesat.load(region), read_answer(answer)
    if "tiling" not in solved:
        why = f": its status is {solved['status']}" if "status" in solved else ""
        raise InputError(f"{name_of(answer)} holds no tiling{why}")
    model = tilesat.generators.decode(instance, tiling_from_json(solved["tiling"]))
    if as_json:
        say(json.dumps({"status": "satisfiable", "model": model}))
    else:
        say("s SATISFIABLE", " ".join(map(str, ["v", *model, 0])))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--classics", is_flag=True, help="The classic puzzles, not the graded suite.")
@options.json_option
def suite(folder: Path | None, classics: bool, as_json: bool) -> None:
    """List the instances that come with tilesat, or copy them to FOLDER."""
    from tilesat.generators.manifest import read_manifest, write_manifest

    entries = tilesat.generators.suite("classics" if classics else "suite")
    if folder is not None:
        merged = {entry.path.name: entry for entry in [*read_manifest(folder), *entries]}
        folder.mkdir(parents=True, exist_ok=True)
        for path in (path for entry in entries for path in (entry.path, entry.evidence) if path):
            write_file(folder / path.name, path.read_bytes())
        write_manifest(folder, merged.values())
        remark(f"copied {len(entries)} instances to {folder}")
    if as_json:
        say(json.dumps({"format": 1, "instances": [entry.to_json() for entry in entries]}))
    elif folder is None:
        rows = ((e.name, e.status, str(e.count or ""), e.known_by) for e in entries)
        table(("instance", "answer", "tilings", "known by"), rows)


COMMANDS = [generate, families, reduce, decode, suite]
