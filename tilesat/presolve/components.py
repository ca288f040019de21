"""Independent parts: the components of the graph of cells, placements and piece counts.

Touching is not the test. A disconnected piece can bridge two islands, and a piece in limited
supply ties together all the places where it fits. Tilings of the parts combine freely, so counts
multiply and optima add, for packings too.
"""

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.model.arrays import Array
from tilesat.runtime import clock

#: networkx takes about a kilobyte and some microseconds a node; beyond this many, scipy does it.
_NETWORKX_NODES = 2_000
#: A flood looks at no more cells of placements than this, which takes a few hundredths of a second.
_FLOOD_LOOKS = 5_000_000


def component_labels(cover: Placements, *, multiplicities: bool = True) -> Array:
    """Return, for each cell, the number of its component, counted in reading order.

    Without ``multiplicities``, only placements join cells, and piece counts do not.
    """
    if _is_plainly_connected(cover):  # This takes less time than a library does to load.
        return np.zeros(cover.n_items, np.int64)
    # The nodes are the cells and then the pieces. A placement is a path through its cells.
    n_cells = cover.n_items
    n_nodes = n_cells + len(cover.pieces)
    first_cell = cover.items[cover.start[:-1]]
    previous_cell = np.roll(cover.items, 1)
    previous_cell[cover.start[:-1]] = first_cell
    # A placement of a piece whose count can bind also has an edge to that piece.
    limited_kinds = [each.kind for each in cover.multiplicities] if multiplicities else []
    is_limited = np.isin(cover.kind, limited_kinds)
    # Edge i joins the nodes tails[i] and heads[i].
    tails = np.concatenate([previous_cell, first_cell[is_limited]])
    heads = np.concatenate([cover.items, n_cells + cover.kind[is_limited]])
    if n_nodes <= _NETWORKX_NODES:
        label = _by_networkx(n_nodes, tails, heads)
    else:
        label = _by_scipy(n_nodes, tails, heads)
    numbered: Array = np.unique(label[:n_cells], return_inverse=True)[1]
    return numbered


def _is_plainly_connected(cover: Placements) -> bool:
    """Say whether a brief flood from the first cell, along the placements, reaches every cell."""
    if not cover.n_options:
        return False
    sizes = np.diff(cover.start)
    is_reached = np.arange(cover.n_items) == 0
    for _ in range(_FLOOD_LOOKS // len(cover.items)):
        n_reached = np.count_nonzero(is_reached)
        meets_flood = np.logical_or.reduceat(is_reached[cover.items], cover.start[:-1])
        is_reached[cover.items[np.repeat(meets_flood, sizes)]] = True
        if np.count_nonzero(is_reached) == n_reached:
            break
    return bool(is_reached.all())


def _by_networkx(nodes: int, tails: Array, heads: Array) -> Array:
    with clock.importing():
        import networkx as nx

    # Most edges come many times over, and a table drops the repeats quickly.
    joined = np.zeros(nodes * nodes, bool)
    joined[tails * nodes + heads] = True
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(divmod(edge, nodes) for edge in np.flatnonzero(joined).tolist())
    label = np.empty(nodes, np.int64)
    for number, component in enumerate(nx.connected_components(graph)):
        label[list(component)] = number
    return label


def _by_scipy(nodes: int, tails: Array, heads: Array) -> Array:
    with clock.importing():
        from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(tails)), (tails, heads)), shape=(nodes, nodes))
    label: Array = csgraph.connected_components(graph, directed=False)[1]
    return label
