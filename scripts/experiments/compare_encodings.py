"""Which cardinality encoding suits CaDiCaL: for "at most one" on cells, and for piece counts?"""

from dataclasses import replace

from comparing import experiment, read_options, show, show_by_family, show_rows

import tilesat

COUNTERS = "seqcounter,sortnetwrk,cardnetwrk,totalizer,mtotalizer,kmtotalizer"


def puzzle(family, board, pieces):
    return replace(tilesat.load(board, pieces), name=f"{board} {pieces}", meta={"family": family})


def show_sizes(report):
    """Print the size of each encoding's formulas."""

    def total(solver, field):
        sizes = [run[field] for run in report.runs if run["solver"] == solver]
        return "cut off while encoding" if None in sizes else f"{sum(sizes):,}"

    solvers = [score.solver for score in report.ranking]
    rows = [[solver, total(solver, "variables"), total(solver, "clauses")] for solver in solvers]
    show_rows(["summed over the instances", "variables", "clauses"], rows)


options = read_options(__doc__, timeout=3)

instances = [
    *(tilesat.generate("planted", 33, seed) for seed in (1, 2)),
    *(tilesat.generate("spaced", 27, seed) for seed in (1, 2)),
    tilesat.generate("mutilated", 15),
    puzzle("pentominoes", "3x20", "pentominoes:1"),
    puzzle("pentominoes", "6x10", "pentominoes:1"),
]
cells = experiment(
    "encodings",
    instances,
    f"sat:encoding={{pairwise,ladder,bitwise,commander,product,{COUNTERS}}}",
    options,
)
show(cells, "ranking")
show_by_family(cells)
show_sizes(cells)

instances = [
    puzzle("counts", "9x9", "I3:13,L3:14"),
    puzzle("counts", "12x12", "I3:24,L3:24"),
    puzzle("counts", "8x10", "tetrominoes:4"),
    puzzle("counts", "10x12", "tetrominoes:6"),
]
counts = experiment("count-encodings", instances, f"sat:count_encoding={{{COUNTERS}}}", options)
show(counts, "ranking")
show_sizes(counts)
