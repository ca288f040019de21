import time

import pytest
from instances_for_tests import run_on

from tilesat import Declined
from tilesat.pipeline.journal import Journal
from tilesat.runtime.race import Entrant, race


def refuse(run):
    raise Declined("not for me")


def spin(run):
    while True:
        pass


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_race_outlives_those_who_decline_or_never_end(jobs):
    journal = Journal()
    entrants = [
        Entrant("refuser", refuse),
        Entrant("spinner", spin),
        Entrant("sleeper", lambda run: time.sleep(0.3) or 42),
    ]
    assert race(entrants, run_on(jobs, report=journal.receive)) == ("sleeper", 42)
    assert [step.outcome for step in journal.steps] == ["not for me", "stopped", "answered"]
    with pytest.raises(Declined, match="not for me"):
        race([Entrant("a", refuse), Entrant("b", refuse)], run_on(jobs))


def test_a_parallel_entrant_has_every_core():
    entrants = [Entrant("spinner", spin), Entrant("team", lambda run: run.jobs, parallel=True)]
    assert race(entrants, run_on(3)) == ("team", 3)
