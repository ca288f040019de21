"""The table of families, and the way from a family's name and parameters to an instance."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, cast

from tilesat import limits
from tilesat.arguments import of_type, one_of
from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.generators.family import REGISTRY, Bars, Family, Region, Status
from tilesat.generators.hole_free import hole_free
from tilesat.generators.mutilated import chessboard, mutilated
from tilesat.generators.pierced import pierced
from tilesat.generators.planted import perturbed, planted
from tilesat.generators.scattered import spaced, uniform
from tilesat.generators.sheared import sheared
from tilesat.generators.twisted import twisted
from tilesat.model import Board, Instance, Tiling
from tilesat.plugins import blaming


class _OfBars(Family):
    """A built-in family: a function that makes a `Region`, with the parameters as keywords."""

    def __init__(
        self, name: str, region: Callable[..., Region], answer: str, seeded: bool = True
    ) -> None:
        self.name, self.answer, self.seeded, self._region = name, answer, seeded, region  # type: ignore[misc]
        self.summary = (inspect.getdoc(region) or "").partition("\n")[0]
        parameters = inspect.signature(region).parameters.values()
        self.defaults = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}

    def read(self, key: str, value: Any) -> Any:
        return _CHECKS[key](key, value)

    def build(self, size: int, chance: Chance, **values: Any) -> Instance | tuple[Instance, Tiling]:
        limits.enforce("cells", size * size, f"the area of the {size}x{size} square")
        grid, bars, status, known_by, tiling = self._region(size, chance, **values)
        meta = {} if status == "open" else {"status": status, "known_by": known_by}
        instance = Instance(Board.from_grid(grid), bars.pieces, meta=meta)
        return instance if tiling is None else (instance, tiling)


FAMILIES = {
    family.name: family
    for family in (
        _OfBars("planted", planted, "tileable"),
        _OfBars("sheared", sheared, "tileable"),
        _OfBars("spaced", spaced, "either"),
        _OfBars("perturbed", perturbed, "either"),
        _OfBars("mutilated", mutilated, "untileable", seeded=False),
        _OfBars("twisted", twisted, "untileable"),
        _OfBars("pierced", pierced, "untileable"),
        _OfBars("uniform", uniform, "either"),
        _OfBars("hole-free", hole_free, "tileable"),
        _OfBars("chessboard", chessboard, "untileable", seeded=False),
    )
}


def find(name: str) -> Family:
    """Return the family with a name."""
    found = REGISTRY.find(name)
    with blaming(f"family {name}"):
        family: Family = found if isinstance(found, Family) else found()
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
    return generate_with_tiling(family, size, seed, **parameters)[0]


def generate_with_tiling(
    family: str, size: int, seed: int = 0, **parameters: Any
) -> tuple[Instance, Tiling | None]:
    """Return what `generate` does, and the tiling that was planted in it, if any."""
    chosen, size, chance = find(family), _whole("size", size), Chance(seed)
    values, usual = chosen.values(parameters), chosen.values({})
    with blaming(f"family {family}"):
        try:
            built = chosen.build(size, chance, **values)
        except InputError as error:
            raise InputError(f"{family} at size {size}: {error}") from None
        instance, tiling = built if isinstance(built, tuple) else (built, None)
    of_type(instance, Instance, f"what family {family} builds", "an Instance")
    meta = {
        "family": family,
        "size": size,
        "seed": int(seed),
        "parameters": {k: list(v) if isinstance(v, Bars) else v for k, v in values.items()},
    }
    if chosen.answer != "either":
        meta |= {"status": chosen.answer, "known_by": "its construction"}
    unusual = [f"{k}{spelled(v)}" for k, v in values.items() if v != usual[k]]
    name = "-".join(map(str, [family, size, *[seed] * chosen.seeded, *unusual]))
    safe = re.sub(r"[^\w.,+-]", "_", name)  # It names a file too.
    return replace(instance, name=safe, meta={**meta, **instance.meta}), tiling


def constructed_status(instance: Instance) -> Status:
    """Return the answer that an instance's construction gives, or ``"open"``.

    ``meta`` only says which instance to make again. One that has been edited since, in its board,
    its pieces or its ``meta``, differs from the one that is made, and so inherits nothing.
    """
    meta = instance.meta
    with suppress(InputError, KeyError, TypeError):
        family = find(meta["family"])
        plausible = not isinstance(family, _OfBars) or instance.board.size == (meta["size"],) * 2
        if family.answer != "either" and plausible:
            again = generate(meta["family"], meta["size"], meta["seed"], **meta["parameters"])
            if again.digest == instance.digest:
                return cast(Status, again.meta["status"])
    return "open"


def spelled(value: object) -> str:
    """Return a parameter's value as it is typed on the command line."""
    return ",".join(map(str, dict.fromkeys(value))) if isinstance(value, Bars) else str(value)


def _whole(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{name} must be a whole number from 0, not {value!r}")
    return int(value)


def _share(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise InputError(f"{name} is the share of holes, from 0 to below 1, not {value!r}")
    return float(value)


def _bars(name: str, value: object) -> Bars:
    lengths: list[Any] = list(value) if isinstance(value, tuple | list) else [value, value]
    if len(lengths) != 2 or not all(isinstance(n, Integral) and int(n) >= 2 for n in lengths):
        raise InputError(f"{name} is a length from 2, or two (across, down), not {value!r}")
    return Bars(*map(int, lengths))


_CHECKS: dict[str, Callable[[str, object], object]] = {
    "density": _share,
    "moves": _whole,
    "bars": _bars,
}
