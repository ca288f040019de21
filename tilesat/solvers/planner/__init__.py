"""The solver ``auto``: a survey of the problem, a plan chosen by it, and the following of that."""
