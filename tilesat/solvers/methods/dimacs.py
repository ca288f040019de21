"""Any SAT solver that is a program: ``dimacs:cadical``, ``dimacs:/opt/mine,args=--seed=%seed``.

The formula and the output pass through files without names, which vanish however the run ends.
The program runs in a process group beside a guard that waits on a pipe from this process. If this
process dies, the pipe closes and the guard kills the group, wrapper scripts' children included.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, ClassVar

from tilesat.encodings.cnf import check_encodings, encode
from tilesat.encodings.cover import placements
from tilesat.errors import InputError, SolverError
from tilesat.formats.dimacs import clause_lines, header_line, read_solver_output
from tilesat.model.instance import Instance
from tilesat.model.questions import Question, Solve
from tilesat.model.results import Untileable
from tilesat.model.tiling import Tiling
from tilesat.solvers.base import Solver, converted
from tilesat.solvers.run import Run

_STATISTIC = re.compile(r"^(?:c )?(conflicts|decisions|propagations|restarts) *: +(\d+)\b", re.M)
#: The exit statuses of the SAT competition. Some solvers exit with 0 whatever they found, and
#: clasp with 30 when it has found a model and knows that there is no other.
_EXITS = {True: (0, 10, 30), False: (0, 20)}


class DimacsSolver(Solver):
    """Runs ``PROGRAM ARGS FORMULA``, and reads the answer in the SAT competition's form.

    With ``result_file`` the answer is read from a file named after the formula, as MiniSat wants.
    """

    name = "dimacs"
    summary = "an outside SAT solver that reads DIMACS, such as dimacs:cadical"
    questions = frozenset({"solve"})
    defaults: ClassVar = {
        "program": "",
        "args": "",
        "encoding": "pairwise",
        "count_encoding": "",
        "result_file": "auto",
    }
    main_setting = "program"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.encodings = self.settings["encoding"], self.settings["count_encoding"] or None
        check_encodings(*self.encodings)
        self.program = os.path.expanduser(self.settings["program"])  # noqa: PTH111 (keeps ./)
        try:
            self.arguments = shlex.split(self.settings["args"])
        except ValueError as error:
            raise InputError(f"dimacs: cannot read args: {error}") from None
        if self.settings["result_file"] == "auto":
            self.result_file = Path(self.program).name.lower().startswith(("minisat", "glucose"))
        else:
            self.result_file = converted("dimacs: result_file", self.settings["result_file"], False)

    def why_not(self, instance: Instance, question: Question) -> str | None:
        if not self.program:
            return "it needs the name of a program, as in dimacs:cadical"
        if not shutil.which(self.program):
            return f"there is no program {self.program} that can be run"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        with (
            TemporaryFile("w+") as formula,
            TemporaryFile("w+", errors="replace") as result,
            TemporaryFile("w+", errors="replace") as printed,
        ):
            with run.encoding():
                cover = placements(instance)
                cnf = encode(cover, *self.encodings)
                formula.write(header_line(cnf))
                formula.writelines(clause_lines(cnf))
                formula.seek(0)
            run.record(variables=cnf.n_variables, clauses=cnf.n_clauses)
            arguments = [word.replace("%seed", str(run.seed)) for word in self.arguments]
            files = [formula, result] if self.result_file else [formula]
            status = _call([self.program, *arguments], files, printed)
            output = _content(printed)
            answer = _content(result) if self.result_file else output
        run.record(**{name: int(number) for name, number in _STATISTIC.findall(output)})
        model = self._model(answer, status, output)
        if model is None:
            return Untileable(f"{Path(self.program).name} found the formula unsatisfiable.")
        return cover.tiling(sorted({x - 1 for x in model if 0 < x <= cover.n_options}))

    def _model(self, answer: str, status: int, output: str) -> list[int] | None:
        """Return the model, or ``None`` if there is none. All else is the program's failure."""
        try:
            satisfiable, model = read_solver_output(answer, f"the output of {self.program}")
        except InputError as error:
            raise SolverError(str(error)) from None
        if satisfiable is None or status not in _EXITS[satisfiable]:
            how = f"by signal {-status}" if status < 0 else f"with status {status}"
            last = "".join(f": {line[:200]}" for line in output.strip().splitlines()[-1:])
            raise SolverError(f"{self.program} ended {how} and without a clear answer{last}")
        if satisfiable and model is None:
            raise SolverError(f"{self.program} gave no model; does it need result_file=on?")
        return model


def _call(command: list[str], files: Sequence[IO[str]], printed: IO[str]) -> int:
    """Run a command with the paths of some open files added, and return its exit status."""
    handles = [file.fileno() for file in files]
    watch = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
    with subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0) as guard:
        try:
            return subprocess.call(
                command + [f"/dev/fd/{handle}" for handle in handles],
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.STDOUT,
                pass_fds=handles,
                process_group=guard.pid,
            )
        except OSError as error:
            raise SolverError(f"cannot start {command[0]}: {error.strerror}") from None


def _content(file: IO[str]) -> str:
    file.seek(0)
    return file.read()


SOLVER = DimacsSolver
