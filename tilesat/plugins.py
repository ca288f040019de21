"""The one registry of solvers, formulations, families and features, and how users add to it.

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
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from tilesat.errors import InputError, TilesatError
from tilesat.files import StrPath, read_text

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

P = TypeVar("P", bound="type[PlugIn]")
#: A function that loads a built-in plug-in's class.
Loader = Callable[[], Any]

_KINDS = "Solver, Formulation, Family or Feature"
#: How a plug-in may be named.
_NAME = re.compile(r"\w[\w.-]*")
#: A plug-in file is run as a module, whose name is this prefix and a hash of the file's path.
_PREFIX = "tilesat_plugin_"
#: The source of each such module as it was when it ran, by the module's name, for `fingerprint`.
_sources: dict[str, str] = {}


class Registry:
    """The plug-ins of one kind, which messages call ``noun``, such as "solver".

    A plug-in is built in, added by `register`, or declared by an installed package as an entry
    point in ``group``. A name is looked up in that order.
    """

    def __init__(self, noun: str, group: str, built_in: Callable[[], Mapping[str, Loader]]) -> None:
        self.noun = noun
        self.group = group
        #: Returns the loader of each built-in plug-in, by name.
        self.built_in = cache(built_in)
        #: The classes that have been registered, by name.
        self.added: dict[str, type] = {}

    def names(self) -> list[str]:
        """Return every name, the built-in ones first, without loading anything."""
        others = sorted({*self.added, *_entry_points(self.group)})
        return list(dict.fromkeys([*self.built_in(), *others]))

    def find(self, name: str) -> Any:
        """Return the class of the plug-in with some name, importing it if need be."""
        if name in self.built_in():
            return self.built_in()[name]()
        if name in self.added:
            return self.added[name]
        if name in _entry_points(self.group):
            return self._load_entry_point(name)
        raise InputError(f"there is no {self.noun} {name!r}; choose from {', '.join(self.names())}")

    def _load_entry_point(self, name: str) -> type:
        entry = _entry_points(self.group)[name]
        with blaming(f"cannot load {self.noun} {name} ({entry.value})"):
            found = entry.load()
        if isinstance(found, type) and getattr(found, "_registry", None) is self:
            return found
        raise InputError(
            f"the entry point of {self.noun} {name} must name a subclass of "
            f"tilesat.{self.noun.capitalize()}"
        )


class PlugIn:
    """The base of `Solver`, `Formulation`, `Family` and `Feature`."""

    _registry: ClassVar[Registry]
    name: ClassVar[str]


def loader(module: str, attribute: str) -> Loader:
    """Return a function that imports a module and takes an attribute of it."""
    return lambda: getattr(import_module(module), attribute)


def modules_of(package: str, attribute: str) -> dict[str, Loader]:
    """Return a `loader` for each module of a package, by the module's name."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return {module.name: loader(f"{package}.{module.name}", attribute) for module in modules}


@cache
def _entry_points(group: str) -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=group)}


def register(kind: P) -> P:
    """Make a plug-in's class known by its ``name``, and return it.

    This serves as a decorator. A class replaces any registered earlier under the same name, but
    the name of a built-in plug-in is refused.
    """
    if not (isinstance(kind, type) and issubclass(kind, PlugIn)):
        raise InputError(f"a plug-in is a {_KINDS} class, not {kind!r:.60}")
    registry = kind._registry
    name = getattr(kind, "name", None)
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InputError(f"class {kind.__name__} needs a name of letters, digits, - and _")
    if name in registry.built_in():
        raise InputError(f"{name} is a built-in {registry.noun}: give {kind.__name__} another name")
    registry.added[name] = kind
    return kind


def load_plugin(path: StrPath) -> list[type]:
    """Run a Python file, and `register` and return its plug-in classes that set a ``name``."""
    module = _run_as_module(path)
    classes = _named_plug_ins(module)
    if not classes:
        raise InputError(f"{path} defines no {_KINDS} class that has a name")
    seen = set()
    for kind in classes:
        noun = kind._registry.noun
        if (noun, kind.name) in seen or _is_named_in_another_file(kind):
            raise InputError(f"{path}: another plug-in is the {noun} {kind.name} already")
        seen.add((noun, kind.name))
        register(kind)
    return list(classes)


def _run_as_module(path: StrPath) -> ModuleType:
    """Run a file as a module whose classes are pickled by value."""
    import cloudpickle

    source = read_text(path)
    full_path = str(Path(path).absolute())
    module = ModuleType(_PREFIX + hashlib.sha256(full_path.encode()).hexdigest()[:12])
    module.__file__ = full_path
    sys.modules[module.__name__] = module
    _sources[module.__name__] = source
    with blaming(f"cannot load the plug-in {path}"):
        exec(compile(source, full_path, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)
    return module


def _named_plug_ins(module: ModuleType) -> list[type[PlugIn]]:
    """Return the plug-in classes that a module defines, if they set ``name`` themselves."""
    classes = []
    for value in vars(module).values():
        if not (isinstance(value, type) and issubclass(value, PlugIn)):
            continue
        is_defined_here = value.__module__ == module.__name__
        if is_defined_here and "name" in vars(value) and value not in classes:
            classes.append(value)
    return classes


def _is_named_in_another_file(kind: type[PlugIn]) -> bool:
    """Say whether another plug-in file has registered a class under the same name."""
    earlier = kind._registry.added.get(kind.name)
    if earlier is None:
        return False
    return earlier.__module__.startswith(_PREFIX) and earlier.__module__ != kind.__module__


def is_foreign(thing: object) -> bool:
    """Say whether an object's class is a user's own."""
    return not type(thing).__module__.startswith("tilesat.")


def fingerprint(*things: object) -> str | None:
    """Return a hash of the users' code behind some objects, or ``None`` if there is none.

    That code is the whole source file of each object's class and of its bases. For a class in a
    script or a notebook it is the methods alone, since the rest describes the experiment.
    """
    texts: list[str] = []
    for thing in things:
        for kind in type(thing).__mro__[:-1]:  # The last is `object`.
            with suppress(KeyError, OSError, TypeError):  # Code that was typed in has no text.
                texts.extend(_users_code(kind))
    if not texts:
        return None
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def _users_code(kind: type) -> Iterator[str]:
    """Yield the texts that stand for a class in a fingerprint. A built-in class has none."""
    module = kind.__module__
    if module == "__main__":
        for member in vars(kind).values():
            if inspect.isfunction(member):
                yield inspect.getsource(member)
    elif not module.startswith("tilesat."):
        yield _sources.get(module) or inspect.getsource(sys.modules[module])


@contextmanager
def blaming(what: str, kind: type[TilesatError] = InputError) -> Iterator[None]:
    """Turn an exception in a user's code into a one-line error: ``what``, the cause, the place."""
    try:
        yield
    except (TilesatError, MemoryError):
        raise
    except Exception as error:
        raise kind(f"{what}: {type(error).__name__}: {error}{_place_of(error)}") from error


def _place_of(error: Exception) -> str:
    """Return, in brackets, the last line of a user's code that an error came through, if any."""
    libraries = (str(Path(__file__).parent), sys.prefix, sys.base_prefix, "<frozen")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(libraries):
            return f" ({Path(frame.filename).name}, line {frame.lineno})"
    return ""
