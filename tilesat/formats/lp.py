"""A 0-1 linear program in the LP format of CPLEX, which MIP solvers read.

Readers differ on empty sums and on constants in the objective. So both are written with a variable
``one``, which a constraint holds at 1.
"""

from collections.abc import Iterable, Iterator, Mapping

from tilesat.encodings.linear import LinearProgram

#: Readers limit the length of a line, so a long sum is broken after so many terms.
_WORDS_A_LINE = 10


def lp_text(
    program: LinearProgram,
    objective: Mapping[int, int],
    constant: int,
    *,
    maximize: bool,
    comments: Iterable[str],
) -> str:
    """Return the LP file. The objective is ``constant`` plus a coefficient for each variable."""
    value = [f"{constant:+} one", *_terms(objective)]
    variables = [f"x{variable}" for variable in range(1, program.n_variables + 1)]
    lines = [f"\\ {comment}" for comment in comments]
    lines += ["Maximize" if maximize else "Minimize", f" value: {_wrapped(value)}"]
    lines += ["Subject To", " c0: +1 one = 1"]
    lines += [f" c{number}: {text}" for number, text in enumerate(_constraints(program), 1)]
    lines += ["Binary", f" {_wrapped(['one', *variables])}", "End"]
    return "".join(f"{line}\n" for line in lines)


def _constraints(program: LinearProgram) -> Iterator[str]:
    """Yield each row as an equation, or as an inequality for each side that can bind."""
    for coefficients, least, most in program.rows:
        total = _wrapped(_terms(coefficients)) if coefficients else "+0 one"
        if least is not None and least == most:
            yield f"{total} = {least}"
            continue
        if least is not None:
            yield f"{total} >= {least}"
        if most is not None:
            yield f"{total} <= {most}"


def _terms(coefficients: Mapping[int, int]) -> list[str]:
    return [f"{coefficient:+} x{variable}" for variable, coefficient in coefficients.items()]


def _wrapped(words: list[str]) -> str:
    starts = range(0, len(words), _WORDS_A_LINE)
    return "\n  ".join(" ".join(words[start : start + _WORDS_A_LINE]) for start in starts)
