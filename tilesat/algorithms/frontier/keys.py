"""Within a kernel, the *key* of a state: its bits, as words, low first.

A short key is a tuple. numba compiles its length in, so its words lie in registers and the loops
over them vanish. Any other key is a row of an array, and one compiled kernel serves every length.
A kernel learns which it has from its argument ``zero``, which is the key 0.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from tilesat.algorithms.jit import tuple_setitem
from tilesat.algorithms.subroutines import inline
from tilesat.model.arrays import Array

u64 = np.uint64
Key = Any
#: numba lets only a function that counts references return a row, even if it is then pasted in.
_PASTED = {"inline": "always", "strict": False, "jit_options": {"_nrt": True}}


def zero_key(words: int, longest_tuple: int) -> Key:
    """Return the argument ``zero`` for keys of so many words."""
    return (u64(0),) * words if words <= longest_tuple else np.zeros(words, u64)


def read(zero: Key, array: Array, row: u64) -> Key:
    """Return the key in a row of an array."""
    return array[row]


def _read_tuple(zero: Key, array: Array, row: u64) -> Key:
    return _tuple_in(zero, array, row)


@inline
def _tuple_in(zero: Key, array: Array, row: u64) -> Key:
    key = zero
    for word in range(len(zero)):
        key = tuple_setitem(key, word, array[row, word])
    return key


@overload(read, **_PASTED)  # type: ignore[untyped-decorator]
def _read_for(zero: Any, array: Any, row: Any) -> Any:
    return _read_tuple if isinstance(zero, types.UniTuple) else read


def with_word(key: Key, word: int, value: u64) -> Key:
    """Return a key with one word replaced. A row is changed in place."""
    key[word] = value
    return key


def _tuple_with_word(key: Key, word: int, value: u64) -> Key:
    return tuple_setitem(key, word, value)


@overload(with_word, **_PASTED)  # type: ignore[untyped-decorator]
def _with_word_for(key: Any, word: Any, value: Any) -> Any:
    return _tuple_with_word if isinstance(key, types.UniTuple) else with_word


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
