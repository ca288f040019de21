"""Vectors of 32-bit words for kernels, with ``& | + << >>`` on each word, or *lane*.

numba vectorises only long loops over memory. These are LLVM's own vectors, which stay in registers
where the processor has enough, and are cut into whatever pieces it has otherwise.

The functions that are given to ``intrinsic`` have the form that `jit._rows` describes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import (
    alloca_once,
    for_range,
    get_or_insert_function,
    pack_array,
    unpack_tuple,
)
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

#: LLVM keeps a vector in registers only if its length is a power of two, so ours is in parts.
_PARTS = 5
#: The words in a part.
_PART_LANES = 16
#: The words in a vector.
LANES = _PARTS * _PART_LANES

# LLVM's types for a word, a part, and a whole vector.
_WORD = ir.IntType(32)
_PART = ir.VectorType(_WORD, _PART_LANES)
_WHOLE = ir.ArrayType(_PART, _PARTS)


class _VectorType(types.Type):  # type: ignore[misc]
    """What numba knows a vector by."""


_VECTOR = _VectorType("tilesat.vector")
register_model(_VectorType)(lambda known, kind: models.PrimitiveModel(known, kind, _WHOLE))


def _parts(context: Any, builder: Any, value: Any, kind: Any) -> list[Any]:
    """Return the parts of ``value``, whose numba type is ``kind``. A number fills every lane."""
    if kind == _VECTOR:
        return list(unpack_tuple(builder, value))
    word = context.cast(builder, value, kind, types.uint32)
    first = builder.insert_element(_PART(None), word, _WORD(0))
    # ``_PART(None)`` is all zeros, so as a shuffle's mask it copies lane 0 to every lane.
    return [builder.shuffle_vector(first, first, _PART(None))] * _PARTS


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Make an operator work lane by lane, between a vector and a vector or a number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = _parts(context, builder, arguments[0], signature.args[0])
        right = _parts(context, builder, arguments[1], signature.args[1])
        emit = getattr(builder, instruction)
        return pack_array(builder, [emit(a, b) for a, b in zip(left, right, strict=True)])

    def result_type(left: Any, right: Any) -> Any:
        return _VECTOR if left == _VECTOR else None

    type_callable(symbol)(lambda _: result_type)
    for right in _VECTOR, types.Integer:
        lower_builtin(symbol, _VECTOR, right)(build)


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.add, "add")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return the address of each part of the vector that lies at an index of an array."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    first = builder.bitcast(builder.gep(data, [arguments[1]]), _PART.as_pointer())
    return [builder.gep(first, [_WORD(part)]) for part in range(_PARTS)]


def _call(builder: Any, name: str, result: Any, *parts: Any) -> Any:
    """Call one of LLVM's intrinsics on some parts."""
    function_type = ir.FunctionType(result, [_PART] * len(parts))
    full_name = f"llvm.{name}.v{_PART_LANES}i32"
    return builder.call(get_or_insert_function(builder.module, function_type, full_name), parts)


def _load(_: Any, array: Any, at: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return pack_array(builder, [builder.load(each, align=4) for each in addresses])

    return _VECTOR(array, types.intp), build


def _store(_: Any, array: Any, at: Any, vector: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        for part, address in zip(unpack_tuple(builder, arguments[2]), addresses, strict=True):
            builder.store(part, address, align=4)

    return types.none(array, types.intp, _VECTOR), build


def _popcounts(_: Any, vector: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = unpack_tuple(builder, arguments[0])
        return pack_array(builder, [_call(builder, "ctpop", _PART, part) for part in parts])

    return _VECTOR(_VECTOR), build


def _least(_: Any, vector: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        minima, *others = unpack_tuple(builder, arguments[0])
        for part in others:
            minima = _call(builder, "umin", _PART, minima, part)
        minimum = _call(builder, "vector.reduce.umin", _WORD, minima)
        return builder.zext(minimum, ir.IntType(64))

    return types.int64(_VECTOR), build


#: ``load(array, at)`` and ``store(array, at, vector)`` take a flat index into an array of uint32.
load: Callable[..., Any] = intrinsic(_load)
store: Callable[..., None] = intrinsic(_store)
#: ``popcounts(vector)`` counts the set bits of each lane, and ``least(vector)`` is the least value
#: in any lane.
popcounts: Callable[[Any], Any] = intrinsic(_popcounts)
least: Callable[[Any], int] = intrinsic(_least)


#: The floats that `sum_by_bytes` adds at a time.
FLOAT_LANES = 8
_FLOATS = ir.VectorType(ir.FloatType(), FLOAT_LANES)
_BYTE_VALUES = 256


def _sum_by_bytes(_: Any, table: Any, keys: Any, sums: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, keys, sums = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        n_bytes = builder.extract_value(table.shape, 0)
        n_keys, key_length = unpack_tuple(builder, keys.shape)
        entries = builder.bitcast(table.data, _FLOATS.as_pointer())
        results = builder.bitcast(sums.data, _FLOATS.as_pointer())
        total = alloca_once(builder, _FLOATS)
        with for_range(builder, n_keys) as row:
            key = builder.gep(keys.data, [builder.mul(row.index, key_length)])
            builder.store(_FLOATS(None), total)
            with for_range(builder, n_bytes) as byte:
                value = builder.zext(builder.load(builder.gep(key, [byte.index])), n_bytes.type)
                index = builder.add(builder.mul(byte.index, n_bytes.type(_BYTE_VALUES)), value)
                entry = builder.load(builder.gep(entries, [index]), align=4)
                builder.store(builder.fadd(builder.load(total), entry, flags=["fast"]), total)
            builder.store(builder.load(total), builder.gep(results, [row.index]), align=4)

    return types.none(table, keys, sums), build


#: ``sum_by_bytes(table, keys, sums)`` sets ``sums[row]`` to the sum of ``table[i, keys[row, i]]``
#: over all i. The keys are rows of bytes, and the other two end in an axis of `FLOAT_LANES` floats.
sum_by_bytes: Callable[..., None] = intrinsic(_sum_by_bytes)
