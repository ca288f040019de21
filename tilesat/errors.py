"""The errors that tilesat raises on purpose. Each message is fit to show to a user as it is."""

import warnings


class TilesatError(Exception):
    """Base of every deliberate error."""


class InputError(TilesatError, ValueError):
    """The input is malformed, ambiguous or past a limit. The message names cause and place."""


class UnknownKeyword(InputError, TypeError):
    """A function was given a keyword that it does not take, for which Python raises `TypeError`."""


class Declined(TilesatError):
    """The named solver does not take this question or instance."""

    def __init__(self, reason: str = "", solver: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.solver = solver

    def __str__(self) -> str:
        if self.solver:
            return f"solver {self.solver} declines: {self.reason}"
        return str(self.reason)


class BudgetSpent(Declined):
    """A solver has used up its budget. An experiment logs this as cut off, and not as declined."""


class SolverError(TilesatError):
    """A solver crashed."""


class WrongAnswer(SolverError):
    """A solver gave an answer that the checker rejects."""


class LimitReached(TilesatError):
    """A time or memory limit ended a stream of tilings before its end."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"the {self.cause} limit was reached"


def missing_extra(package: str, extra: str) -> Declined:
    """Return the error for an optional package that is not installed."""
    return Declined(
        f"this needs the package {package}: run `pip install '.[{extra}]'` in a clone of tilesat"
    )


class InputWarning(UserWarning):
    """The input was read, but part of it was skipped or had to be interpreted."""


def note(message: str) -> None:
    """Tell the user how something was read. The command prints this on standard error."""
    warnings.warn(message, InputWarning, stacklevel=2)


def shortened(text: str, width: int = 40) -> str:
    """Return a text cut to a length that suits a message."""
    return text if len(text) <= width else text[: width - 3] + "..."


def printable(text: str) -> str:
    """Return a text with every control character replaced, so that it is safe to show."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else "?" for character in text)
