"""Cut the count of some search trees into shards, which are parts for an executor to do."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.search.tree import FOUND, NODES, Tree, control_for
from tilesat.model.arrays import Array
from tilesat.runtime.checkpoints import PartName
from tilesat.runtime.tallying import Tally

#: The shards of a count that is cut alike on every machine.
_FIXED_SHARDS = 256
#: Threads alone take fewer, since each shard repeats the top of the tree.
_SHARDS_PER_THREAD = 16
#: A tree is cut at a depth that has so many nodes for each shard.
_NODES_PER_SHARD = 8


class WeightedTree(NamedTuple):
    """A search, each of whose solutions stands for ``factor`` solutions of the whole."""

    tree: Tree
    factor: int


@dataclass(frozen=True)
class Shard:
    """A share of a tree (see `tree`). The kernel writes its totals to ``control`` as it goes."""

    tree: Tree
    factor: int
    name: PartName
    control: Array

    def __call__(self) -> Tally:
        self.tree.count(self.control)
        return self.so_far()

    def so_far(self) -> Tally:
        """Return what the kernel has counted."""
        return Tally(int(self.control[FOUND]), int(self.control[NODES]))


def fixed_shards(trees: Sequence[WeightedTree]) -> list[Shard]:
    """Return shards that depend on the trees alone, and so have the same names in every run."""
    return list(_cut(trees, _FIXED_SHARDS))


def shards_for(threads: int, trees: Sequence[WeightedTree]) -> list[Shard]:
    """Return just enough shards to keep some threads busy."""
    wanted = _SHARDS_PER_THREAD * threads
    if threads == 1 or len(trees) >= wanted:
        return [Shard(tree, factor, PartName("", 0), control_for()) for tree, factor in trees]
    return list(_cut(trees, wanted))


def _cut(trees: Sequence[WeightedTree], total: int) -> Iterator[Shard]:
    for tree, factor in trees:
        shards = math.ceil(total / len(trees))
        depth = tree.split_depth(_NODES_PER_SHARD * shards)
        search = _fingerprint(tree, depth, shards)
        for shard in range(shards):
            yield Shard(tree, factor, PartName(search, shard), control_for(depth, shard, shards))


def _fingerprint(tree: Tree, depth: int, shards: int) -> str:
    """Return a name for one way of cutting up one search. Stored files hold it."""
    cover = tree.cover
    content = hashlib.sha256(f"{tree.revision} {depth} {shards}".encode())
    content.update(f" {cover.n_items} {len(cover.multiplicity)} {len(cover.most)}".encode())
    arrays = cover.start, cover.items, cover.multiplicity, cover.amount, cover.least, cover.most
    colouring = vars(cover.colours).values() if cover.colours else ()
    for array in (*arrays, np.array(tree.start), *colouring):
        content.update(array.astype("<i8").tobytes())
    return content.hexdigest()[:32]
