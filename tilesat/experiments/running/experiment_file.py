"""Read an experiment from a TOML file, whose keys are the flags of ``bench`` and ``generate``."""

import glob
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import msgspec

from tilesat.api.options import LimitBy
from tilesat.arguments import check_keywords
from tilesat.errors import InputError
from tilesat.experiments.running.options import BenchOptions
from tilesat.experiments.running.records import QuestionName
from tilesat.experiments.running.setting_up import SolverLike
from tilesat.files import StrPath, read_text
from tilesat.formats import schema
from tilesat.formats.load import BoardLike, names_no_file
from tilesat.formats.piece_file import parse_pieces
from tilesat.generators import families
from tilesat.generators.batch import Batch
from tilesat.model import Goal
from tilesat.plugins import load_plugin
from tilesat.settings import spelled
from tilesat.solvers.bases.program import ProgramSolver
from tilesat.solvers.strategy import Strategy, grid

#: The value of a flag that may be repeated.
_Texts = str | list[str]


class _Keys(msgspec.Struct, rename="kebab"):
    """What a file may hold. ``None`` stands for a key that is left out."""

    instances: _Texts = []
    generate: list[dict[str, Any]] = []
    solver: _Texts = []
    plugin: _Texts = []
    pieces: _Texts = []
    rule: _Texts = []
    output: str | None = None
    json: bool = False
    question: QuestionName | None = None
    goal: Goal | None = None
    seeds: int | str | list[int] | None = None
    cell_chars: str | None = None
    timeout: float | None = None
    limit_by: LimitBy | None = None
    conflicts: int | None = None
    memory: float | None = None
    jobs: int | None = None
    scheduler: str | None = None
    shard: str | None = None
    cold: bool | None = None
    retry: bool | None = None
    dry_run: bool | None = None


@dataclass(frozen=True)
class ExperimentFile:
    """What a file says, with its paths made relative to the working folder."""

    path: Path
    keys: _Keys

    @classmethod
    def read(cls, path: StrPath) -> "ExperimentFile":
        """Read a file, and load the plug-ins that it names."""
        text = read_text(path)
        with _naming(path):
            try:
                table = tomllib.loads(text)
            except (ValueError, RecursionError) as error:
                raise InputError(f"not valid TOML: {error}") from None
            keys = _with_dashes(table)
            check_keywords(keys, _Keys.__struct_encode_fields__, "key")
            file = cls(Path(path), schema.conform(keys, _Keys, "the file"))
            for plugin in _listed(file.keys.plugin):
                with redirect_stdout(sys.stderr):  # What it prints must not mix with the answer.
                    load_plugin(file._beside(plugin))
            _check_no_key_is_late(file.keys.generate)
        return file

    def _beside(self, name: str) -> Path:
        return self.path.parent / os.path.expanduser(name)  # noqa: PTH111 (it never raises)

    def options(self) -> BenchOptions:
        """Return the keywords of `bench` that the file gives."""
        given = msgspec.structs.asdict(self.keys)
        given["rules"] = _listed(self.keys.rule) or None
        given["output"] = self._beside(self.keys.output) if self.keys.output else None
        with _naming(self.path):
            given["pieces"] = parse_pieces(_listed(self.keys.pieces), self.path.parent) or None
        known = BenchOptions.__annotations__
        return cast(BenchOptions, {key: given[key] for key in known if given.get(key) is not None})

    def solvers(self) -> list[SolverLike]:
        """Return the strategies. An outside program runs in the file's folder."""
        found: list[SolverLike] = []
        with _naming(self.path):
            for text in (each for pattern in _listed(self.keys.solver) for each in grid(pattern)):
                strategy = Strategy.of(text)
                if isinstance(strategy.solver, ProgramSolver):
                    strategy.solver.move_to(self.path.parent.absolute())
                    found.append(strategy)
                else:
                    found.append(text)
        return found

    def instances(self, *, writing: bool) -> list[BoardLike]:
        """Return the named and the generated instances. ``writing`` heeds each ``output``."""
        found: list[BoardLike] = []
        with _naming(self.path):
            for name in _listed(self.keys.instances):
                found += self._named(name)
        for number, table in enumerate(self.keys.generate, 1):
            with _naming(f"{self.path}, [[generate]] number {number}"):
                flags = _with_dashes(table)
                folder = schema.conform(flags.pop("output", None), cast(Any, str | None), "output")
                batch = _batch(flags)
                if folder and writing:
                    batch.fill(self._beside(folder))
                found += [member.instance for member in batch]
        return found

    def _named(self, name: str) -> list[BoardLike]:
        """Return what an entry of ``instances`` stands for, as it would in a shell."""
        if names_no_file(name):
            return [name]
        if os.path.exists(self._beside(name)):  # noqa: PTH110 (Path raises on a very long name)
            return [self._beside(name)]
        matches = glob.glob(name, root_dir=self.path.parent, recursive=True)  # noqa: PTH207
        if not matches:
            raise InputError(f"there is no instance {self._beside(name)}")
        return [self._beside(match) for match in sorted(matches)]


def is_experiment_file(source: object) -> bool:
    """Say whether something that is given in place of an instance names an experiment file."""
    return isinstance(source, str | os.PathLike) and str(source).lower().endswith(".toml")


def _check_no_key_is_late(tables: list[dict[str, Any]]) -> None:
    """Refuse a key of the whole file that follows ``[[generate]]``, and so is in that table."""
    for table in tables:
        for key in table:
            is_of_the_file = key.replace("_", "-") in _Keys.__struct_encode_fields__
            if not is_of_the_file or key == "output" or "family" not in table:
                continue
            if key not in families.find(str(table["family"])).defaults:
                raise InputError(f"the key {key!r} must stand above the first [[generate]]")


def _batch(flags: dict[str, Any]) -> Batch:
    """Return what one table asks to be generated."""
    for key in ("family", "size"):
        if key not in flags:
            raise InputError(f"it needs the key {key!r}")
    family = schema.conform(flags.pop("family"), str, "family")
    tiling = schema.conform(flags.pop("tiling", False), bool, "tiling")
    size = ",".join(_texts(flags.pop("size"), "size"))
    seed = ",".join(_texts(flags.pop("seed", 0), "seed"))
    parameters = [
        (key.replace("-", "_"), text) for key, value in flags.items() for text in _texts(value, key)
    ]
    return Batch.of(family, size, seed, parameters, tiling=tiling)


def _texts(value: object, key: str) -> list[str]:
    """Return a key's value as it would be typed for a flag, once for each time that is given."""
    members = value if isinstance(value, list) else [value]
    if not members or not all(isinstance(member, str | int | float) for member in members):
        raise InputError(f"{key} must be a number, a string, or a list of some of those")
    return [spelled(member) for member in members]


def _listed(value: _Texts) -> list[str]:
    return [value] if isinstance(value, str) else value


def _with_dashes(table: dict[str, Any]) -> dict[str, Any]:
    """Return a table with its keys spelled as flags, as ``limit-by`` for ``limit_by``."""
    respelled = {}
    for key, value in table.items():
        flag = key.replace("_", "-")
        if flag in respelled:
            raise InputError(f"the key {flag!r} is given twice")
        respelled[flag] = value
    return respelled


@contextmanager
def _naming(place: StrPath) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
