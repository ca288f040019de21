"""The base of the solvers that hand a file to an outside program.

The program is in its worker's process group. So the SIGINT that cuts a run off reaches it, and
makes it print its statistics, and the kill that follows ends it with all its children.
"""

import math
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, NamedTuple

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.encodings.shuffling import Shuffle
from tilesat.errors import BudgetSpent, InputError, LimitReached, SolverError
from tilesat.files import decode
from tilesat.formats.dimacs import SolverOutput, read_solver_output
from tilesat.model import Array, Question, Untileable
from tilesat.runtime.events import MadeScratch
from tilesat.runtime.inside_worker import die_with_parent, when_cut_off
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.builds import build_of, version_of
from tilesat.solvers.bases.cover import CoverSolver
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
_EXITS_WITH_A_MODEL = (0, 10, 30)
_EXITS_WITHOUT = (0, 20)
_LARGEST_C_INT = 2**31 - 1
#: A model has been found, and the search is complete.
_EXIT_OPTIMAL = 30


class ProgramOutput(NamedTuple):
    """A program's exit status, all that it ``printed``, and the text that holds its ``answer``."""

    status: int
    printed: str
    answer: str


class ProgramSolver(CoverSolver):
    """A `CoverSolver` that writes a cover as text, and has `call` run a program on it.

    `call` runs ``PROGRAM ARGS INPUT``, unless the arguments say where ``%input`` goes.
    """

    features = frozenset()
    counts_conflicts = True
    defaults: ClassVar = PROGRAM_SETTINGS
    main_setting = "program"
    #: How the input file's name ends.
    suffix: ClassVar[str] = ".txt"
    #: A program that reads such a file, to be named in a message.
    example: ClassVar[str] = "PROGRAM"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.program = os.path.expanduser(self.settings["program"])  # noqa: PTH111 (keeps ./)
        self.program_name = Path(self.program).name
        self.arguments = self.words("args")
        #: Where the program runs, and so where paths in its arguments start.
        self.folder = Path()

    def move_to(self, folder: Path) -> None:
        """Have the paths of the program and in its arguments start at an absolute folder.

        The settings keep them as they were written, so that all machines log one strategy.
        """
        self.folder = folder
        if os.sep in self.program:
            self.program = str(folder / self.program)

    def words(self, setting: str) -> list[str]:
        """Return a setting, split as by a shell."""
        try:
            return shlex.split(self.settings[setting])
        except ValueError as error:
            raise InputError(f"{self.name}: cannot read {setting}: {error}") from None

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        if not self.program:
            return f"it needs the name of a program, as in {self.name}:{self.example}"
        if not shutil.which(self.program):
            return f"there is no program {self.program} that can be run"
        if cost_bound(instance, question) > self.greatest_cost():
            return f"the weights are too large for {self.program_name}"
        return super().why_not(instance, question)

    def greatest_cost(self) -> float:
        """Return the greatest cost that the program can handle, as far as is known."""
        return _LARGEST_C_INT if self.program_name.startswith("clasp") else math.inf

    def budget_obstacle(self) -> str | None:
        if "%conflicts" in self.settings["args"]:
            return None
        return "its args must pass the budget on, as in dimacs:cadical,args=-c %conflicts"

    def versions(self) -> dict[str, str]:
        build = build_of(self.program)
        if build is None:
            return {}
        version = version_of(build)
        described = f"{version}, {build.hash}" if version else build.hash
        return {self.settings["program"]: described}

    def outside_code(self) -> str | None:
        build = build_of(self.program)
        return build.hash if build else None

    def shuffle(self, n_variables: int, run: Run) -> Shuffle:
        """Return a shuffle by the run's seed. It changes nothing if ``%seed`` passes that on."""
        return Shuffle(n_variables, 0 if "%seed" in self.settings["args"] else run.seed)

    def call(
        self, text: Iterable[str], run: Run, last: Iterable[str] = ("%input",), options: str = ""
    ) -> ProgramOutput:
        """Run the program on a text, which is its standard input too, and record its statistics.

        The words of ``last`` follow the user's arguments, except for placeholders that those have.
        ``%options`` stands for a file that holds the ``options``.
        """
        words = list(self.arguments)
        for word in last:
            is_given_already = word.startswith("%") and word in self.settings["args"]
            if not is_given_already:
                words.append(word)
        with TemporaryDirectory(prefix="tilesat-") as scratch:
            run.report(MadeScratch(scratch))
            files = {name: Path(scratch, name) for name in ("output", "options")}
            files["input"] = Path(scratch, "input" + self.suffix)
            log = Path(scratch, "log")
            with run.encoding(), files["input"].open("w") as stream:
                stream.writelines(text)
            files["options"].write_text(_filled(options, files))
            files["output"].touch()

            numbers = {"seed": run.seed, "conflicts": run.conflicts or _LARGEST_C_INT}
            arguments = [_filled(word, {**files, **numbers}) for word in words]
            status = _run([self.program, *arguments], files["input"], log, self.folder)

            printed = decode(log.read_bytes())
            answers_in_a_file = any("%output" in word for word in words)
            answer = decode(files["output"].read_bytes()) if answers_in_a_file else printed
        run.record(**_statistics(printed))
        return ProgramOutput(status, printed, answer)

    def failure(self, output: ProgramOutput, run: Run) -> SolverError | BudgetSpent:
        """Return the error for a program that gave no answer."""
        had_a_budget = run.conflicts and "%conflicts" in self.settings["args"]
        if had_a_budget and output.status == 0:
            return BudgetSpent(f"undecided after {run.conflicts:,} conflicts")
        how = f"by signal {-output.status}" if output.status < 0 else f"with status {output.status}"
        message = f"{self.program} ended {how} and without a clear answer"
        lines = output.printed.strip().splitlines()
        telling = [line for line in lines if "error" in line.lower()] or lines
        return SolverError(f"{message}: {telling[-1][:200]}" if telling else message)

    def refutation(self) -> Untileable:
        """Return the refutation that rests on the program's verdict alone."""
        return Untileable(f"{self.program_name} found the formula unsatisfiable.")

    def solution_in(
        self, output: ProgramOutput, cover: ExactCover, shuffle: Shuffle, run: Run, *, best: bool
    ) -> Array | Untileable:
        """Read an answer in the SAT, MaxSAT and pseudo-Boolean competitions' ``s`` and ``v`` lines.

        With ``best``, a model is only an improvement unless the program calls it optimal.
        """
        satisfiable, model = self._verdict_and_model(output, improving=best)
        options = None if model is None else cover.options_in(shuffle.restored(model))
        if best and options is not None:
            run.improved(options)
        # clasp says only SATISFIABLE if its preprocessing leaves nothing to optimise.
        is_called_optimal = "OPTIMUM FOUND" in output.answer or output.status == _EXIT_OPTIMAL
        is_unproved = best and satisfiable and not is_called_optimal
        usual_exits = _EXITS_WITH_A_MODEL if satisfiable else _EXITS_WITHOUT
        if satisfiable is None or is_unproved or output.status not in usual_exits:
            raise self.failure(output, run)
        if not satisfiable:
            return self.refutation()
        if options is None:
            advice = "; does it need result_file=on?" if "result_file" in self.settings else ""
            raise SolverError(f"{self.program} gave no model{advice}")
        return options

    def _verdict_and_model(self, output: ProgramOutput, *, improving: bool) -> SolverOutput:
        source = f"the output of {self.program}"
        try:
            filed = read_solver_output(output.answer, source, improving=improving)
            if filed.satisfiable is not None:
                return filed
            # Glucose prints its verdict, and writes only the literals to the result file.
            printed = read_solver_output(output.printed, source, improving=improving)
        except InputError as error:
            raise SolverError(str(error)) from None
        return printed if filed.model is None else printed._replace(model=filed.model)


def gave_up() -> LimitReached:
    """Return the exception for a program that stopped at its own limit. What it found stands."""
    return LimitReached("budget")


def _filled(word: str, values: Mapping[str, object]) -> str:
    """Return an argument with its placeholders, such as ``%seed``, filled in."""
    placeholder = re.compile(f"%({'|'.join(values)})")
    return placeholder.sub(lambda match: str(values[match[1]]), word)


def _statistics(printed: str) -> dict[str, int]:
    stats = {name.lower(): int(number) for name, number in _STATISTIC.findall(printed)}
    if "choices" in stats:  # That is clasp's word.
        stats["decisions"] = stats.pop("choices")
    return stats


def _run(command: list[str], problem: Path, log: Path, folder: Path) -> int:
    """Run a command in a folder, and return its exit status.

    The empty handler lets this process outlive the SIGINT of a cut-off, and read the statistics.
    """
    is_on_this_machine = folder.is_dir()  # A cluster's workers may not share the caller's folders.
    with problem.open() as reading, log.open("w") as writing, when_cut_off(lambda: None):
        try:
            return subprocess.call(
                command,
                cwd=folder if is_on_this_machine else None,
                stdin=reading,
                stdout=writing,
                stderr=writing,
                preexec_fn=die_with_parent,
            )
        except OSError as error:
            raise SolverError(f"cannot start {command[0]}: {error.strerror}") from None
