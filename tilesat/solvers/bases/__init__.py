"""The base classes that built-in solvers share, and that a user's solver may have too."""
