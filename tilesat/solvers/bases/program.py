"""The base of the solvers that hand a file to an outside program.

The program is in its worker's process group. So the SIGINT that cuts a run off reaches it, and
makes it print its statistics, and the kill that follows ends it with all its children.
"""

import hashlib
import math
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, NamedTuple

from tilesat.cover.exact_cover import Placements
from tilesat.encodings.shuffling import Shuffle
from tilesat.errors import BudgetSpent, InputError, LimitReached, SolverError
from tilesat.files import decode
from tilesat.formats.dimacs import read_solver_output
from tilesat.model import Instance, Optimize, Question, Tiling, Untileable
from tilesat.runtime.worker import die_with_parent, when_cut_off
from tilesat.solvers import Run, Setting, Solver
from tilesat.solvers.contract import cost_bound

PROGRAM_SETTINGS = {
    "program": Setting("", "a name on PATH, or a path"),
    "args": Setting("", "its arguments, split as by a shell; %seed, %conflicts, %input, %output"),
}

_STATISTIC = re.compile(
    r"^(?:c )?(conflicts|decisions|choices|propagations|restarts)[ \t]*:?[ \t]+(\d{1,18})\b",
    re.MULTILINE | re.IGNORECASE,
)
#: The exit statuses of the competitions. Some solvers exit with 0 whatever they found, and 30 says
#: that a model is the best or the only one.
_EXITS = {True: (0, 10, 30), False: (0, 20)}
#: What ``%conflicts`` stands for if there is no budget: the most that a C ``int`` holds.
_NO_BUDGET = 2**31 - 1


class ProgramOutput(NamedTuple):
    """A program's exit status, all that it ``printed``, and the text that holds its ``answer``."""

    status: int
    printed: str
    answer: str


class ProgramSolver(Solver):
    """It runs ``PROGRAM ARGS INPUT``, unless the arguments say where ``%input`` goes."""

    features = frozenset()
    counts_conflicts = True
    main_setting = "program"
    #: How the input file's name ends, and a program that reads it.
    suffix: ClassVar[str]
    example: ClassVar[str]

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.program = os.path.expanduser(self.settings["program"])  # noqa: PTH111 (keeps ./)
        self.arguments = self.words("args")

    def words(self, setting: str) -> list[str]:
        """Return a setting, split as by a shell."""
        try:
            return shlex.split(self.settings[setting])
        except ValueError as error:
            raise InputError(f"{self.name}: cannot read {setting}: {error}") from None

    def why_not(self, instance: Instance, question: Question) -> str | None:
        if not self.program:
            return f"it needs the name of a program, as in {self.name}:{self.example}"
        if not shutil.which(self.program):
            return f"there is no program {self.program} that can be run"
        if isinstance(question, Optimize) and cost_bound(instance, question) > self.greatest_cost:
            return f"the weights are too large for {Path(self.program).name}"
        return None

    def why_no_budget(self) -> str | None:
        if "%conflicts" in self.settings["args"]:
            return None
        return "its args must pass the budget on, as in dimacs:cadical,args=-c %conflicts"

    def versions(self) -> dict[str, str]:
        path = shutil.which(self.program)
        if path is None or not os.access(path, os.R_OK):
            return {}
        return {self.settings["program"]: _hash_of(path, Path(path).stat().st_ctime_ns)}

    def shuffle(self, n_variables: int, run: Run) -> Shuffle:
        """Return the order in which to write a problem, for a program that is given no seed."""
        return Shuffle(n_variables, 0 if "%seed" in self.settings["args"] else run.seed)

    @property
    def greatest_cost(self) -> float:
        """The cost that the program is known not to manage beyond."""
        return 2**31 - 1 if Path(self.program).name.startswith("clasp") else math.inf

    def call(
        self, text: Iterable[str], run: Run, last: Iterable[str] = ("%input",), options: str = ""
    ) -> ProgramOutput:
        """Run the program on a text, which is its standard input too, and record its statistics.

        The words of ``last`` are added, except for placeholders that the arguments already have.
        ``%options`` stands for a file that holds the ``options``.
        """
        given = " ".join(self.arguments)
        words = [*self.arguments, *(w for w in last if not (w.startswith("%") and w in given))]
        with TemporaryDirectory(prefix="tilesat-") as folder:
            run.send("scratch", folder)
            problem, result, log = (Path(folder, name) for name in ("input", "output", "log"))
            problem = problem.with_suffix(self.suffix)
            with run.encoding(), problem.open("w") as stream:
                stream.writelines(text)
            values = {"seed": run.seed, "conflicts": run.conflicts or _NO_BUDGET}
            places = values | {
                "input": problem,
                "output": result,
                "options": Path(folder, "options"),
            }
            Path(folder, "options").write_text(options)
            filled = [
                re.sub(f"%({'|'.join(places)})", lambda m: str(places[m[1]]), w) for w in words
            ]
            result.touch()
            status = _call([self.program, *filled], problem, log)
            printed = decode(log.read_bytes())
            answer = decode(result.read_bytes()) if "%output" in " ".join(words) else printed
        stats = {name.lower(): int(number) for name, number in _STATISTIC.findall(printed)}
        run.record(**{name.replace("choices", "decisions"): n for name, n in stats.items()})
        return ProgramOutput(status, printed, answer)

    def failure(self, output: ProgramOutput, run: Run) -> SolverError | BudgetSpent:
        """Return the error for a program that gave no answer."""
        status = output.status
        if run.conflicts and "%conflicts" in self.settings["args"] and status == 0:
            return BudgetSpent(f"undecided after {run.conflicts:,} conflicts")
        how = f"by signal {-status}" if status < 0 else f"with status {status}"
        lines = output.printed.strip().splitlines()
        telling = [line for line in lines if "error" in line.lower()] or lines
        last = "".join(f": {line[:200]}" for line in telling[-1:])
        return SolverError(f"{self.program} ended {how} and without a clear answer{last}")

    def refutation(self) -> Untileable:
        """Return the program's word that there is no solution."""
        return Untileable(f"{Path(self.program).name} found the formula unsatisfiable.")

    def packing(
        self,
        output: ProgramOutput,
        cover: Placements,
        shuffle: Shuffle,
        run: Run,
        best: bool = False,
    ) -> Tiling | Untileable:
        """Read an answer in the form of the competitions. A ``best`` one must be called optimal."""
        source = f"the output of {self.program}"
        try:
            satisfiable, model = read_solver_output(output.answer, source, improving=best)
            if satisfiable is None:  # Glucose prints its verdict, and files only the literals.
                satisfiable, printed_model = read_solver_output(output.printed, source, best)
                model = printed_model if model is None else model
        except InputError as error:
            raise SolverError(str(error)) from None
        found = None if model is None else tiling_of(shuffle.restored(model), cover)
        if best and found is not None:
            run.improved(found)
        unproved = best and satisfiable and "OPTIMUM FOUND" not in output.answer
        if satisfiable is None or unproved or output.status not in _EXITS[satisfiable]:
            raise self.failure(output, run)
        if satisfiable and found is None:
            advice = "; does it need result_file=on?" * ("result_file" in self.settings)
            raise SolverError(f"{self.program} gave no model{advice}")
        return found if satisfiable and found is not None else self.refutation()


@cache
def _hash_of(path: str, changed_at: int) -> str:
    with Path(path).open("rb") as program:
        return "sha256:" + hashlib.file_digest(program, "sha256").hexdigest()[:12]


def gave_up() -> LimitReached:
    """Return the ending of a program that stopped at a limit of its own. What it found stands."""
    return LimitReached("budget")


def tiling_of(model: Iterable[int], cover: Placements) -> Tiling:
    """Return the placements whose variables are true."""
    return cover.tiling(sorted({x - 1 for x in model if 0 < x <= cover.n_options}))


def _call(command: list[str], problem: Path, log: Path) -> int:
    with problem.open() as reading, log.open("w") as writing, when_cut_off(lambda: None):
        try:
            return subprocess.call(
                command, stdin=reading, stdout=writing, stderr=writing, preexec_fn=die_with_parent
            )
        except OSError as error:
            raise SolverError(f"cannot start {command[0]}: {error.strerror}") from None
