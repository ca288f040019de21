"""The formulas that a user has asked for, in labels and titles. All other text stays text."""

import re
from collections.abc import Iterable, Iterator

from tilesat.errors import InputError, printable

_FORMULA = re.compile(r"\$[^$]+\$")


class Mathematics:
    """What stands between dollar signs in some ``texts`` of the user's own."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.formulas: set[str] = set()
        for text in map(printable, texts):
            if "$" in _FORMULA.sub("", text):
                raise InputError(f"the dollar signs in {text!r} do not pair up")
            self.formulas.update(_FORMULA.findall(text))

    def split(self, text: str) -> Iterator[tuple[str, bool]]:
        """Yield the pieces of a text, each with whether it is one of the formulas.

        >>> list(Mathematics(["$k=2$"]).split("$x$ or $k=2$"))
        [('$x$ or ', False), ('$k=2$', True)]
        """
        pattern = "|".join(map(re.escape, self.formulas))
        for piece in re.split(f"({pattern})", text) if self.formulas else [text]:
            if piece:
                yield piece, piece in self.formulas
