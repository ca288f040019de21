"""Exact covers: what they are, how an instance is placed into one, and how one is rewritten."""
