"""Make the runs that a log lacks, beside any other experiment that is making them too.

Experiments that share a log never make the same run: each claims a trial before it starts it, and
takes the others' runs from the log.
"""

import time
from collections.abc import Generator, Iterable
from contextlib import closing

from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.log import SharedLog
from tilesat.experiments.running.records import Key, Plan, Record, key_of
from tilesat.experiments.running.trials import FinishedRun, Trial
from tilesat.experiments.running.workers import Workers
from tilesat.runtime.run import Progress

#: The pause between looks at the log, while other experiments hold every claim.
_WAIT_SECONDS = 0.2


class Backlog:
    """The trials still to be made. Each gets one run, which is made here or read from the log."""

    def __init__(
        self, trials: Iterable[Trial], log: SharedLog | None, plan: Plan | None = None
    ) -> None:
        self._waiting: dict[Key, Trial] = {trial.key: trial for trial in trials}
        self._log = log
        #: The experiment's plan, until a run has taken it into the log.
        self._unlogged_plan = plan
        #: The runs that other experiments have made for us, and that are still to be yielded.
        self._adopted: list[FinishedRun] = []

    def work_off(self, workers: Workers) -> Generator[FinishedRun, None, None]:
        """Yield a run for each trial, in the order in which the runs end.

        A run that is made here is logged only after the caller has dealt with it. So the caller can
        save the run's evidence before another experiment sees the trial as done.
        """
        while self._waiting:
            trials = list(self._waiting.values())
            # Start workers only if some trial can be claimed. Claiming may also adopt runs from the
            # log, and so empty `_waiting`.
            if any(self._claim(trial) for trial in trials):
                yield from self._make(trials, workers)
            elif self._waiting:  # Others hold every claim. If they die, we take over.
                time.sleep(_WAIT_SECONDS)
            yield from self._take_adopted()

    def _make(self, trials: list[Trial], workers: Workers) -> Generator[FinishedRun, None, None]:
        """Make each trial that can be claimed when its turn comes."""
        with closing(workers.run(trials, admit=self._claim)) as finished_runs:
            for finished in finished_runs:
                [run], _ = judged([finished.run])  # The known answer may refute it at once.
                run["plan"] = self._unlogged_plan
                self._unlogged_plan = None
                self._waiting.pop(key_of(run), None)
                try:
                    yield FinishedRun(run, finished.evidence)
                finally:
                    if self._log:
                        self._log.append(run)
                        self._log.release(key_of(run))
                yield from self._take_adopted()

    def _claim(self, trial: Trial) -> bool:
        """Claim a trial, unless someone else has it, or has made it since we last looked."""
        key = trial.key
        if key not in self._waiting:
            return False
        if self._log is None:
            return True
        # A run is logged before its claim is released, so the log is read after claiming.
        is_claimed = self._log.claim(key)
        for run in self._log.new_runs():
            self._adopt_if_wanted(run)
        if is_claimed and key not in self._waiting:  # Its run has just been adopted.
            self._log.release(key)
            return False
        return is_claimed

    def _adopt_if_wanted(self, run: Record) -> None:
        """Take a run from the log in place of a trial that is waiting, if it will do."""
        key = key_of(run)
        trial = self._waiting.get(key)
        if trial and trial.is_served_by(run):
            del self._waiting[key]
            self._adopted.append(FinishedRun(run, evidence=None))

    def _take_adopted(self) -> list[FinishedRun]:
        adopted = self._adopted
        self._adopted = []
        return adopted


class RunCounter:
    """Tells ``progress`` how many runs are done: when the counter is made, and after each run."""

    def __init__(self, progress: Progress | None, *, total: int, due: int) -> None:
        self._progress = progress
        self._total = total
        self._done = total - due
        self._wrong = 0
        self._show()

    def add(self, run: Record) -> None:
        """Count a run that has just ended."""
        self._done += 1
        if run["outcome"] == "wrong":
            self._wrong += 1
        self._show()

    def _show(self) -> None:
        if self._progress and self._total:
            message = f"{self._done:,} of {self._total:,} runs"
            if self._wrong:
                message += f", {self._wrong} WRONG"
            self._progress(message, self._done / self._total)
