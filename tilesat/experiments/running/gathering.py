"""Gather the benchmarks of an experiment from boards, files and folders.

A problem's answer may be known in two ways. A folder's *manifest* lists its files with their
answers. And the *construction* by which a family generates an instance may guarantee the answer.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError, note
from tilesat.experiments.running.records import LARGEST_AMOUNT, number
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.generators.listing import is_companion, is_instance_name, no_instances_in
from tilesat.generators.manifest import Entry, read_manifest
from tilesat.model import Instance, digits
from tilesat.model.named_rules import RulesLike


class KnownAnswer(NamedTuple):
    """What is known of a problem before any run, as the fields of a record."""

    expected_status: str | None = None
    expected_count: str | None = None
    #: The answer's source: ``"manifest"``, ``"construction"``, or ``None`` if nothing is known.
    expected_by: str | None = None


class Benchmark(NamedTuple):
    """A problem, and what its manifest or its construction says about it."""

    problem: Problem
    name: str
    family: str
    known: KnownAnswer = KnownAnswer()

    @property
    def cells(self) -> int:
        """The number of cells, or of an exact cover's items."""
        if isinstance(self.problem, Instance):
            return self.problem.board.area
        return len(self.problem.named_items)

    @property
    def has_known_answer(self) -> bool:
        """Whether a manifest or the construction gives the answer."""
        return self.known.expected_by is not None

    @property
    def origin(self) -> dict[str, Any]:
        """The fields of a record that come from the problem's ``meta``."""
        meta = _meta_of(self.problem)
        size = meta.get("size")
        is_valid_size = type(size) is int and 0 <= size <= LARGEST_AMOUNT
        seed = meta.get("seed")
        others = {key: value for key, value in meta.items() if key not in ("size", "seed")}
        return {
            "size": size if is_valid_size else None,
            "instance_seed": seed if type(seed) is int else None,
            "parameters": _numbers_in(meta.get("parameters")),
            "features": _numbers_in(others) | _numbers_in(meta.get("features")),
        }


def gather(
    sources: Iterable[BoardLike],
    pieces: PiecesLike,
    cell_chars: str | None,
    rules: RulesLike,
) -> list[Benchmark]:
    """Load boards, files and folders. Problems that differ only in name are taken once."""

    @cache
    def manifest(folder: Path) -> dict[str, Entry]:
        return {entry.path.name: entry for entry in read_manifest(folder)}

    by_digest: dict[str, Benchmark] = {}
    for source, name in _named_sources(sources):
        problem = load(source, pieces, cell_chars=cell_chars, rules=rules)
        listed = manifest(source.parent).get(source.name) if isinstance(source, Path) else None
        benchmark = _benchmark(problem, name, listed)
        if problem.digest in by_digest:
            benchmark = _merged(by_digest[problem.digest], benchmark)
        by_digest[problem.digest] = benchmark
    if not by_digest:
        raise InputError("there are no instances to run")
    return list(by_digest.values())


def _benchmark(problem: Problem, given_name: str, listed: Entry | None) -> Benchmark:
    """Describe a problem by its entry in a manifest, if it has one, and by its own ``meta``."""
    name = given_name or problem.name or _made_up_name(problem)
    family = str(_meta_of(problem).get("family", ""))
    if listed and listed.family:
        family = listed.family
    if listed and listed.digest != problem.digest:
        note(f"{name} is not the instance that its manifest lists, whose answer is ignored")
        listed = None
    return Benchmark(problem, name, family, _known_answer(problem, name, listed))


def _merged(first: Benchmark, repeat: Benchmark) -> Benchmark:
    """Return one benchmark for two of the same problem. The repeat may supply the answer."""
    if repeat.name != first.name:
        note(f"{repeat.name} is the same instance as {first.name}, and is run once")
    if first.has_known_answer:
        return first
    return repeat._replace(name=first.name, family=first.family or repeat.family)


def _meta_of(problem: Problem) -> Mapping[str, Any]:
    """Return an instance's ``meta``. An exact cover has none."""
    return problem.meta if isinstance(problem, Instance) else {}


def _made_up_name(problem: Problem) -> str:
    label = problem.board.label if isinstance(problem, Instance) else "cover"
    return f"{label}-{problem.digest[:6]}"


def _numbers_in(parameters: object) -> dict[str, Any]:
    """Return the numbers in a dictionary. An equal pair, such as bars [3, 3], counts as 3."""
    if not isinstance(parameters, Mapping):
        return {}
    numeric = {}
    for name, given in parameters.items():
        is_equal_pair = isinstance(given, list) and len(given) == 2 and given[0] == given[1]
        value = given[0] if is_equal_pair else given
        if number(value) is not None:
            numeric[str(name)] = value
    return numeric


def _known_answer(problem: Problem, name: str, listed: Entry | None) -> KnownAnswer:
    """Return the answer that the manifest lists, or else the one that the construction gives."""
    if listed:
        status = None if listed.status == "open" else listed.status
        count = None if listed.count is None else digits(listed.count)
        if status or count:
            return KnownAnswer(status, count, expected_by="manifest")
    if isinstance(problem, Instance) and "family" in problem.meta:
        from tilesat.generators.families import constructed_status

        constructed = constructed_status(problem)
        if constructed != "open":
            return KnownAnswer(constructed, expected_by="construction")
        if "status" in problem.meta and not listed:
            note(f"{name} is not as `generate` makes it, so the answer in its meta is ignored")
    return KnownAnswer()


def _named_sources(sources: Iterable[BoardLike]) -> Iterator[tuple[BoardLike, str]]:
    """Yield the source of each problem, with a name for it or ``""``. A folder gives its files."""
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            yield source, ""
        elif os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            for path in _instance_files(Path(source)):
                yield path, path.name
        elif os.path.isfile(source):  # noqa: PTH113
            path = Path(source)
            if not is_companion(path):
                yield path, path.name
        elif source == "-" or "\n" in str(source):  # Standard input, or a picture of the board.
            yield source, ""
        else:  # A description such as 4x4, which serves as its own name.
            yield source, os.fspath(source)


def _instance_files(folder: Path) -> list[Path]:
    """Return the instances in a folder and in those below it, in order."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if is_instance_name(path.relative_to(folder)) and path.is_file()
    ]
    if not files:
        raise no_instances_in(folder)
    return files
