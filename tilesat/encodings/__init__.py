"""From an instance to an exact cover, and on to CNF, a CP-SAT model or linear constraints."""
