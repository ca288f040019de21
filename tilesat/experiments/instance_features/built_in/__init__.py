"""The built-in groups of features. Each module holds one, as ``FEATURE``."""
