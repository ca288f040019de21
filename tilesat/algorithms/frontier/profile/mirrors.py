"""What a symmetry does to states whose keys are one word: it merges them, or pairs them off.

A layer is *folded* if each state and its mirror image are merged under the lesser key, with the sum
of their values. A state's *partner* is the state of the other half of the board that completes it
to a tiling (see `halves`).
"""

import math
from collections.abc import Sequence

import numpy as np

from tilesat.algorithms.frontier.profile.layer import Layer
from tilesat.algorithms.jit import bare_kernel
from tilesat.algorithms.subroutines import inline
from tilesat.model.arrays import Array

u64 = np.uint64
#: The bits in half a word.
_HALF = u64(32)
#: The low half of a word.
_LOW = u64(2**32 - 1)
#: Partners are sorted in up to so many chunks, to save memory.
_CHUNKS = 8
#: No chunk is made smaller than this.
_LEAST_CHUNK = 1 << 16
#: The most bits in a digit of the radix sort.
_DIGIT = 12

#: Each bit of a state, and the bit that it becomes.
BitMap = Sequence[tuple[int, int]]


def byte_tables(bits: BitMap) -> Array:
    """Return tables of shape (8, 256), which map each byte of a key to its bits in the image."""
    tables = np.zeros((8, 256), u64)
    values = np.arange(256)
    for old, new in bits:
        byte, place = divmod(old.bit_length() - 1, 8)
        has_bit = (values >> place) & 1 == 1
        tables[byte, has_bit] |= u64(new)
    return tables


@inline
def _image(tables: Array, key: u64) -> u64:
    image = u64(0)
    for byte in range(8):
        image |= tables[byte, key >> u64(8 * byte) & u64(255)]
    return image


@bare_kernel
def _part(keys: Array, values: Array, tables: Array, moved_keys: Array, moved_values: Array) -> int:
    """Move out the states that are greater than their images, as those images. Return how many.

    Each row is written to both places, and only one index moves on, which spares a branch.

    Invariant: the states that have stayed so far lie at the front, in their order.
    """
    stay = moved = u64(0)
    for row in range(len(keys)):
        key = keys[row, 0]
        keys[stay, 0], moved_keys[moved, 0] = key, (image := _image(tables, key))
        for lane in range(values.shape[1]):
            values[stay, lane] = moved_values[moved, lane] = values[row, lane]
        stay, moved = stay + u64(key <= image), moved + u64(key > image)
    return int(np.int64(moved))


@bare_kernel
def _scatter(old: Layer, new: Layer, shift: u64, places: Array) -> None:
    """Do one pass of a radix sort: a stable counting sort by the digit at ``shift``."""
    keys, values, mask, place = old.keys, old.values, u64(len(places) - 1), u64(0)
    for digit in range(len(places)):
        places[digit] = 0
    for row in range(len(keys)):
        places[keys[row, 0] >> shift & mask] += u64(1)
    for digit in range(len(places)):
        places[digit], place = place, place + places[digit]
    for row in range(len(keys)):
        place = places[keys[row, 0] >> shift & mask]
        places[keys[row, 0] >> shift & mask] = place + u64(1)
        new.keys[place, 0] = keys[row, 0]
        for lane in range(values.shape[1]):
            new.values[place, lane] = values[row, lane]


def _sort(old: Layer, new: Layer, bits: BitMap) -> None:
    """Sort ``old``, which is spoiled, into ``new``. NumPy's argsort takes four times as long."""
    width = max((bit.bit_length() for _, bit in bits), default=1)
    passes = math.ceil(width / _DIGIT)
    if passes % 2 == 0:  # Only an odd number of passes ends in ``new``.
        passes += 1
    digit_bits = math.ceil(width / passes)
    for number in range(passes):
        _scatter(old, new, u64(number * digit_bits), np.empty(1 << digit_bits, u64))
        old, new = new, old


def parted(layer: Layer, bits: BitMap, scratch: Layer) -> tuple[Layer, Layer]:
    """Replace each key by the lesser of itself and its image, in place.

    Return two sorted layers, for the caller to merge: the states that stayed, and those that
    changed.
    """
    n_moved = _part(layer.keys, layer.values, byte_tables(bits), scratch.keys, scratch.values)
    n_staying = layer.size - n_moved
    tail = layer.rows(n_staying, layer.size)
    _sort(scratch.head(n_moved), tail, bits)
    return layer.head(n_staying), tail


@bare_kernel
def _partners(keys: Array, across: Array, every: u64, mirror: Array, partners: Array) -> None:
    for row in range(len(keys)):
        partner = _image(across, keys[row]) ^ every
        partners[row] = min(partner, _image(mirror, partner))


@bare_kernel
def _add_products(near: Layer, far: Layer, mirror: Array, sums: Array) -> None:
    """Add up the products of the values of equal states, and twice those of symmetric ones.

    Values have digits of 32 bits, and ``sums[k]`` is worth 2^(32 k). No carry is made.
    """
    place = 0
    for row in range(len(near.keys)):
        key = near.keys[row, 0]
        while place < len(far.keys) and far.keys[place, 0] < key:
            place += 1
        if place < len(far.keys) and far.keys[place, 0] == key:
            twice = u64(_image(mirror, key) == key)
            for i in range(near.values.shape[1]):
                for j in range(far.values.shape[1]):
                    product = u64(near.values[row, i]) * u64(far.values[place, j])
                    sums[i + j] += (product & _LOW) << twice
                    sums[i + j + 1] += product >> _HALF << twice


def twice_joined(near: Layer, far: Layer, across: BitMap, mirror: BitMap) -> int:
    """Return twice the sum, over the near states, of a state's value times its partner's.

    ``across`` maps the near bits of the shared cells to the far bits. Just one side covers each
    such cell, so a partner is the complement of that image.

    Both layers are folded, and ``mirror`` is that of the far layer; it may leave every bit where it
    is. Folding doubles both values of a pair of mirror images, so their one product is twice the
    two that it stands for. The products of symmetric states are doubled to match.
    """
    mirror_tables = byte_tables(mirror)
    chunk_size = max(_LEAST_CHUNK, near.size // _CHUNKS + 1)
    total = 0
    for first in range(0, near.size, chunk_size):
        partners = _sorted_partners(near.rows(first, first + chunk_size), across, mirror_tables)
        sums = np.zeros(2 * (near.widths[1] + far.widths[1]), u64)
        _add_products(_in_digits(partners), _in_digits(far), mirror_tables, sums)
        total += sum(digit << (32 * place) for place, digit in enumerate(sums.tolist()))
    return total


def _sorted_partners(near: Layer, across: BitMap, mirror_tables: Array) -> Layer:
    """Return the folded partners of some states, each with that state's value."""
    every_bit = u64(sum(new for _, new in across))
    unsorted = Layer(np.empty_like(near.keys), near.values.copy())
    across_tables = byte_tables(across)
    _partners(near.keys.ravel(), across_tables, every_bit, mirror_tables, unsorted.keys.ravel())
    partners = Layer(np.empty_like(unsorted.keys), np.empty_like(unsorted.values))
    _sort(unsorted, partners, across)
    return partners


def _in_digits(layer: Layer) -> Layer:
    """Return a layer with its values seen as digits of 32 bits."""
    return Layer(layer.keys, layer.values.view(np.uint32))
