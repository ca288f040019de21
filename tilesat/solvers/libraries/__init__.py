"""One adapter for each solver that a Python library provides."""
