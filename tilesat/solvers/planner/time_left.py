"""Add to a solver's progress how much longer it is expected to take."""

from tilesat.runtime import clock
from tilesat.runtime.events import Progressed
from tilesat.runtime.run import Run

#: Once this share of the work is done, its pace says more than the probes did.
_TELLING_SHARE = 0.03
#: Each unit of time, in seconds.
_UNITS = {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60}


def with_time_left(run: Run, expected_seconds: float) -> Run:
    """Return a run for some work that starts now."""
    began = clock.now()

    def restated(event: Progressed) -> Progressed:
        forecast = _forecast(expected_seconds, clock.now() - began, event.done or 0)
        return Progressed(f"{event.text}, {forecast}", event.done)

    return run.restating(Progressed, restated)


def _forecast(expected: float, elapsed: float, done: float) -> str:
    """Return the time left in words.

    >>> _forecast(400, 40, 0), _forecast(400, 40, 0.5)
    ('about 6 minutes left', 'about 40 s left')
    >>> _forecast(30, 40, 0)
    'longer than the 30 s expected'
    """
    if done >= _TELLING_SHARE:
        expected = elapsed / done
    if elapsed > expected:
        return f"longer than the {_roughly(expected)} expected"
    return f"about {_roughly(expected - elapsed)} left"


def _roughly(seconds: float) -> str:
    for unit, length in _UNITS.items():
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"
