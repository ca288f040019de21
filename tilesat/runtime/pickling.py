"""Pickle work for another process, which may not be able to import a user's classes."""

import io
import pickle
import sys
from functools import cache
from types import FunctionType
from typing import Any

from tilesat.errors import InputError


def pickled(work: object, *, foreign: bool = True) -> bytes:
    """Pickle some work. If it is ``foreign``, it may hold a user's classes and functions."""
    try:
        return _with_code(work) if foreign else pickle.dumps(work)
    except Exception as error:
        raise InputError(f"a solver cannot be pickled for another process: {error}") from None


def _with_code(work: object) -> bytes:
    """Pickle some work, with the code of any class or function that a worker could not import.

    cloudpickle does that for code in ``__main__`` or inside a function. This adds the modules that
    were loaded by their path.
    """
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            is_code = isinstance(thing, type | FunctionType)
            if is_code and _was_loaded_by_path(str(thing.__module__)):
                cloudpickle.register_pickle_by_value(sys.modules[thing.__module__])
            return super().reducer_override(thing)

    stream = io.BytesIO()
    Pickler(stream).dump(work)
    return stream.getvalue()


@cache
def _was_loaded_by_path(name: str) -> bool:
    """Say whether a module was run from a file that is not on the import path, as by pytest."""
    is_source = str(getattr(sys.modules.get(name), "__file__", "")).endswith(".py")
    if not is_source or name == "__main__":
        return False
    package = name.partition(".")[0]
    return not any(finder.find_spec(package, None) for finder in sys.meta_path)
