"""What a family is, and the registry that finds one by its name."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar, Literal

from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.model import Instance, Tiling
from tilesat.plugins import Loader, PlugIn, Registry, loader
from tilesat.settings import Setting

#: What is known about an instance.
Status = Literal["tileable", "untileable", "open"]

#: The families in ``built_in/``, in the order in which they are listed to users.
BUILT_IN = (
    "planted",
    "sheared",
    "spaced",
    "perturbed",
    "mutilated",
    "twisted",
    "pierced",
    "uniform",
    "hole-free",
    "chessboard",
)


def _loaders() -> dict[str, Loader]:
    package = "tilesat.generators.built_in"
    return {name: loader(f"{package}.{name.replace('-', '_')}", "FAMILY") for name in BUILT_IN}


REGISTRY = Registry("family", "tilesat.families", _loaders)


class Family(PlugIn):
    """A seeded construction of instances, with parameters of its own."""

    _registry = REGISTRY
    #: One line for ``tilesat families``.
    summary: str = ""
    #: ``"tileable"`` or ``"untileable"`` if every member is, which ``bench`` holds solvers to.
    answer: str = "either"
    #: False if the seed plays no part.
    seeded: bool = True
    #: The parameters beyond size and seed: each a `Setting`, or only its default.
    defaults: ClassVar[Mapping[str, Any]] = MappingProxyType({})

    def build(
        self, size: int, chance: Chance, **parameters: Any
    ) -> Instance | tuple[Instance, Tiling]:
        """Return a member, or a member and a tiling of it. Take all randomness from ``chance``."""
        raise NotImplementedError("a family needs the method build")

    def setting(self, key: str) -> Setting:
        """Return the declaration of a parameter, or raise `InputError` if there is none."""
        if key not in self.defaults:
            takes = ", ".join(self.defaults) or "none"
            raise InputError(f"{self.name} has no parameter {key}; it takes {takes}")
        declared = self.defaults[key]
        return declared if isinstance(declared, Setting) else Setting(declared)

    def read(self, key: str, value: Any) -> Any:
        """Return a parameter's value in its proper type, or raise `InputError`."""
        return self.setting(key).read(f"{self.name}: {key}", value)

    def default_values(self) -> dict[str, Any]:
        """Return the default of each parameter."""
        return {key: self.setting(key).default for key in self.defaults}
