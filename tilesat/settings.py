"""A solver's setting or a family's parameter, declared once: its default, range and help."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tilesat.arguments import (
    bounds_in_words,
    number,
    of_type,
    one_of,
    switch,
    text,
    whole,
    within,
)

#: The spellings of a switch.
_SWITCHES = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}
#: What a setting takes, by the type of its default.
_KINDS = {bool: "on or off", int: "a whole number", float: "a number", str: "any text"}


@dataclass(frozen=True)
class Setting:
    """One setting. The type of its ``default`` says how text is read.

    A number lies from ``least`` to ``most``. Text may be limited to some ``choices``, and is then
    read in lower case. ``choices`` may be a mapping from each accepted spelling to its value.
    ``noun`` is what an error calls a choice, such as "encoding".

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
        text(self.help, "a setting's help")
        text(self.noun, "a setting's noun")
        of_type(self.choices, Collection, "a setting's choices", "some strings")
        for choice in self.choices:
            text(choice, "each of a setting's choices")
        number(self.least, "a setting's least value")
        number(self.most, "a setting's greatest value")

    @property
    def values(self) -> list[str]:
        """The choices, each in one spelling."""
        named = self.choices.values() if isinstance(self.choices, Mapping) else self.choices
        return list(dict.fromkeys(named))

    @property
    def range(self) -> str:
        """The values that the setting takes, in words."""
        if self.choices:
            return ", ".join(self.values)
        kind = _KINDS.get(type(self.default), "any value")
        bounds = bounds_in_words(self.least, self.most)
        return f"{kind}, {bounds}" if bounds else kind

    def read(self, name: str, value: Any) -> Any:
        """Check a value, which may be text, and convert it. Errors call the setting ``name``."""
        if self.choices and value != self.default:
            return self._choice(name, str(value).lower())
        kind = type(self.default)
        if kind is bool:
            word = str(value).lower()
            return switch(_SWITCHES.get(word, word), name)
        if kind is int:
            return whole(parsed(value, int), name, self.least, self.most)
        if kind is float:
            amount = number(parsed(value, float), name)
            return within(amount, name, self.least, self.most)
        if kind is str:
            return str(value)
        return value

    def _choice(self, name: str, word: str) -> Any:
        """Return the choice that a word spells."""
        if isinstance(self.choices, Mapping) and word in self.choices:
            return self.choices[word]
        return one_of(word, name, self.values, self.noun)


def parsed(value: object, kind: type[int] | type[float]) -> object:
    """Return the number that a text spells. Anything else is left for a check to judge."""
    if isinstance(value, str):
        with suppress(ValueError):
            return kind(value)
    return value


def spelled(value: object) -> str:
    """Return a setting's value as it is written in a strategy."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)


#: The settings that every solver takes. A `Strategy` holds them.
COMMON = {
    "presolve": Setting(True, "simplify the instance before the solver sees it"),
    "seed": Setting(0, "the seed of the solver's random choices", least=0, most=2**31 - 1),
    "threads": Setting(1, "the cores that it may use, in place of --jobs", least=1),
}
