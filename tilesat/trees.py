"""What the search tree of a `SearchSolver` is written with. `Tree` says how they fit together."""

from tilesat.algorithms.search.tree import (
    DEPTH,
    FOUND,
    LEVEL,
    NODES,
    PAUSE,
    SEEN,
    SHARD,
    SHARDS,
    Tree,
)
from tilesat.cover.gaps import StrictCover, strict

__all__ = [
    "DEPTH",
    "FOUND",
    "LEVEL",
    "NODES",
    "PAUSE",
    "SEEN",
    "SHARD",
    "SHARDS",
    "StrictCover",
    "Tree",
    "strict",
]
