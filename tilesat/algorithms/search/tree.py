"""A search tree that a kernel walks, and that can be cut into shards.

A *shard* is a share of the tree that can be searched by itself. Number the nodes at some depth in
the order of their visit. Shard k of n goes below just those whose number is k modulo n, and shard 0
also owns the solutions above that depth. Each shard repeats the top of the tree, and needs to know
nothing of the others.
"""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tilesat.cover.gaps import StrictCover
from tilesat.model.arrays import Array

#: The entries of a kernel's ``control`` array.
#:
#: - ``DEPTH``, ``SHARD`` and ``SHARDS`` say which shard to walk. A depth of -1 is the whole tree.
#: - With ``PAUSE`` set, the kernel returns at each solution.
#: - It adds its solutions to ``FOUND``, its nodes to ``NODES``, and those at ``DEPTH`` to ``SEEN``.
#: - ``LEVEL`` is -1 before the first call, and after a pause the number of options chosen.
LEVEL, FOUND, NODES, SEEN, DEPTH, SHARD, SHARDS, PAUSE = range(8)


def control_for(depth: int = -1, shard: int = 0, shards: int = 1) -> Array:
    """Return the ``control`` array that starts a search."""
    padding = [0] * 16  # Keeps two threads' arrays out of one cache line.
    return np.array([-1, 0, 0, 0, depth, shard, shards, False, *padding], np.int64)


class Tree:
    """The fixed tables of a search. Many threads may walk it at once, each with its own state."""

    #: Part of the stored names of its shards. Change it only when the order of the search changes.
    revision: ClassVar[str]
    #: The options that the search takes as chosen.
    start: Sequence[int] = ()

    def __init__(self, cover: StrictCover) -> None:
        self.cover = cover

    def can_start_from(self, options: Sequence[int]) -> bool:
        """Say whether these tables serve a search that takes some options as chosen."""
        return not options

    def starting_from(self, options: Sequence[int]) -> Self:
        """Return a search that shares these tables, and takes some options as chosen.

        It serves only to count, since `solutions` would leave those options out.
        """
        tree = object.__new__(type(self))
        vars(tree).update(vars(self), start=options)
        return tree

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the cover alone, since the tables are far larger and are soon made again."""
        return type(self), (self.cover,), {"start": self.start}

    def new_state(self) -> Any:
        """Return the arrays that the kernel changes."""
        raise NotImplementedError

    def walk(self, state: Any, control: Array) -> bool:
        """Run the kernel. Return true if it paused at a solution, and false at the end."""
        raise NotImplementedError

    def chosen(self, state: Any, level: int) -> Array:
        """Return the options on the way to the node at which the kernel paused."""
        raise NotImplementedError

    def solutions(self, control: Array) -> Iterator[Array]:
        """Yield each solution, as options of the original cover."""
        state = self.new_state()
        control[PAUSE] = True
        while self.walk(state, control):
            yield self.cover.original_options(self.chosen(state, int(control[LEVEL])))

    def count(self, control: Array) -> Array:
        """Walk to the end, and return ``control`` with its totals."""
        self.walk(self.new_state(), control)
        return control

    def split_depth(self, nodes: int) -> int:
        """Return a depth with at least so many nodes, or one that no node reaches."""
        depth = 1
        # Shard -1 owns no node, so the walk counts the nodes at the depth and goes below none.
        while 0 < self.count(control_for(depth, shard=-1))[SEEN] < nodes:
            depth += 1 + depth // 16
        return depth
