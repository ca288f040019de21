"""The table of families, and the way from a family's name and parameters to an instance."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, cast

from tilesat import limits
from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.generators.family import Bars, Family, Status
from tilesat.generators.hole_free import hole_free
from tilesat.generators.mutilated import chessboard, mutilated
from tilesat.generators.planted import perturbed, planted
from tilesat.generators.scattered import spaced, uniform
from tilesat.generators.twisted import twisted
from tilesat.model import Board, Instance, Tiling

FAMILIES = {
    family.name: family
    for family in (
        Family("planted", planted, "tileable"),
        Family("spaced", spaced, "either"),
        Family("perturbed", perturbed, "either"),
        Family("mutilated", mutilated, "untileable", seeded=False),
        Family("twisted", twisted, "untileable"),
        Family("uniform", uniform, "either"),
        Family("hole-free", hole_free, "tileable"),
        Family("chessboard", chessboard, "untileable", seeded=False),
    )
}


def find(name: str) -> Family:
    """Return the family with a name."""
    if name not in FAMILIES:
        raise InputError(f"there is no family {name!r}; choose from {', '.join(FAMILIES)}")
    return FAMILIES[name]


def generate(family: str, size: int, seed: int = 0, **parameters: Any) -> Instance:
    """Return a member of a family, on a square of side ``size``.

    ``density`` is the share of holes. ``bars`` is a length, or a pair (across, down). The same
    arguments give the same instance on every platform and in every release.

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
    limits.enforce("cells", size * size, f"the area of the {size}x{size} square")
    values = _settled(chosen, parameters)
    try:
        region = chosen.build(size, chance, **values)
    except InputError as error:
        raise InputError(f"{family} at size {size}: {error}") from None
    meta = {
        "family": family,
        "size": size,
        "seed": int(seed),
        "parameters": {k: list(v) if isinstance(v, Bars) else v for k, v in values.items()},
    }
    if region.status != "open":
        meta |= {"status": region.status, "known_by": region.known_by}
    unusual = [f"{k}{spelled(v)}" for k, v in values.items() if v != chosen.defaults[k]]
    name = "-".join(map(str, [family, size, *[seed] * chosen.seeded, *unusual]))
    board = Board.from_grid(region.grid)
    return Instance(board, region.bars.pieces, name=name, meta=meta), region.tiling


def constructed_status(instance: Instance) -> Status:
    """Return the answer that an instance's construction gives, or ``"open"``.

    ``meta`` only says which instance to make again. One that has been edited since, in its board,
    its pieces or its ``meta``, differs from the one that is made, and so inherits nothing.
    """
    meta = instance.meta
    with suppress(InputError, KeyError, TypeError):
        if find(meta["family"]).answer != "either" and instance.board.size == (meta["size"],) * 2:
            again = generate(meta["family"], meta["size"], meta["seed"], **meta["parameters"])
            if again.digest == instance.digest:
                return cast(Status, again.meta["status"])
    return "open"


def spelled(value: object) -> str:
    """Return a parameter's value as it is typed on the command line."""
    return ",".join(map(str, dict.fromkeys(value))) if isinstance(value, Bars) else str(value)


def _settled(family: Family, given: dict[str, Any]) -> dict[str, Any]:
    """Return all of a family's parameters: those given, once checked, and the defaults."""
    if unknown := given.keys() - family.defaults.keys():
        takes = ", ".join(family.defaults) or "none"
        raise InputError(f"{family.name} has no parameter {min(unknown)}; it takes {takes}")
    return family.defaults | {name: _CHECKS[name](name, value) for name, value in given.items()}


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
