"""Gather the instances of an experiment, each with its name, family and any listed answer."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError, note
from tilesat.experiments.running.records import number
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.generators.manifest import EVIDENCE, MANIFEST, Entry, read_manifest
from tilesat.model import Instance, digits
from tilesat.model.named_rules import RulesLike


class Subject(NamedTuple):
    """An instance, and what its manifest or its construction says about it."""

    instance: Problem
    name: str
    family: str
    expected_status: str | None = None
    expected_count: str | None = None
    expected_by: str | None = None

    @property
    def cells(self) -> int:
        """The number of cells, or of an exact cover's items."""
        if isinstance(self.instance, Instance):
            return self.instance.board.area
        return len(self.instance.named_items)

    @property
    def expected(self) -> dict[str, Any]:
        """The fields of a record that hold the known answer."""
        return {key: value for key, value in self._asdict().items() if key.startswith("expected")}

    @property
    def origin(self) -> dict[str, Any]:
        """The fields of a record that say how the instance was generated, for plots."""
        size, given = map(meta_of(self.instance).get, ("size", "parameters"))
        values = given.items() if isinstance(given, Mapping) else ()
        # Two equal bar lengths are one number.
        flat = {k: v[0] if isinstance(v, list) and v[1:] == v[:1] != [] else v for k, v in values}
        return {
            "size": size if type(size) is int and 0 <= size < 2**63 else None,
            "parameters": {str(k): v for k, v in flat.items() if number(v) is not None},
        }


def gather(
    sources: BoardLike | Iterable[BoardLike],
    pieces: PiecesLike,
    cell_chars: str | None,
    rules: RulesLike,
) -> list[Subject]:
    """Load boards, files and folders. Instances that differ only in name are taken once."""

    @cache
    def manifest(folder: Path) -> dict[str, Entry]:
        return {entry.path.name: entry for entry in read_manifest(folder)}

    subjects: dict[str, Subject] = {}
    if isinstance(sources, str | Mapping) or not isinstance(sources, Iterable):
        sources = [sources]
    for source, name in _expanded(cast(Iterable[BoardLike], sources)):
        instance = load(source, pieces, cell_chars=cell_chars, rules=rules)
        listed = manifest(source.parent).get(source.name) if isinstance(source, Path) else None
        family = (listed and listed.family) or str(meta_of(instance).get("family", ""))
        if listed and listed.digest != instance.digest:
            note(f"{name} is not the instance that its manifest lists, whose answer is ignored")
            listed = None
        name = name or instance.name or _made_up_name(instance)
        subject = Subject(instance, name, family, *_expected(instance, listed, name))
        if (first := subjects.setdefault(instance.digest, subject)).name != name:
            note(f"{name} is the same instance as {first.name}, and is run once")
        if not first.expected_by:
            subjects[instance.digest] = subject._replace(
                name=first.name, family=first.family or family
            )
    if not subjects:
        raise InputError("there are no instances to run")
    return list(subjects.values())


def meta_of(problem: Problem) -> Mapping[str, Any]:
    """Return an instance's ``meta``. An exact cover has none."""
    return problem.meta if isinstance(problem, Instance) else {}


def _made_up_name(problem: Problem) -> str:
    label = problem.board.label if isinstance(problem, Instance) else "cover"
    return f"{label}-{problem.digest[:6]}"


def _expected(
    instance: Problem, listed: Entry | None, name: str
) -> tuple[str | None, str | None, str | None]:
    """Return the status and the count that are known, and what says so."""
    if listed and (listed.status != "open" or listed.count is not None):
        count = None if listed.count is None else digits(listed.count)
        return None if listed.status == "open" else listed.status, count, "manifest"
    if isinstance(instance, Instance) and "family" in instance.meta:
        from tilesat.generators.families import constructed_status

        if (status := constructed_status(instance)) != "open":
            return status, None, "construction"
        if "status" in instance.meta and not listed:
            note(f"{name} is not as `generate` makes it, so the answer in its meta is ignored")
    return None, None, None


def _expanded(sources: Iterable[BoardLike]) -> Iterator[tuple[BoardLike, str]]:
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            yield source, ""
        elif os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            folder = Path(source)
            names = [path.relative_to(folder) for path in sorted(folder.rglob("*"))]
            names = [name for name in names if is_instance(name) and (folder / name).is_file()]
            if not names:
                raise InputError(f"the folder {folder} holds no .json, .txt or .dlx files")
            yield from ((folder / name, name.name) for name in names)
        elif not os.path.isfile(source):  # noqa: PTH113
            yield source, "" if source == "-" or "\n" in str(source) else os.fspath(source)
        elif not _is_companion(Path(source)):
            yield Path(source), Path(source).name


def is_instance(name: Path) -> bool:
    """Say whether a file in a folder is to be taken for an instance."""
    plain = name.name.lower().removesuffix(".gz").removesuffix(".xz")
    hidden = any(part.startswith(".") for part in name.parts)
    return plain.endswith((".json", ".txt", ".dlx")) and not hidden and not _is_companion(name)


def _is_companion(path: Path) -> bool:
    """Say whether a file is one that lies among instances, and that ``*.json`` sweeps up."""
    return path.name == MANIFEST or path.name.endswith(".tiling.json") or EVIDENCE in path.name
