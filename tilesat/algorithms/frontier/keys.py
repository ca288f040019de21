"""Within a kernel, the *key* of a state: its bits, as words, low first.

A short key is a tuple. numba compiles its length in, so its words lie in registers and the loops
over them vanish. Any other key is a row of an array, and one compiled kernel serves every length.
A kernel learns which it has from its argument ``zero``, which is the key 0.

The functions that are given to ``intrinsic`` have the form that `jit._rows` describes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core.cgutils import get_item_pointer, unpack_tuple
from numba.extending import intrinsic

from tilesat.algorithms.jit import view_at
from tilesat.algorithms.subroutines import inline
from tilesat.model.arrays import Array

u64 = np.uint64
Key = Any


def zero_key(words: int, longest_tuple: int) -> Key:
    """Return the argument ``zero`` for keys of so many words."""
    return (u64(0),) * words if words <= longest_tuple else np.zeros(words, u64)


def _read(_: Any, zero: Any, array: Any, row: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, array_value, row_number = arguments
        table = context.make_array(array)(context, builder, array_value)

        def address_of(word: int) -> Any:
            indices = [row_number, context.get_constant(types.intp, word)]
            return get_item_pointer(context, builder, array, table, indices)

        if isinstance(zero, types.UniTuple):
            words = [builder.load(address_of(word)) for word in range(zero.count)]
            return context.make_tuple(builder, zero, words)
        _, n_words = unpack_tuple(builder, table.shape)
        return view_at(context, builder, zero, address_of(0), [n_words])

    return zero(zero, array, types.uint64), build


#: ``read(zero, array, row)`` is the key in a row of a contiguous array.
read: Callable[[Key, Array, u64], Key] = intrinsic(_read)


def _with_word(_: Any, key: Any, word: Any, value: Any) -> tuple[Any, Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        old_key, index, new_word = arguments
        if isinstance(key, types.UniTuple):
            words = []
            for place, old_word in enumerate(unpack_tuple(builder, old_key)):
                is_replaced = builder.icmp_signed("==", index, index.type(place))
                words.append(builder.select(is_replaced, new_word, old_word))
            return context.make_tuple(builder, key, words)
        row = context.make_array(key)(context, builder, old_key)
        builder.store(new_word, get_item_pointer(context, builder, key, row, [index]))
        # Unlike the row itself, a view of it can be returned without counting a reference.
        return view_at(context, builder, key, row.data, unpack_tuple(builder, row.shape))

    return key(key, types.intp, types.uint64), build


#: ``with_word(key, word, value)`` is a key with one word replaced. A row is changed in place.
with_word: Callable[[Key, int, u64], Key] = intrinsic(_with_word)


@inline
def matches(key: Key, test: Key, want: Key) -> bool:
    """Say whether ``key & test == want``."""
    if isinstance(key, tuple):  # Without branches, a loop over many keys can be vectorised.
        differing = u64(0)
        for word in range(len(key)):
            differing |= (key[word] & test[word]) ^ want[word]
        return bool(differing == 0)
    word = 0
    while word < len(key) and key[word] & test[word] == want[word]:
        word += 1
    return word == len(key)


@inline
def equal(a: Key, b: Key) -> bool:
    """Say whether two keys are the same."""
    differing = u64(0)
    for word in range(len(a)):
        differing |= a[word] ^ b[word]
    return bool(differing == 0)


@inline
def write(array: Array, row: u64, key: Key) -> None:
    """Put a key in a row of an array."""
    for word in range(len(key)):
        array[row, word] = key[word]
