"""PySAT's back ends, and the options that each takes."""

import re
from functools import cache
from pathlib import Path

from pysat.solvers import SolverNames

from tilesat.settings import Setting

#: Each back end by each of its aliases.
BACKENDS = {
    alias: name
    for name, aliases in vars(SolverNames).items()
    if not name.startswith("_")
    for alias in (name, *aliases)
}
#: Those that take "at most k" as it is.
WITH_CARDINALITY = ("gluecard3", "gluecard4", "minicard")

_GLUCOSE = {
    "rnd_seed": Setting(1, least=1),
    "rnd_freq": Setting(0.0, least=0, most=1),
    **dict.fromkeys(("rnd_pol", "rnd_init_act", "rnd_first_descent"), Setting(False)),
}


@cache
def options_of(backend: str) -> dict[str, Setting]:
    """Return the options that PySAT can pass to a back end.

    >>> options_of("cadical195")["phase"].range
    'a whole number, at least 0 and at most 1'
    """
    if backend == "glucose42":
        return _GLUCOSE
    sections = Path(__file__).with_name("cadical-options.txt").read_text().split("\n[")[1:]
    return {
        name: Setting(0, least=int(float(least)), most=int(float(most)))
        for section in sections
        if backend in section.partition("]")[0].split()
        for name, least, most in re.findall(r"(\w+)=(\S+)\.\.(\S+)", section)
    }
