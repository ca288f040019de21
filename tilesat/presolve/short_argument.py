"""Refutations that are far shorter than a proof, and how they are put into words."""

from dataclasses import replace

from tilesat.cover.placing import placements
from tilesat.model import Instance, Tiling, Untileable, two_bars
from tilesat.presolve.split import split
from tilesat.runtime import clock

#: Both the LP and `centre` refute a board by weights on its cells. The LP's weights are easier to
#: read, but on more cells than this it is slower than most refutations, so two bars get `centre`.
_LP_AREA = 1_000


def short_argument(instance: Instance, memory: float) -> tuple[Untileable, Tiling] | None:
    """Look for a refutation by presolve, or by weights on cells.

    Return it with the forced tiles that it assumes, or ``None`` if none is found.
    """
    presolved = split(instance)
    if presolved.refutation:
        return presolved.refutation, presolved.forced
    with clock.importing():
        from tilesat.presolve.centre import centre
        from tilesat.presolve.linear import by_weights

    cover = placements(instance)
    if instance.board.area > _LP_AREA and two_bars(instance):
        _, refutation = centre(cover, memory)
    else:
        refutation = by_weights(cover)
    return (refutation, Tiling()) if refutation else None


def in_words(refutation: Untileable, forced: Tiling) -> Untileable:
    """Return a refutation without its certificate, and with the ``forced`` tiles in its reason.

    The ``refutation`` that is given is about what is left once those tiles are down.
    """
    reason = refutation.reason
    if len(forced):
        tiles = (
            "one placement that is" if len(forced) == 1 else f"{len(forced)} placements that are"
        )
        reason = f"Lay the {tiles} the only way left to cover some cell. {reason}"
    return replace(refutation, reason=reason, certificate=None)
