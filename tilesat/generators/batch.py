"""Many instances of one family: every size, with every seed and every choice of parameters."""

import itertools
import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from tilesat import ranges
from tilesat.errors import InputError
from tilesat.files import write_file
from tilesat.generators.families import find, generate_with_tiling
from tilesat.generators.folder import Folder
from tilesat.generators.manifest import entry_for
from tilesat.model import Instance, Tiling

#: The greatest total area of the instances that `Batch._try_some` makes.
_TRIAL_CELLS = 20_000


class Member(NamedTuple):
    """An instance, and its planted tiling if that is to be saved."""

    instance: Instance
    tiling: Tiling | None

    def save_tiling(self, beside: Path) -> None:
        """Write any tiling next to the instance's file."""
        if self.tiling is not None:
            text = json.dumps({"status": "tileable", "tiling": self.tiling.to_json()}) + "\n"
            write_file(beside.with_name(beside.name.removesuffix(".json") + ".tiling.json"), text)


@dataclass(frozen=True)
class Batch:
    """What the flags of ``generate`` ask for. Each of the ``choices`` gives all parameters."""

    family: str
    sizes: list[int]
    seeds: list[int]
    choices: list[dict[str, str]]
    with_tilings: bool

    @classmethod
    def of(
        cls, family: str, size: str, seed: str, flags: Iterable[tuple[str, str]], *, tiling: bool
    ) -> Self:
        """Read the text of the flags. ``flags`` has the name and the text of each parameter."""
        sizes = ranges.whole_numbers(size, "--size")
        seeds = ranges.whole_numbers(seed, "--seed")
        if not find(family).seeded:  # Every seed would give the same instance.
            seeds = seeds[:1]
        lists = parameter_lists(family, flags)
        if len(sizes) * len(seeds) * math.prod(map(len, lists.values())) > ranges.MOST:
            raise InputError(f"the ranges ask for more than {ranges.MOST:,} instances")
        all_values = itertools.product(*lists.values())
        choices = [dict(zip(lists, values, strict=True)) for values in all_values]
        return cls(family, sizes, seeds, choices, with_tilings=tiling)

    def __len__(self) -> int:
        return len(self.sizes) * len(self.seeds) * len(self.choices)

    def __iter__(self) -> Iterator[Member]:
        for size, seed, choice in itertools.product(self.sizes, self.seeds, self.choices):
            yield self._member(size, seed, choice)

    def _member(self, size: int, seed: int, choice: dict[str, str]) -> Member:
        instance, planted = generate_with_tiling(self.family, size, seed, **choice)
        if not self.with_tilings:
            return Member(instance, None)
        if planted is None:
            raise InputError(f"{self.family} has no planted tiling to save")
        return Member(instance, planted)

    def fill(self, path: Path) -> tuple[int, int]:
        """Write the members into a folder. Return how many it holds: of them, and in all."""
        self._try_some()
        held = 0
        with Folder(path) as folder:
            for member in self:
                entry = entry_for(path / f"{member.instance.name}.json", member.instance)
                # False if another instance has the file's name. The block then ends with an error.
                is_in_folder = folder.add(member.instance, entry)
                if is_in_folder:
                    member.save_tiling(beside=entry.path)
                    held += 1
        return held, len(folder.entries)

    def _try_some(self) -> None:
        """Make a few members and throw them away, so that a bad value leaves no file behind.

        The very first is skipped, since it is made before anything is written anyway.
        """
        cells = 0
        for side, choice in itertools.islice(itertools.product(self.sizes, self.choices), 1, None):
            cells += side * side
            if cells > _TRIAL_CELLS:
                return
            self._member(side, self.seeds[0], choice)


def parameter_lists(family_name: str, flags: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return the values of each parameter that was given, as texts, with ranges spelled out.

    Of two spellings of one value, such as 0.5 and 0.50, the first is kept. Every value is parsed
    here, so that a bad value is refused before anything is made.
    """
    family = find(family_name)
    spellings: dict[str, dict[Any, str]] = {}
    for key, text in flags:
        by_value = spellings.setdefault(key, {})
        for member in _members(text, f"--{key}", family.setting(key).default):
            by_value.setdefault(family.read(key, member), member)
    return {key: list(spellings[key].values()) for key in family.defaults if key in spellings}


def _members(text: str, flag: str, default: object) -> list[str]:
    """Split a flag's text into the texts of its values, as the parameter's type allows."""
    if isinstance(default, int | float):
        return list(ranges.list_members(text, flag))
    if isinstance(default, tuple):  # A comma is part of one value, as in `--bars 2,3`.
        return ranges.range_members(text, flag)
    return [text]  # In any other type, both commas and dashes are part of the value.
