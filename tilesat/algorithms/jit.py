"""The `kernel` decorator: numba with tilesat's settings, and compilation kept off the clock.

numba's cache does not notice edits to a callee in another file. So a kernel and its subroutines
live in one module, but for those in `_SHARED_SOURCES`. Every use of numba's internals is in those
files, and is why ``pyproject.toml`` caps its version. Only tilesat's own kernels are touched.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from tilesat.runtime import clock
from tilesat.runtime.events import Compiling, Loaded

__all__ = [
    "bare_kernel",
    "cache_folder",
    "int64",
    "kernel",
    "popcount",
    "rows",
    "trailing_zeros",
    "view_at",
]

F = TypeVar("F", bound=Callable[..., Any])

#: What a damaged cache can raise. The last two arise if it names a class of an earlier release.
_CACHE_FAULTS = (OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError)

#: An edit to one of these files makes every cached kernel stale.
_SHARED_SOURCES = ("jit.py", "subroutines.py", "vectors.py", "frontier/keys.py")

#: Within a kernel, a number as a plain integer. A callee is compiled anew for each constant and for
#: each width of integer that it is given, which this prevents.
int64: Callable[[int], int] = cast(Any, np.int64)


def kernel(function: F) -> F:
    """Compile ``function`` on first use. It releases the GIL, and division by 0 raises nothing."""
    return _compiled(function)


def bare_kernel(function: F) -> F:
    """Like `kernel`, for a function that allocates no arrays, and so needs no reference counts."""
    return _compiled(function, _nrt=False)


class _ForgivingCache:
    """numba's cache of one kernel. A full disk or an unreadable file only costs a compilation."""

    def __init__(self, numbas_cache: Any) -> None:
        self._cache = numbas_cache
        index = numbas_cache._cache_file
        index._source_stamp = index._source_stamp, _digest_of_shared_sources()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method would first import all that it can compile, and half of SciPy. Code
        # that is compiled already needs only the run-time system.
        rtsys.initialize(context)
        try:
            loaded = self._cache._load_overload(signature, context)
        except _CACHE_FAULTS:
            with suppress(OSError):
                self._cache.flush()  # A new index lets the kernel be saved again.
            return None
        # Two processes that save two variants at the same moment can pick one name for both.
        is_the_variant = loaded is not None and loaded.signature.args == tuple(signature)
        return loaded if is_the_variant else None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(*_CACHE_FAULTS):
            self._cache.save_overload(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)


@cache
def _digest_of_shared_sources() -> str:
    sources = (Path(__file__).parent.joinpath(name).read_bytes() for name in _SHARED_SOURCES)
    return hashlib.sha256(b"".join(sources)).hexdigest()


def cache_folder() -> Path | None:
    """Return the folder under which kernels are kept, or ``None`` if there can be none."""
    try:
        beside_this_module = Path(FunctionCache(cache_folder).cache_path)
    except RuntimeError:
        return None
    is_in_the_package = beside_this_module.name == "__pycache__"
    return beside_this_module.parents[1] if is_in_the_package else beside_this_module.parent


def _compiled(function: F, **options: object) -> F:
    """Return numba's wrapper of a function, with hooks that tell the clock of loads and builds."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled = numba.njit(cache=True, **options)(function)
        compiled._cache = _ForgivingCache(compiled._cache)
    except RuntimeError:  # Neither the install nor the home folder can hold a cache.
        compiled = numba.njit(**options)(function)
    # numba calls `load` for each new signature. That tries the cache, and calls `build` on a miss.
    load = compiled.compile
    build = compiled._compiler.compile

    def load_off_the_clock(signature: Any) -> Any:
        with clock.startup():
            entry = load(signature)
            # With this the server can load the kernel too, so that later workers start with it.
            again = partial(_load, function.__module__, function.__name__, signature)
            clock.announce(Loaded(again))
        return entry

    def build_aloud(*signature: Any) -> Any:
        clock.announce(Compiling())
        return build(*signature)

    compiled.compile = load_off_the_clock
    compiled._compiler.compile = build_aloud
    return cast(F, compiled)


def _load(module: str, name: str, signature: Any) -> None:
    """Load a kernel by its name. Unlike a closure, a call of this function can be pickled."""
    getattr(import_module(module), name).compile(signature)


def prepare() -> None:
    """Do numba's set-up for its first kernel now, so that the forks of a race inherit it."""
    with clock.importing():
        rtsys.initialize(cpu_target.target_context)


def view_at(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    """Within an intrinsic, return a contiguous array of the type ``kind``, which owns no memory."""
    from numba.np.arrayobj import populate_array  # Only a compilation needs this large module.

    item = context.get_constant(numba.intp, kind.dtype.bitwidth // 8)
    strides = [item]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(length, strides[0]))
    view = context.make_array(kind)(context, builder)
    populate_array(view, address, shape, strides, item, meminfo=None)
    return view._getvalue()


def _rows(_: Any, array: Any, width: Any) -> tuple[Any, Any]:
    """Define `rows`. This is the form of every numba intrinsic.

    It is called with a typing context and the *types* of the arguments. It returns the signature,
    and a function ``build`` that emits the LLVM code.
    """
    table = array.copy(ndim=2)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        old = context.make_array(array)(context, builder, arguments[0])
        columns = arguments[1]
        shape = [builder.sdiv(old.nitems, columns), columns]
        return view_at(context, builder, table, old.data, shape)

    return table(array, numba.intp), build


#: Within a kernel, ``rows(array, width)`` views a contiguous array as rows. Unlike ``reshape`` it
#: lets the compiler see a constant width, which turns the multiplications of indexing into shifts.
rows: Callable[[NDArray[Any], int], NDArray[Any]] = intrinsic(_rows)


def _popcount(_: Any, word: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), build


#: Within a kernel, the number of set bits in a word.
popcount: Callable[[Any], int] = intrinsic(_popcount)
