"""Make the runs that a log lacks, beside any other experiment that is making them too."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.log import SharedLog
from tilesat.experiments.running.records import Key, key_of, outdated
from tilesat.experiments.running.trials import Made, Trial, run_locally, run_on_cluster
from tilesat.runtime.run import Progress

_WAIT_SECONDS = 0.2


class Sweep:
    """Some trials that are due. Each ends with one run, which is ours or is read from the log."""

    def __init__(self, trials: Sequence[Trial], log: SharedLog | None) -> None:
        self.waiting: dict[Key, Trial] = {trial.key: trial for trial in trials}
        self.log = log
        self._heard: list[Made] = []

    def runs(self, jobs: int, scheduler: str | None) -> Generator[Made, None, None]:
        """Yield the runs. One of ours is logged once the caller has dealt with it."""
        while self.waiting:
            if any(map(self._admit, trials := list(self.waiting.values()))):
                yield from self._make(trials, jobs, scheduler)
            elif self.waiting:  # The others hold every claim, and may yet die.
                time.sleep(_WAIT_SECONDS)
            yield from self._news()

    def _make(
        self, trials: list[Trial], jobs: int, scheduler: str | None
    ) -> Generator[Made, None, None]:
        with closing(
            run_on_cluster(trials, self._admit, scheduler)
            if scheduler
            else run_locally(trials, self._admit, jobs)
        ) as made:
            for run, evidence in made:
                [run], _ = judged([run])
                self.waiting.pop(key_of(run), None)
                try:
                    yield Made(run, evidence)
                finally:
                    if self.log:
                        self.log.append(run)
                        self.log.release(key_of(run))
                yield from self._news()

    def _admit(self, trial: Trial) -> bool:
        """Claim a trial, unless someone else has it, or has made it since we last looked."""
        if self.log is None or trial.key not in self.waiting:
            return trial.key in self.waiting
        claimed = self.log.claim(trial.key)
        for run in self.log.news():
            own = self.waiting.get(key_of(run))
            alike = own and run["cold"] == own.cold and not outdated(run, {own.key[1]: own.code})
            if own and alike and not own.is_due(run):
                del self.waiting[own.key]
                self._heard.append(Made(run, None))
        if claimed and trial.key not in self.waiting:
            self.log.release(trial.key)
        return claimed and trial.key in self.waiting

    def _news(self) -> list[Made]:
        heard, self._heard = self._heard, []
        return heard


def meter(progress: Progress | None, total: int, done: int) -> Callable[[Made], None]:
    """Return a function that takes each new run and tells how far the experiment is."""
    wrong = 0

    def show(made: Made | None) -> None:
        nonlocal done, wrong
        if made:
            done, wrong = done + 1, wrong + (made.run["outcome"] == "wrong")
        if progress and total:
            alarm = f", {wrong} WRONG" if wrong else ""
            progress(f"{done:,} of {total:,} runs{alarm}", done / total)

    show(None)
    return show
