"""Any SAT solver that is a program: ``dimacs:cadical``, ``dimacs:/opt/mine,args=--seed=%seed``.

The formula and the output pass through files without names, which vanish however the run ends.
The program is in its worker's process group, so that the kill which ends a run ends it too, with
the children of any wrapper script.
"""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, ClassVar

from tilesat.encodings.placing import placements
from tilesat.errors import InputError, SolverError
from tilesat.formats.dimacs import clause_lines, header_line, read_solver_output
from tilesat.model import Instance, Question, Solve, Tiling, Untileable
from tilesat.runtime.worker import die_with_parent
from tilesat.solvers import Run, Setting
from tilesat.solvers.cnf_solver import CnfSolver, cnf_settings

_STATISTIC = re.compile(r"^(?:c )?(conflicts|decisions|propagations|restarts) *: +(\d+)\b", re.M)
#: The exit statuses of the SAT competition. Some solvers exit with 0 whatever they found, and
#: clasp with 30 when it has found a model and knows that there is no other.
_EXITS = {True: (0, 10, 30), False: (0, 20)}


class DimacsSolver(CnfSolver):
    """Runs ``PROGRAM ARGS FORMULA``, and reads the answer in the SAT competition's form.

    With ``result_file`` the answer is read from a file named after the formula, as MiniSat wants.
    """

    name = "dimacs"
    summary = "an outside SAT solver that reads DIMACS, such as dimacs:cadical"
    questions = frozenset({"solve"})
    features = frozenset()
    defaults: ClassVar = {
        "program": Setting("", "a name on PATH, or a path"),
        "args": Setting("", "its arguments, split as by a shell; %seed becomes the seed"),
        **cnf_settings(),
        "result_file": Setting(
            "auto",
            "name an output file after the formula; auto does so for minisat and glucose",
            {
                "auto": "auto",
                "on": "on",
                "true": "on",
                "1": "on",
                "off": "off",
                "false": "off",
                "0": "off",
            },
        ),
    }
    main_setting = "program"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.program = os.path.expanduser(self.settings["program"])  # noqa: PTH111 (keeps ./)
        try:
            self.arguments = shlex.split(self.settings["args"])
        except ValueError as error:
            raise InputError(f"dimacs: cannot read args: {error}") from None
        wants_file = Path(self.program).name.lower().startswith(("minisat", "glucose"))
        self.result_file = {"auto": wants_file, "on": True}.get(self.settings["result_file"], False)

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
            cnf = self.cnf(cover, run)
            with run.encoding():
                formula.write(header_line(cnf))
                formula.writelines(clause_lines(cnf))
                formula.seek(0)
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
    try:
        return subprocess.call(
            command + [f"/dev/fd/{handle}" for handle in handles],
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.STDOUT,
            pass_fds=handles,
            preexec_fn=die_with_parent,
        )
    except OSError as error:
        raise SolverError(f"cannot start {command[0]}: {error.strerror}") from None


def _content(file: IO[str]) -> str:
    file.seek(0)
    return file.read()


SOLVER = DimacsSolver
