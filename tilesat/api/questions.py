"""One function for each question about tilings.

Each takes a ``board`` (an `Instance`, a `Board`, a size such as ``"6x10"``, or a path) and
``pieces`` (specs such as ``"I3,L3:0-2"``, or `Piece` objects), and then any `Options`.
"""

import secrets
from collections.abc import Generator
from dataclasses import replace
from typing import Unpack, cast

from tilesat.api.options import Options, result_of, stream_of
from tilesat.api.proofs import write_proof
from tilesat.errors import InputError
from tilesat.files import StrPath
from tilesat.formats.load import BoardLike, PiecesLike, load, load_instance
from tilesat.guard import guarding_inputs
from tilesat.model import (
    Backbone,
    Count,
    CountByLength,
    Counted,
    Distinct,
    Enumerate,
    Estimate,
    Estimated,
    FindBackbone,
    FindMarginals,
    Goal,
    Marginals,
    Optimal,
    Optimize,
    Prove,
    Sample,
    Series,
    Solve,
    Tileable,
    Tiling,
    Unknown,
    Untileable,
)
from tilesat.model.questions import ProofFormat
from tilesat.pipeline.proofs import certificate_of

#: The most terms of a series.
_LONGEST = 100_000


@guarding_inputs()
def solve(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    certify: bool = False,
    core: bool = False,
    proof: StrPath | None = None,
    **options: Unpack[Options],
) -> Tileable | Untileable | Unknown:
    """Find one tiling, or say why there is none; with ``certify``, in a form that `verify` checks.

    ``core`` adds to a refutation a minimal set of cells that cannot all be covered. ``proof`` is
    a file for the proof of a refutation: in LRAT if it is named ``.lrat``, and otherwise in DRAT.
    That is made under the same limits again, and `LimitReached` is raised if they end it.

    >>> solve("4x6", "I3").status
    'tileable'
    >>> solve("1x3", "I2", core=True).core
    ((0, 0), (0, 2))
    """
    result = result_of(load(board, pieces), Solve(certify=certify, core=core), options)
    if proof is not None and isinstance(result, Untileable):
        write_proof(result, proof, options)
    return cast(Tileable | Untileable | Unknown, result)


def prove(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    format: ProofFormat = "drat",
    **options: Unpack[Options],
) -> Tileable | Untileable | Unknown:
    """Like `solve`, but without presolve, and the certificate of a refutation is a proof.

    A ``"drat"`` proof is about the solver's own formula, and an ``"lrat"`` one about the plain CNF.

    >>> prove("3x3", "I2").certificate["proof"][-1]
    '0'
    """
    result = result_of(load(board, pieces), Prove(format), options)
    if isinstance(result, Untileable):
        return replace(result, certificate=certificate_of(result), proof=None)
    return cast(Tileable | Unknown, result)


def count(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    mod: int | None = None,
    distinct: Distinct | None = None,
    maximal: bool = False,
    weighted: bool = False,
    by: str | None = None,
    **options: Unpack[Options],
) -> Counted | Unknown:
    """Count the tilings exactly, or modulo ``mod``.

    ``distinct`` counts up to symmetry. ``maximal`` counts the packings to which no piece can
    be added. ``weighted`` sums the products of the pieces' weights. ``by`` names a piece, and the
    result then also has a count for each number of its copies.

    >>> count("8x8", "I2").count
    12988816
    >>> count("2x2", "I1,I2", by="I2").by
    {0: 1, 1: 4, 2: 2}
    """
    question = Count(mod=mod, weighted=weighted, maximal=maximal, distinct=distinct, by=by)
    return cast(Counted | Unknown, result_of(load(board, pieces), question, options))


def estimate(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    error: float = Estimate.error,
    seed: int | None = None,
    maximal: bool = False,
    weighted: bool = False,
    **options: Unpack[Options],
) -> Estimated | Counted | Unknown:
    """Estimate the count, until its 95% interval is within a factor of 1 + ``error``.

    The result is `Counted` if the exact count turns up. At a limit it is a wider estimate, which
    names the limit as its ``cause``; or `Unknown`, if no interval can be trusted yet.

    >>> low, high = estimate("27x27", "I3", error=0.5, seed=1).interval
    >>> low < 47.237 < high
    True
    """
    question = Estimate(error, _seed(seed), weighted=weighted, maximal=maximal)
    return cast(Estimated | Counted | Unknown, result_of(load(board, pieces), question, options))


def marginals(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    error: float = FindMarginals.error,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Marginals | Untileable | Unknown:
    """Find the share of the tilings that use each placement: exactly, or else within ``error``.

    >>> (3 * marginals("2x3", "I2").p).round(9).tolist()
    [1.0, 1.0, 1.0, 1.0, 2.0, 1.0, 2.0]
    """
    result = result_of(load(board, pieces), FindMarginals(error, _seed(seed)), options)
    return cast(Marginals | Untileable | Unknown, result)


def backbone(
    board: BoardLike, pieces: PiecesLike = None, **options: Unpack[Options]
) -> Backbone | Untileable | Unknown:
    """Find the placements that every tiling uses, and those that none does.

    >>> list(backbone("1x4", "I2").never)
    [Tile(piece='I2', cells=((0, 1), (0, 2)))]
    """
    result = result_of(load(board, pieces), FindBackbone(), options)
    return cast(Backbone | Untileable | Unknown, result)


def _seed(given: int | None) -> int:
    return secrets.randbits(64) if given is None else given


def tilings(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    limit: int | None = None,
    distinct: Distinct | None = None,
    **options: Unpack[Options],
) -> Generator[Tiling, None, None]:
    """Yield the tilings as they are found. A time or memory limit raises `LimitReached`.

    >>> len(list(tilings("2x3", "I2")))
    3
    """
    return stream_of(load(board, pieces), Enumerate(limit, distinct), options)


def sample(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    n: int = 1,
    seed: int | None = None,
    approximate: bool = False,
    **options: Unpack[Options],
) -> Generator[Tiling, None, None]:
    """Yield ``n`` independent, exactly uniform tilings, or nothing if there is no tiling.

    With ``approximate``, a board that is too wide for that gives `NearlyUniform` tilings.

    >>> list(sample("4x4", "I2", n=3, seed=1)) == list(sample("4x4", "I2", n=3, seed=1))
    True
    """
    question = Sample(n, _seed(seed), approximate)
    return stream_of(load(board, pieces), question, options)


def optimize(
    board: BoardLike, pieces: PiecesLike = None, *, goal: Goal, **options: Unpack[Options]
) -> Optimal | Untileable | Unknown:
    """Find a best packing. A run that is cut off gives its best packing so far, and bounds.

    >>> optimize("5x5", "O4", goal="max-cover").value
    16
    """
    result = result_of(load(board, pieces), Optimize(goal), options)
    return cast(Optimal | Untileable | Unknown, result)


def series(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    step: int = 1,
    weighted: bool = False,
    recurrence: bool = True,
    **options: Unpack[Options],
) -> Series | Unknown:
    """Count the tilings of a board's first column, first two columns, and so on to all of them.

    With ``step``, term ``n`` is the count for ``step * n`` columns. The minimal ``recurrence``
    holds for every length, however few terms are asked for.

    >>> found = series("3x10", "I2", step=2)
    >>> found.counts
    (3, 11, 41, 153, 571)
    >>> print(found.recurrence)
    a(n) = 4*a(n-1) - a(n-2) for n >= 2
    """
    instance = load_instance(board, pieces, to=CountByLength.verb)
    length = instance.board.size[-1]
    if not 1 <= length <= _LONGEST:
        raise InputError(
            f"a series runs along the last side, of 1 to {_LONGEST:,}, not {length:,}; "
            "`count` takes any one length"
        )
    if not (isinstance(step, int) and 1 <= step <= length):
        raise InputError(f"the step is from 1 to the board's length, {length}, not {step!r}")
    question = CountByLength(step, weighted, recurrence)
    return cast(Series | Unknown, result_of(instance, question, options))
