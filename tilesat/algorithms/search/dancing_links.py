"""Dancing links, after Algorithm X in Knuth's TAOCP 7.2.2.1, whose step labels the kernel keeps.

Each multiplicity is one more item. A piece used exactly once is an ordinary item, so that the
search can branch on it. Any other multiplicity stays off the list of items to cover; it keeps a
count of what is left, and is covered when that reaches zero. Optional cells wait on a list of their
own until every required item is covered.

Each colour is an item that is on no list. The first option to give it covers the other colours of
its item, which is what Algorithm C calls purifying.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel, rows
from tilesat.algorithms.search.tree import (
    DEPTH,
    FOUND,
    LEVEL,
    NODES,
    PAUSE,
    SEEN,
    SHARD,
    SHARDS,
    Tree,
)
from tilesat.algorithms.subroutines import inline
from tilesat.cover.colours import Colours
from tilesat.cover.gaps import NONE, StrictCover
from tilesat.model.arrays import Array, owners, starts_of

#: The columns of a node. ``UP`` and ``DOWN`` link the nodes of one item, and ``NEXT`` those of one
#: option, in rings. The first nodes are the heads of the items' rings; there ``ITEM`` is unused.
UP, DOWN, ITEM, NEXT = range(4)
#: The columns of an item: its neighbours on its list of items, and how many options it has left.
LEFT, RIGHT, SIZE = range(3)
#: The columns of an item's *span*: the items from ``FIRST`` up to ``END``, but for one that is
#: ``SPARED``, are covered when the stock of ``FIRST`` runs out. Only a colour spans other items.
FIRST, END, SPARED = range(3)


class State(NamedTuple):
    """What a walk changes. Indices are unsigned, which spares numba a test for negative ones."""

    nodes: Array
    items: Array
    #: How much more of each item may be taken: 1 for cells.
    stock: Array
    path: Array


class Links(Tree):
    """The items are the cells, the multiplicities, the colours, and the heads of the two lists."""

    revision = "Links 1"

    def __init__(self, cover: StrictCover) -> None:
        super().__init__(cover)
        n_cells = cover.n_items
        first_colour = n_cells + len(cover.most)
        #: The head of the list of required items. That of the optional cells comes next.
        self.head = first_colour + (cover.colours.n_colours if cover.colours else 0)
        n_heads = self.head + 2
        options, items = _entries(cover)
        #: The option of each node.
        self.option = np.append(np.full(n_heads, NONE), options)

        self.nodes = np.zeros((len(self.option), 4), np.uint32)
        self.nodes[n_heads:, ITEM] = items
        self.nodes[:, UP], self.nodes[:, DOWN] = _rings(np.append(np.arange(n_heads), items))
        previous, self.nodes[:, NEXT] = _rings(self.option + 1)
        #: The inverse of ``NEXT``.
        self.previous = previous.astype(np.uint32)

        used_once = (cover.least == 1) & (cover.most == 1)
        #: The multiplicities that keep a count, as items.
        self.counted = n_cells + np.flatnonzero(~used_once)
        #: The stock that each of those may have left in the end.
        self.spare = (cover.most - cover.least)[~used_once]

        # The fourth column is padding, so that indexing takes a shift and no multiplication.
        self.items = np.zeros((n_heads, 4), np.uint32)
        self.items[:, LEFT], self.items[:, RIGHT] = _rings(self._list_heads())
        self.items[:, SIZE] = np.bincount(items, minlength=n_heads)

        self.stock = np.ones(self.head, np.int64)
        self.stock[n_cells:first_colour] = cover.most
        self.spans = _spans(self.head, cover.colours)
        #: How much each node takes from the stock of its item.
        self.amount = np.ones(len(self.option), np.int64)
        is_multiplicity = (n_cells <= items) & (items < first_colour)
        self.amount[n_heads:] = np.where(is_multiplicity, cover.amount[options], 1)

    def _list_heads(self) -> Array:
        """Return the head of the list that each item is on. Counts and colours are each alone."""
        cover = self.cover
        optional_head = self.head + 1
        optional_cells = cover.items[cover.start[:-1][cover.origin == NONE]]
        heads = np.full(optional_head + 1, self.head)
        heads[optional_cells] = optional_head
        heads[optional_head] = optional_head
        colours = np.arange(cover.n_items + len(cover.most), self.head)
        heads[self.counted] = self.counted
        heads[colours] = colours
        return heads

    def new_state(self) -> State:
        path = np.zeros(self.head + 1, np.uint32)
        return State(self.nodes.copy(), self.items.copy(), self.stock.copy(), path)

    def walk(self, state: State, control: Array) -> bool:
        fixed = self.previous, self.amount, self.spans, self.counted, self.spare
        return _walk(*state, self.head, *fixed, control)

    def chosen(self, state: State, level: int) -> Array:
        options: Array = self.option[state.path[:level]]
        return options


def _entries(cover: StrictCover) -> tuple[Array, Array]:
    """Return the option and the item of each node, option by option.

    An option has a node for each cell, for its multiplicity, and for each colour. One that alone
    exceeds its multiplicity has none.
    """
    owner = owners(cover.start)
    affordable = cover.affordable
    kept = affordable[owner]
    limited = np.flatnonzero(affordable & (cover.multiplicity != NONE))
    options = np.append(owner[kept], limited)
    items = np.append(cover.items[kept], cover.n_items + cover.multiplicity[limited])
    if cover.colours:
        giver = owners(cover.colours.start)
        colours = cover.n_items + len(cover.most) + cover.colours.given
        options = np.append(options, giver[affordable[giver]])
        items = np.append(items, colours[affordable[giver]])
    order = np.argsort(options, kind="stable")
    return options[order], items[order]


def _spans(head: int, colours: Colours | None) -> Array:
    """Return the span of each item. The colours come last, and ``head`` stands for no item."""
    spans = np.full((head, 4), head, np.uint32)
    spans[:, FIRST] = np.arange(head)
    spans[:, END] = np.arange(head) + 1
    if colours:
        offset = head - colours.n_colours
        spans[offset:, FIRST] = offset + colours.first[colours.item]
        spans[offset:, END] = offset + colours.first[colours.item + 1]
        spans[offset:, SPARED] = np.where(colours.exclusive, head, np.arange(offset, head))
    return spans


def _rings(group: Array) -> tuple[Array, Array]:
    """Link the members of each group in a ring, and return everyone's predecessor and successor."""
    order = np.argsort(group, kind="stable")
    start = starts_of(np.bincount(group))
    has_members = np.diff(start) > 0
    firsts = start[:-1][has_members]
    lasts = start[1:][has_members] - 1
    # In sorted order each is followed by the next, but the last of a group by its first.
    following = np.arange(1, len(group) + 1)
    following[lasts] = firsts
    successor = np.empty_like(order)
    successor[order] = order[following]
    return np.argsort(successor), successor


@inline
def _cover(nodes: Array, items: Array, item: np.uint32) -> None:
    """Take an item off its list, and unlink its options from their other items."""
    row = nodes[item, DOWN]
    while row != item:
        node, following = nodes[row, NEXT], nodes[row, DOWN]
        while node != row:
            up, down, own, node = (
                nodes[node, UP],
                nodes[node, DOWN],
                nodes[node, ITEM],
                nodes[node, NEXT],
            )
            nodes[up, DOWN], nodes[down, UP] = down, up
            items[own, SIZE] -= 1
        row = following
    left, right = items[item, LEFT], items[item, RIGHT]
    items[left, RIGHT], items[right, LEFT] = right, left


@inline
def _uncover(nodes: Array, items: Array, item: np.uint32) -> None:
    """Undo `_cover`."""
    items[items[item, LEFT], RIGHT] = items[items[item, RIGHT], LEFT] = item
    row = nodes[item, UP]
    while row != item:
        node, following = nodes[row, NEXT], nodes[row, UP]
        while node != row:
            up, down, own, after = (
                nodes[node, UP],
                nodes[node, DOWN],
                nodes[node, ITEM],
                nodes[node, NEXT],
            )
            nodes[up, DOWN] = nodes[down, UP] = node
            items[own, SIZE] += 1
            node = after
        row = following


@inline
def _is_another_shards(level: int, control: Array) -> bool:
    """Count a node if it is at the depth of the cut, and say whether another shard owns it."""
    control[SEEN] += level == control[DEPTH]
    return bool(level == control[DEPTH] and control[SEEN] % control[SHARDS] != control[SHARD])


@bare_kernel
def _walk(
    nodes: Array,
    items: Array,
    stock: Array,
    path: Array,
    head: int,
    previous: Array,
    amount: Array,
    spans: Array,
    counted: Array,
    spare: Array,
    control: Array,
) -> bool:
    """Search on from where ``control`` says.

    Invariant: ``path[:level]`` holds a node of each chosen option; an item is covered exactly when
    its stock is zero, or it is the one being branched on; and the lists of the other items hold
    just the options that meet no covered item.
    """
    nodes, items, spans = rows(nodes, 4), rows(items, 4), rows(spans, 4)
    resuming = control[LEVEL] >= 0
    level = max(control[LEVEL], 0)
    while True:
        # X2: enter the level, unless a multiplicity is overdrawn, or owes copies but has no option
        # left. After a pause, go straight on to backtrack.
        hopeful = not resuming
        resuming = False
        for at in range(len(counted)):
            left = stock[counted[at]]
            if left < 0 or (left > spare[at] and (left == 0 or items[counted[at], SIZE] == 0)):
                hopeful = False
        row = best = np.uint32(head)
        if hopeful:
            # X3: choose the item with the fewest options.
            control[NODES] += 1
            ring = np.uint32(head if items[head, RIGHT] != head else head + 1)
            item, fewest = items[ring, RIGHT], np.uint32(0xFFFFFFFF)
            while item != ring:
                if items[item, SIZE] < fewest:
                    best, fewest = item, items[item, SIZE]
                    if fewest == 0:
                        break
                item = items[item, RIGHT]
            # With no item left this is a solution, if the shard owns it and no copies are owed.
            if best == head:
                ours = level >= control[DEPTH] or control[SHARD] == 0
                for at in range(len(counted)):
                    ours &= stock[counted[at]] <= spare[at]
                if ours:
                    control[FOUND] += 1
                    if control[PAUSE]:
                        control[LEVEL] = level
                        return True
            elif fewest:
                _cover(nodes, items, best)  # X4
                row = nodes[best, DOWN]
        # Find the next option to try. Above ``head``, ``row`` is a node of an option. Below it,
        # ``row`` has come round to its item. Equal to it, no item was chosen at this level.
        while row <= head or _is_another_shards(level + 1, control):
            if row > head:
                row = nodes[row, DOWN]
                continue
            if row < head:
                _uncover(nodes, items, row)  # X7: its options have all been tried.
            if level == 0:
                return False
            level -= 1  # X8, and X6: take the last option back, in reverse order.
            row = path[level]
            node = previous[row]
            while node != row:
                item = nodes[node, ITEM]
                first, other = spans[item, FIRST], spans[item, END]
                while stock[first] == 0 and other > first:
                    other = np.uint32(other - 1)
                    if other != spans[item, SPARED]:
                        _uncover(nodes, items, other)
                stock[first] += amount[node]
                node = previous[node]
            row = nodes[row, DOWN]
        # X5: try the option.
        node = nodes[row, NEXT]
        while node != row:
            item = nodes[node, ITEM]
            first = spans[item, FIRST]
            stock[first] -= amount[node]
            for other in range(first, spans[item, END] if stock[first] == 0 else first):
                if other != spans[item, SPARED]:
                    _cover(nodes, items, np.uint32(other))
            node = nodes[node, NEXT]
        path[level], level = row, level + 1
