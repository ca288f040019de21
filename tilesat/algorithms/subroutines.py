"""Functions that only kernels call, and that cost little to compile.

numba would optimise each such function, give it machine code and a wrapper for Python, and then
optimise it again inside every caller. Here it is only translated to LLVM, and linked into the
kernel that calls it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.types.containers import StarArgTuple
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def subroutine(function: F) -> F:
    """Mark a function for kernels. It may allocate arrays if the kernel that calls it may."""
    return _linked(function, is_inline=False)


def inline(function: F) -> F:
    """Mark a small function that is pasted into kernels. It must not make or return an array."""
    return _linked(function, is_inline=True)


class _UnoptimisedLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is never run by itself."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _linked(function: F, *, is_inline: bool) -> F:
    """Return an intrinsic that calls a function."""

    @cache
    def translated(argument_types: tuple[Any, ...], counts_references: bool) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model = "numpy"
        flags.nrt = counts_references
        flags.forceinline = is_inline
        target = cpu_target.target_context
        return compiler.compile_extra(
            cpu_target.typing_context,
            target,
            function,
            argument_types,
            return_type=None,
            flags=flags,
            locals={},
            library=_UnoptimisedLibrary(target.codegen(), function.__name__),
        )

    def define(_: Any, *argument_types: Any) -> tuple[Any, Any]:
        callers_flags = ConfigStack().top()
        callee = translated(argument_types, callers_flags.nrt and not is_inline)

        def build(context: Any, builder: Any, _: Any, packed: Any) -> Any:
            context.add_linking_libs([callee.library])
            arguments = cgutils.unpack_tuple(builder, packed[0])
            return context.call_internal(builder, callee.fndesc, callee.signature, arguments)

        return callee.signature.return_type(StarArgTuple.from_types(argument_types)), build

    define.__name__ = function.__name__  # For the messages of the compiler.
    return cast(F, intrinsic(define))
