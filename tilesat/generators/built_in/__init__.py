"""The families that come with tilesat. Each module has one, which it names ``FAMILY``."""
