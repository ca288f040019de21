"""The one registry of solvers, formulations and families, and the ways for users to add to it.

A name is looked up in the caller's process alone. What goes to a worker or a cluster is the object,
and the classes of a plug-in file go with it by value, so no worker needs the file.
"""

import hashlib
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from tilesat.errors import InputError, TilesatError
from tilesat.files import StrPath, read_text

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

P = TypeVar("P", bound="type[PlugIn]")

#: The names of the modules that plug-in files become.
_PREFIX = "tilesat_plugin_"
#: The text of each of those modules, as it was when it ran.
_sources: dict[str, str] = {}


class Registry:
    """The plug-ins of one kind: built in, registered, or named by the entry points ``group``."""

    def __init__(
        self, noun: str, group: str, built_in: Callable[[], Mapping[str, Callable[[], Any]]]
    ) -> None:
        self.noun, self.group, self.built_in = noun, group, cache(built_in)
        self.added: dict[str, type] = {}

    def names(self) -> list[str]:
        """Return every name, the built-in ones first, without loading anything."""
        others = sorted({*self.added, *_entry_points(self.group)})
        return list(dict.fromkeys([*self.built_in(), *others]))

    def find(self, name: str) -> Any:
        """Load what goes by a name."""
        if name in self.built_in():
            return self.built_in()[name]()
        if name in self.added:
            return self.added[name]
        if entry := _entry_points(self.group).get(name):
            with blaming(f"cannot load {self.noun} {name} ({entry.value})"):
                found = entry.load()
            if not (isinstance(found, type) and getattr(found, "_registry", None) is self):
                raise InputError(
                    f"the entry point of {self.noun} {name} must name a subclass of "
                    f"tilesat.{self.noun.capitalize()}"
                )
            return found
        raise InputError(f"there is no {self.noun} {name!r}; choose from {', '.join(self.names())}")


class PlugIn:
    """The base of `Solver`, `Formulation` and `Family`."""

    _registry: ClassVar[Registry]
    name: ClassVar[str]


def modules_of(package: ModuleType, attribute: str) -> dict[str, Callable[[], Any]]:
    """Return, for each module of a package, a function that imports it and takes an attribute."""

    def load(name: str) -> Any:
        return getattr(import_module(f"{package.__name__}.{name}"), attribute)

    return {each.name: partial(load, each.name) for each in pkgutil.iter_modules(package.__path__)}


@cache
def _entry_points(group: str) -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=group)}


def register(kind: P) -> P:
    """Make a `Solver`, `Formulation` or `Family` class known by its ``name``, and return it.

    It serves as a decorator. A class replaces an earlier one of its name, but no built-in one.
    """
    if not (isinstance(kind, type) and issubclass(kind, PlugIn)):
        raise InputError(f"a plug-in is a Solver, Formulation or Family class, not {kind!r:.60}")
    registry, name = kind._registry, getattr(kind, "name", None)
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)):
        raise InputError(f"class {kind.__name__} needs a name of letters, digits, - and _")
    if name in registry.built_in():
        raise InputError(f"{name} is a built-in {registry.noun}: give {kind.__name__} another name")
    registry.added[name] = kind
    return kind


def load_plugin(path: StrPath) -> list[type]:
    """Run a Python file, `register` each plug-in class to which it gives a name, and list those."""
    import cloudpickle

    source, place = read_text(path), str(Path(path).absolute())
    module = ModuleType(_PREFIX + hashlib.sha256(place.encode()).hexdigest()[:12])
    module.__file__ = place
    sys.modules[module.__name__], _sources[module.__name__] = module, source
    with blaming(f"cannot load the plug-in {path}"):
        exec(compile(source, place, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)
    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    own = [c for c in classes if issubclass(c, PlugIn) and c.__module__ == module.__name__]
    named: list[type] = [kind for kind in own if "name" in vars(kind)]
    if not named:
        raise InputError(f"{path} defines no Solver, Formulation or Family class that has a name")
    seen = set()
    for kind in own:
        if kind in named:
            key = kind._registry.noun, kind.name
            earlier = kind._registry.added.get(kind.name, kind).__module__
            if key in seen or (earlier.startswith(_PREFIX) and earlier != module.__name__):
                raise InputError(f"{path}: another plug-in is the {key[0]} {kind.name} already")
            seen.add(key)
            register(kind)
    return named


def is_foreign(thing: object) -> bool:
    """Say whether an object's class is a user's own."""
    return not type(thing).__module__.startswith("tilesat.")


def fingerprint(*things: object) -> str | None:
    """Return a hash of the users' code behind some objects, or ``None`` if there is none.

    That code is the file of each class. In a script or a notebook it is the class's methods alone,
    since the rest describes the experiment.
    """
    texts: list[str] = []
    for kind in (kind for thing in things for kind in type(thing).__mro__[:-1]):
        with suppress(KeyError, OSError, TypeError):  # Code that was typed in has no text.
            if kind.__module__ == "__main__":
                texts += map(inspect.getsource, filter(inspect.isfunction, vars(kind).values()))
            elif not kind.__module__.startswith("tilesat."):
                module = kind.__module__
                texts.append(_sources.get(module) or inspect.getsource(sys.modules[module]))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16] if texts else None


@contextmanager
def blaming(what: str, kind: type[TilesatError] = InputError) -> Iterator[None]:
    """Turn an exception in a user's code into one line that has its cause and its place."""
    try:
        yield
    except (TilesatError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = str(Path(__file__).parent), sys.prefix, sys.base_prefix, "<frozen"
        places = [
            f" ({Path(frame.filename).name}, line {frame.lineno})"
            for frame in frames
            if not frame.filename.startswith(own)
        ]
        raise kind(f"{what}: {type(error).__name__}: {error}{''.join(places[-1:])}") from error
