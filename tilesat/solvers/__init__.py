"""The contract that a solver keeps, its bases, one adapter for each method, and the planner."""
