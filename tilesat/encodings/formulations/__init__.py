"""The built-in formulations. Each module holds one, as ``FORMULATION``."""
