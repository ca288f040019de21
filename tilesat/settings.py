"""A setting of a solver or a formulation, or a family's parameter: its default, range and help."""

import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, ClassVar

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
from tilesat.errors import InputError

#: The spellings of a switch.
_SWITCHES = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}
#: What a setting takes, by the type of its default.
_KINDS = {bool: "on or off", int: "a whole number", float: "a number", str: "any text"}
#: What separates settings: a comma, or a colon that a key follows. A value may hold other colons.
_SEPARATOR = re.compile(r",|:(?=\w+=)")
_KEY_AND_VALUE = re.compile(r"\s*(\w+)=(.*)")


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


class Configurable:
    """The base of a plug-in whose objects differ by their ``settings``."""

    name: ClassVar[str]
    #: A subclass writes its settings here: each as a `Setting`, or only as its default value.
    #: Once the class is made, this holds the plain default values. One name has both meanings,
    #: because plug-ins write ``defaults`` and also read their default values from it.
    defaults: ClassVar[Mapping[str, Any]] = MappingProxyType({})
    #: The full `Setting` for each key of ``defaults``. It is filled in when the class is made.
    declared: ClassVar[Mapping[str, Setting]] = MappingProxyType({})
    #: The setting that a word without a key gives: in ``sat:glucose4``, the back end.
    main_setting: ClassVar[str | None] = None
    #: The value of each setting.
    settings: dict[str, Any]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        inherited = cls.declared
        declared = {}
        for key, given in cls.defaults.items():
            if isinstance(given, Setting):
                declared[key] = given
            else:
                # A bare value changes only the default of an inherited setting.
                declared[key] = replace(inherited.get(key, Setting(None)), default=given)
        cls.declared = declared
        cls.defaults = {key: setting.default for key, setting in declared.items()}
        cls.settings = dict(cls.defaults)  # For a subclass with an `__init__` all of its own.

    def __init__(self, **settings: Any) -> None:
        self.settings = dict(self.defaults)
        for key, value in settings.items():
            self.settings[key] = self.read_setting(key, value)

    def read_setting(self, key: str, value: Any) -> Any:
        """Return a setting's value in its proper type, or raise `InputError`."""
        if key not in self.defaults:
            raise self.no_such_setting(key)
        setting = self.declared.get(key, Setting(self.defaults[key]))
        return setting.read(f"{self.name}: {key}", value)

    def no_such_setting(self, key: str) -> InputError:
        """Return the error for a key that is not declared."""
        known = ", ".join(self.defaults) or "none"
        return InputError(f"{self.name} has no setting {key!r}; it has {known}")


def spelling(thing: Configurable, **common: object) -> str:
    """Return the text that names a plug-in, with the settings that differ from its defaults."""
    changed = {
        key: value
        for key, value in sorted(thing.settings.items())
        if key not in thing.defaults or value != thing.defaults[key]
    }
    parts = []
    if thing.main_setting in changed:
        parts.append(str(changed.pop(thing.main_setting)))
    for key, value in (changed | common).items():
        if value is not None:
            parts.append(f"{key}={spelled(value)}")
    return f"{thing.name}:{','.join(parts)}" if parts else thing.name


def name_in(text: str) -> str:
    """Return the name in a text of the form ``NAME[:WORD][,KEY=VALUE]...``."""
    return re.split("[:,]", text.strip(), maxsplit=1)[0]


def settings_in(text: str, noun: str, main_setting: str | None) -> dict[str, str]:
    """Return the settings in such a text, where a word without a key gives the ``main_setting``.

    >>> settings_in("sat:glucose4,phase=0", "solver", "backend")
    {'backend': 'glucose4', 'phase': '0'}
    """
    after_name = text.strip().removeprefix(name_in(text))
    settings: dict[str, str] = {}
    for part in _SEPARATOR.split(after_name[1:]) if after_name else []:
        pair = _KEY_AND_VALUE.fullmatch(part)
        key = pair[1] if pair else main_setting
        value = (pair[2] if pair else part).strip()
        if key is None or not value:
            raise InputError(f"in {noun} {text!r}, {part!r} should be KEY=VALUE")
        if settings.setdefault(key, value) != value:
            raise InputError(f"in {noun} {text!r}, {key} is given twice")
    return settings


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
