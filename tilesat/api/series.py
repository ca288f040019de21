"""The counts of a strip for every length."""

from __future__ import annotations

from typing import Unpack, cast

from tilesat.api.options import Options, request
from tilesat.errors import InputError
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.model.questions import CountByLength
from tilesat.model.results import Unknown
from tilesat.model.series import Series
from tilesat.pipeline.request import perform

_LONGEST = 100_000


def series(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    step: int = 1,
    weighted: bool = False,
    recurrence: bool = True,
    **limits: Unpack[Options],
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
    instance = load(board, pieces)
    length = instance.board.size[-1]
    if not 1 <= length <= _LONGEST:
        raise InputError(
            f"a series runs along the last side, of 1 to {_LONGEST:,}, not {length:,}; "
            "`count` takes any one length"
        )
    if not (isinstance(step, int) and 1 <= step <= length):
        raise InputError(f"the step is from 1 to the board's length, {length}, not {step!r}")
    question = CountByLength(step, weighted, recurrence)
    return cast(Series | Unknown, perform(request(instance, question, limits)))
