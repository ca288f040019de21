"""Independent parts: the components of the graph of cells, placements and piece counts.

Touching is not the test. A disconnected piece can bridge two islands, and a piece in limited
supply ties together all the places where it fits. Tilings of the parts combine freely, so counts
multiply and optima add, for packings too.
"""

import numpy as np

from tilesat.cover.exact_cover import Placements
from tilesat.model.arrays import Array
from tilesat.runtime import clock

#: networkx takes about a kilobyte and some microseconds a node; beyond this many, scipy does it.
_NETWORKX_NODES = 2_000


def component_labels(cover: Placements, multiplicities: bool = True) -> Array:
    """Return, for each cell, the number of its component, counted in reading order."""
    cells, first = cover.n_items, cover.items[cover.start[:-1]]
    tied = np.isin(
        cover.kind, [multiplicity.kind for multiplicity in cover.multiplicities if multiplicities]
    )
    # The nodes are the cells and then the pieces. A placement is a path through its cells.
    before = np.roll(cover.items, 1)
    before[cover.start[:-1]] = first
    tails = np.concatenate([before, first[tied]])
    heads = np.concatenate([cover.items, cells + cover.kind[tied]])
    nodes = cells + len(cover.pieces)
    label = (_by_networkx if nodes <= _NETWORKX_NODES else _by_scipy)(nodes, tails, heads)
    numbered: Array = np.unique(label[:cells], return_inverse=True)[1]
    return numbered


def _by_networkx(nodes: int, tails: Array, heads: Array) -> Array:
    with clock.importing():
        import networkx as nx

    graph, joined = nx.empty_graph(nodes), np.zeros(nodes * nodes, bool)
    joined[tails * nodes + heads] = True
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
