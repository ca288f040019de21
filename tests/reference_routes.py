"""A search over sets of edges, the oracle for paths and loops."""

import itertools
from collections import Counter

import networkx as nx
from matplotlib.path import Path


def subgraphs(board, most_tips):
    """Yield every edge set that has no branch, few tips, and misses only optional cells."""
    graph = nx.grid_2d_graph(*board.size, periodic=[axis in board.wrap for axis in (0, 1)])
    graph = nx.to_dict_of_lists(graph, board.cells)

    def extend(cells, edges, tips):
        if not cells:
            yield edges
            return
        cell, arrived = cells[0], sum(b == cells[0] for _, b in edges)
        later = [other for other in graph[cell] if other > cell]
        for degree in range(max(arrived, cell not in board.optional), 3):
            if tips + (degree == 1) <= most_tips:
                for chosen in itertools.combinations(later, degree - arrived):
                    more = [(cell, other) for other in chosen]
                    yield from extend(cells[1:], edges + more, tips + (degree == 1))

    return extend(board.cells, [], 0)


def obeys(edges, spec):
    if spec.kind == "path":
        tips = {cell for cell, n in Counter(itertools.chain(*edges)).items() if n == 1}
        return len(tips) == 2 and tips >= set(spec.ends) and nx.is_connected(nx.Graph(edges))
    loops = nx.cycle_basis(nx.Graph(edges))
    nested = (Path(a).contains_point(b[0]) for a, b in itertools.permutations(loops, 2))
    return spec.parts in (None, len(loops)) and (spec.nesting or not any(nested))


def brute_force(board, spec):
    if spec.kind != "path":
        return sum(obeys(edges, spec) for edges in subgraphs(board, 0))
    needed = set(board.cells) - board.optional | set(spec.ends)
    single = sum(needed <= {cell} for cell in board.cells)
    return single + sum(obeys(edges, spec) for edges in subgraphs(board, 2))
