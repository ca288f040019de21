"""Count and find *routes* through a board's cells: Hamiltonian cycles and paths, or loop covers."""

from collections.abc import Sequence
from typing import Unpack, cast

from tilesat.api.options import Options, result_of
from tilesat.errors import InputError
from tilesat.formats.load import BoardLike, load_instance
from tilesat.model import Counted, CountRoutes, FindRoute, Instance, Unknown
from tilesat.model.route import Kind, Routed, RouteSpec, Unroutable


def paths(
    board: BoardLike,
    kind: Kind = "cycle",
    *,
    start: Sequence[int] | None = None,
    end: Sequence[int] | None = None,
    loops: int | None = None,
    nesting: bool = True,
    mod: int | None = None,
    **options: Unpack[Options],
) -> Counted | Unknown:
    """Count the undirected routes that visit each required cell once, and no cell twice.

    By ``kind``, a route is one ``"cycle"``; one ``"path"``, of which ``start`` and ``end`` fix one
    end or both; or any set of ``"loops"``. The argument ``loops`` fixes their number, and
    ``nesting=False`` forbids a loop inside another.

    >>> paths("6x6").count
    1072
    >>> paths("5x5", "path", start=(0, 0), end=(4, 4)).count
    104
    """
    instance, spec = _read(board, kind, (start, end), loops, nesting=nesting)
    return cast(Counted | Unknown, result_of(instance, CountRoutes(spec, mod), options))


def find_path(
    board: BoardLike,
    kind: Kind = "cycle",
    *,
    start: Sequence[int] | None = None,
    end: Sequence[int] | None = None,
    loops: int | None = None,
    nesting: bool = True,
    **options: Unpack[Options],
) -> Routed | Unroutable | Unknown:
    """Find one of the routes that `paths` counts.

    >>> find_path("2x2").route.edges
    (((0, 0), (0, 1)), ((0, 0), (1, 0)), ((0, 1), (1, 1)), ((1, 0), (1, 1)))
    """
    instance, spec = _read(board, kind, (start, end), loops, nesting=nesting)
    return cast(Routed | Unroutable | Unknown, result_of(instance, FindRoute(spec), options))


def _read(
    source: BoardLike,
    kind: Kind,
    ends: Sequence[Sequence[int] | None],
    loops: int | None,
    *,
    nesting: bool,
) -> tuple[Instance, RouteSpec]:
    instance = load_instance(source, to=CountRoutes.verb)
    if len(instance.placed):
        raise InputError("paths takes no pieces placed beforehand: make their cells holes")
    if instance.rules:
        raise InputError("paths takes a board, and no rules, since those are about pieces")
    spec = RouteSpec(kind, tuple(end for end in ends if end is not None), loops, nesting)
    spec.check(instance.board)
    return instance, spec
