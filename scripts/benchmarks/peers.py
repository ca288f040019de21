"""The other sides of benchmark.py. Each takes an instance and returns a count.

Exact-cover peers read the items and options that ``export --to dlx`` writes.
"""

from collections import defaultdict

import tilesat

#: What miniexact's ``solve`` returns when it has found another solution.
SATISFIABLE = 10


def exact_cover(instance):
    """Return the items and the options."""
    lines = tilesat.export(instance, to="dlx").splitlines()
    items, *options = (line.split() for line in lines if not line.startswith("|"))
    return items, options


def xcover(problem):
    from xcover import covers

    items, options = problem
    return sum(1 for _ in covers(options, primary=items, secondary=[]))


def xcover_zdd(problem, heuristic):
    from xcover import covers_zdd

    items, options = problem
    paths = {0: 0, 1: 1}  # The number of solutions below each node.
    root = 0
    nodes = covers_zdd(
        options, primary=items, secondary=[], use_memo_cache=True, choose_heuristic=heuristic
    )
    for node, _, low, high in nodes:
        paths[node] = paths[low] + paths[high]
        root = node  # The root comes last.
    return paths[root]


def miniexact(problem):
    from miniexact import miniexacts_x

    items, options = problem
    solver = miniexacts_x()
    number = {item: solver.primary(item) for item in items}
    for option in options:
        solver.add([number[item] for item in option])
    found = 0
    while solver.solve() == SATISFIABLE:
        found += 1
    return found


def dictionary_dp(instance):
    """Count domino tilings as a textbook does: cell by cell, with the profiles in a dictionary."""
    board = instance.board
    rows, cols = board.size
    ways = {0: 1}
    for row in range(rows):
        for col in range(cols):
            new = defaultdict(int)
            bit = 1 << col
            here = (row, col) in board
            down = (row + 1, col) in board
            right = (row, col + 1) in board
            for mask, count in ways.items():
                if mask & bit or not here:
                    new[mask & ~bit] += count
                    continue
                if down:
                    new[mask | bit] += count
                if right and not mask & (bit << 1):
                    new[mask | (bit << 1)] += count
            ways = new
    return ways.get(0, 0)


def graphillion(instance, cycles, traversal):
    from graphillion import GraphSet, Universe

    board = instance.board
    edges = []
    for row, col in board.cells:
        for neighbour in (row, col + 1), (row + 1, col):
            if neighbour in board:
                edges.append(((row, col), neighbour))
    Universe.set_universe(edges, traversal=traversal)
    if cycles:
        return GraphSet.cycles(is_hamilton=True).len()
    return GraphSet.perfect_matchings().len()


def clauses(instance):
    """Return the clauses of the CNF, as lists."""
    lines = tilesat.export(instance, to="dimacs").splitlines()
    return [[*map(int, line.split()[:-1])] for line in lines if line[0] not in "cp"]


def bare_cadical(formula):
    from pysat.solvers import Cadical195

    with Cadical195(bootstrap_with=formula) as solver:
        return int(solver.solve())
