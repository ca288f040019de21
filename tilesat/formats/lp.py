"""A 0-1 linear program in the LP format of CPLEX, which MIP solvers read.

Readers differ on empty sums and on constants in the objective. So both are written with a variable
``one``, which a constraint holds at 1.
"""

from collections.abc import Iterable, Mapping

from tilesat.encodings.linear import LinearProgram

_WORDS_A_LINE = 10


def lp_text(
    program: LinearProgram,
    objective: Mapping[int, int],
    constant: int,
    maximize: bool,
    comments: Iterable[str],
) -> str:
    """Return the LP file. The objective is ``constant`` plus a coefficient for each variable."""
    sides = [
        (terms, sense, bound)
        for terms, low, high in program.rows
        for sense, bound in ([("=", low)] if low == high else [(">=", low), ("<=", high)])
        if bound is not None
    ]
    lines = [
        *(f"\\ {line}" for line in comments),
        "Maximize" if maximize else "Minimize",
        f" value: {_wrapped([f'{constant:+} one', *_terms(objective)])}",
        "Subject To",
        " c0: +1 one = 1",
        *(
            f" c{number}: {_wrapped(_terms(terms) or ['+0 one'])} {sense} {bound}"
            for number, (terms, sense, bound) in enumerate(sides, 1)
        ),
        "Binary",
        f" {_wrapped(['one', *(f'x{x}' for x in range(1, program.n_variables + 1))])}",
        "End",
    ]
    return "".join(f"{line}\n" for line in lines)


def _terms(coefficients: Mapping[int, int]) -> list[str]:
    return [f"{coefficient:+} x{x}" for x, coefficient in coefficients.items()]


def _wrapped(words: list[str]) -> str:
    starts = range(0, len(words), _WORDS_A_LINE)
    return "\n  ".join(" ".join(words[at : at + _WORDS_A_LINE]) for at in starts)
