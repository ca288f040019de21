"""The way from a family's name and parameters to an instance, and from an instance back."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from tilesat.arguments import of_type, one_of, whole
from tilesat.errors import InputError
from tilesat.generators.bar_family import BarFamily, BarLengths
from tilesat.generators.chance import Chance
from tilesat.generators.family import REGISTRY, Family, Status
from tilesat.model import Instance, Tiling
from tilesat.plugins import blaming


def find(name: str) -> Family:
    """Return the family with a name."""
    kind = REGISTRY.find(name)
    with blaming(f"family {name}"):
        family: Family = kind()
    one_of(family.answer, f"the answer of family {name}", ("either", "tileable", "untileable"))
    return family


def generate(family: str, size: int, seed: int = 0, **parameters: Any) -> Instance:
    """Return a member of a family. Those that are built in lie on a square of side ``size``.

    For them, ``density`` is the share of holes. ``bars`` is a length, or a pair (across, down). The
    same arguments give the same instance on every platform and in every release.

    >>> instance = generate("mutilated", 12)
    >>> sorted(instance.board.holes), instance.meta["status"]
    ([(3, 3), (3, 6), (6, 3)], 'untileable')
    """
    instance, _ = generate_with_tiling(family, size, seed, **parameters)
    return instance


def generate_with_tiling(
    family: str, size: int, seed: int = 0, **parameters: Any
) -> tuple[Instance, Tiling | None]:
    """Return what `generate` does, and the tiling that was planted in it, if any."""
    chosen = find(family)
    size = whole(size, "size", least=0)
    chance = Chance(seed)
    seed = int(seed)
    values = chosen.default_values()
    for key, value in parameters.items():
        values[key] = chosen.read(key, value)

    with blaming(f"family {family}"):
        try:
            built = chosen.build(size, chance, **values)
        except InputError as error:
            raise InputError(f"{family} at size {size}: {error}") from None
        instance, tiling = built if isinstance(built, tuple) else (built, None)
    of_type(instance, Instance, f"what family {family} builds", "an Instance")

    stored = {key: _as_stored(value) for key, value in values.items()}
    meta = {"family": family, "size": size, "seed": seed, "parameters": stored}
    if chosen.answer != "either":
        meta |= {"status": chosen.answer, "known_by": "its construction"}
    meta.update(instance.meta)
    name = _instance_name(family, size, seed if chosen.seeded else None, _changed(chosen, values))
    return replace(instance, name=name, meta=meta), tiling


def _as_stored(value: object) -> object:
    """Return a parameter's value as it comes back from an instance file."""
    return list(value) if isinstance(value, BarLengths) else value


def _changed(family: Family, values: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters that differ from their defaults."""
    defaults = family.default_values()
    return {key: value for key, value in values.items() if value != defaults[key]}


def _instance_name(family: str, size: int, seed: int | None, parameters: dict[str, Any]) -> str:
    """Return a name such as ``planted-30-1-bars4``, in characters that suit a file's name too."""
    parts = [family, str(size)]
    if seed is not None:
        parts.append(str(seed))
    parts += [f"{key}{value!s}" for key, value in parameters.items()]
    return re.sub(r"[^\w.,+-]", "_", "-".join(parts))


def constructed_status(instance: Instance) -> Status:
    """Return the answer that an instance's construction gives, or ``"open"``.

    ``meta`` only says which instance to make again. The status is taken from that new instance, and
    only if the two have the same digest. So an edited file cannot claim a false answer.
    """
    meta = instance.meta
    with suppress(InputError, KeyError, TypeError):
        family = find(meta["family"])
        if family.answer == "either":
            return "open"
        size = meta["size"]
        if isinstance(family, BarFamily) and instance.board.size != (size, size):
            return "open"  # The size is false, and a square of that size could take long to make.
        again = generate(meta["family"], size, meta["seed"], **meta["parameters"])
        if again.digest == instance.digest:
            return cast(Status, again.meta["status"])
    return "open"
