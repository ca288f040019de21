"""What a group of features is, and the registry that finds one by its name."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import ClassVar

from tilesat.model import Instance
from tilesat.plugins import Loader, PlugIn, Registry, loader
from tilesat.runtime.run import Run

#: The groups in ``built_in/``, from the cheapest to the dearest.
BUILT_IN = ("cover", "holes", "frontier", "presolve", "lp", "heights", "belief", "cdcl")


def _loaders() -> dict[str, Loader]:
    package = "tilesat.experiments.instance_features.built_in"
    return {name: loader(f"{package}.{name}", "FEATURE") for name in BUILT_IN}


REGISTRY = Registry("feature", "tilesat.features", _loaders)


class Feature(PlugIn):
    """One number about an instance, or a group of numbers that are measured together."""

    _registry = REGISTRY
    #: What each number of the group means, by its name. A plug-in may leave this out.
    meanings: ClassVar[Mapping[str, str]] = MappingProxyType({})
    #: False if it also takes an exact cover that lies on no board.
    needs_board: ClassVar[bool] = True

    def why_not(self, instance: Instance) -> str | None:
        """Return why an instance has no such features, or ``None``."""
        return None

    def measure(self, instance: Instance, run: Run) -> float | Mapping[str, float]:
        """Return some numbers by their names, or one number, which then has the class's name."""
        raise NotImplementedError("a feature needs the method measure")
