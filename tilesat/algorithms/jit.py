"""The `kernel` decorator: numba with tilesat's settings, and compilation kept off the clock.

numba's cache does not notice edits to a callee in another file, so a kernel and the kernels it
calls live in one module. Every use of numba's internals is in this file, `subroutines` or
`vectors`, and is why ``pyproject.toml`` caps its version. Only tilesat's own kernels are touched.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import intrinsic
from numpy.typing import NDArray

from tilesat.runtime import clock
from tilesat.runtime.events import Compiling, Loaded

__all__ = [
    "bare_kernel",
    "int64",
    "kernel",
    "popcount",
    "rows",
    "trailing_zeros",
    "tuple_setitem",
]

F = TypeVar("F", bound=Callable[..., Any])

#: What a damaged cache can raise. The last two arise if it names a class of an earlier release.
_CACHE_FAULTS = (OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError)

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

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method would first import all that it can compile, and half of SciPy. Code
        # that is compiled already needs only the run-time system.
        rtsys.initialize(context)
        try:
            return self._cache._load_overload(signature, context)
        except _CACHE_FAULTS:
            with suppress(OSError):
                self._cache.flush()  # A new index lets the kernel be saved again.
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(*_CACHE_FAULTS):
            self._cache.save_overload(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)


def _compiled(function: F, **options: object) -> F:
    """Return numba's wrapper of a function, with hooks that tell the clock of loads and builds."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the install nor the home folder can hold a cache.
        compiled = numba.njit(**options)(function)
    compiled._cache = _ForgivingCache(compiled._cache)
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


def _rows(_: Any, array: Any, width: Any) -> tuple[Any, Any]:
    """Define `rows`. This is the form of every numba intrinsic.

    It is called with a typing context and the *types* of the arguments. It returns the signature,
    and a function ``build`` that emits the LLVM code.
    """
    from numba.np.arrayobj import populate_array  # Only a compilation needs this large module.

    view = array.copy(ndim=2)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        old = context.make_array(array)(context, builder, arguments[0])
        new, columns = context.make_array(view)(context, builder), arguments[1]
        item = context.get_constant(numba.intp, array.dtype.bitwidth // 8)
        shape = [builder.sdiv(old.nitems, columns), columns]
        strides = [builder.mul(columns, item), item]
        populate_array(new, old.data, shape, strides, item, meminfo=None)
        return new._getvalue()

    return view(array, numba.intp), build


#: Within a kernel, ``rows(array, width)`` views a contiguous array as rows. Unlike ``reshape`` it
#: lets the compiler see a constant width, which turns the multiplications of indexing into shifts.
rows: Callable[[NDArray[Any], int], NDArray[Any]] = intrinsic(_rows)


def _popcount(_: Any, word: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), build


#: Within a kernel, the number of set bits in a word.
popcount: Callable[[Any], int] = intrinsic(_popcount)
