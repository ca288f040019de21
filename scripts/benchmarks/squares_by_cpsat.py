"""Pack the squares of sides 1 to 12 in 23x29 by CP-SAT's plain model, on one worker."""

import argparse

from ortools.sat.python import cp_model


def intervals(model, length):
    """Return the extent of each square along a side of the box."""
    return [
        model.new_fixed_size_interval_var(model.new_int_var(0, length - side, ""), side, "")
        for side in range(1, 13)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    seed = parser.parse_args().seed
    model = cp_model.CpModel()
    model.add_no_overlap_2d(intervals(model, 23), intervals(model, 29))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = seed
    print("packed", int(solver.solve(model) == cp_model.OPTIMAL), flush=True)


if __name__ == "__main__":
    main()
