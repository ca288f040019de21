"""A solver's setting or a family's parameter, declared once: its default, range and help."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from tilesat.arguments import of_type, text
from tilesat.errors import InputError

_SWITCHES = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}
_KINDS = {bool: "on or off", int: "a whole number", float: "a number", str: "any text"}


@dataclass(frozen=True)
class Setting:
    """The type of the ``default`` says how text is read.

    A number lies from ``least`` to ``most``. Text may be held to some ``choices``, in any case; if
    they are a mapping, it leads from each spelling to the value. ``noun`` is what one of them is.

    >>> Setting(0, "how often to try", least=0).read("tries", "12")
    12
    """

    default: Any
    help: str = ""
    choices: Collection[str] = ()
    least: float = -math.inf
    most: float = math.inf
    noun: str = "value"

    def __post_init__(self) -> None:
        text(self.help, "a setting's help"), text(self.noun, "a setting's noun")
        of_type(self.choices, Collection, "a setting's choices", "some strings")
        for choice in self.choices:
            text(choice, "each of a setting's choices")
        for bound in self.least, self.most:
            of_type(bound, int | float, "the bound of a setting", "a number")

    @property
    def values(self) -> list[str]:
        """The choices, each in one spelling."""
        named = self.choices.values() if isinstance(self.choices, Mapping) else self.choices
        return list(dict.fromkeys(named))

    @property
    def range(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return ", ".join(self.values)
        bounds = [("at least", self.least), ("at most", self.most)]
        said = " and ".join(f"{side} {bound}" for side, bound in bounds if math.isfinite(bound))
        return ", ".join(filter(None, [_KINDS.get(type(self.default), "any value"), said]))

    def read(self, name: str, value: Any) -> Any:
        """Return a value in the proper type, or raise an `InputError` that has the ``name``."""
        kind, word = type(self.default), str(value).lower()
        if self.choices and value != self.default:
            if word not in self.choices:
                raise InputError(
                    f"{name}: there is no {self.noun} {value!r}; choose from {self.range}"
                )
            return self.choices[word] if isinstance(self.choices, Mapping) else word
        try:
            read = (
                _SWITCHES[word] if kind is bool else kind(str(value)) if kind in _KINDS else value
            )
            if kind in (int, float) and not self.least <= read <= self.most:
                raise ValueError
        except (KeyError, ValueError):
            raise InputError(f"{name} must be {self.range}, not {value!r}") from None
        return read


def spelled(value: object) -> str:
    """Return a setting's value as it is written in a strategy."""
    return ("off", "on")[value] if isinstance(value, bool) else str(value)


#: The settings that every solver takes. A `Strategy` holds them.
COMMON = {
    "presolve": Setting(True, "simplify the instance before the solver sees it"),
    "seed": Setting(0, "the seed of the solver's random choices", least=0, most=2**31 - 1),
    "threads": Setting(1, "the cores that it may use, in place of --jobs", least=1),
}
