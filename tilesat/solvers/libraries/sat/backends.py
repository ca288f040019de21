"""PySAT's back ends, the options that each takes, and their statistics."""

import contextlib
import re
from functools import cache
from pathlib import Path

from pysat.solvers import Solver as Backend
from pysat.solvers import SolverNames

from tilesat.runtime.run import Run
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
#: Those that cannot both count conflicts and stop after so many.
WITHOUT_BUDGETS = ("cryptosat", "kissat404", "lingeling")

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
    # Each section is "[back ends]", followed by their options as "name=least..most".
    _, *sections = Path(__file__).with_name("cadical-options.txt").read_text().split("\n[")
    options = {}
    for section in sections:
        backends, _, ranges = section.partition("]")
        if backend in backends.split():
            for name, least, most in re.findall(r"(\w+)=(\S+)\.\.(\S+)", ranges):
                options[name] = Setting(0, least=int(float(least)), most=int(float(most)))
    return options


class Recorder:
    """Passes on a back end's running totals: after solves 1, 2, 4, 8 and so on, and when closed.

    PySAT turns the SIGINT that cuts a run off into an exception, so `close` can be called then too.
    """

    def __init__(self, backend: Backend, run: Run) -> None:
        self.backend = backend
        self.run = run
        self.solves = 0
        self.sent: dict[str, int] = {}

    def solved(self) -> None:
        """Count a solve. Under a budget of conflicts, each one is reported."""
        self.solves += 1
        if self.run.conflicts or self.solves.bit_count() == 1:
            self.close()

    def close(self) -> None:
        """Report the statistics gained since the last report. It may be called again and again."""
        with contextlib.suppress(NotImplementedError):
            before = self.sent
            self.sent = self.backend.accum_stats() or {}
            self.run.record(**{key: n - before.get(key, 0) for key, n in self.sent.items()})
