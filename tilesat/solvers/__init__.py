"""The contract that a solver keeps, the registry, one adapter for each method, and the planner."""
