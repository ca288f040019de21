"""The kind of answer that each task has, by which plots mark and count them."""

import numpy as np

from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.canvas import GREY
from tilesat.experiments.running.records import Record
from tilesat.model import Array, Optimize

#: The colour and the marker of a task with each answer.
ANSWER_STYLES = {
    "tileable": ("#0072b2", "o"),
    "untileable": ("#d55e00", "s"),
    "optimised": ("#009e73", "P"),
    "open": (GREY, "D"),
}


def kinds_of_answers(board: Scoreboard) -> Array:
    """Return for each task one of the kinds of answer in `ANSWER_STYLES`."""
    return np.array(list(map(_kind_of_answer, board.tasks, board.answers)))


def _kind_of_answer(task: Record, answer: str) -> str:
    if answer in ANSWER_STYLES:
        return answer
    # What is left is a count above zero, or an optimum. A best packing with gaps shows no tiling.
    may_have_gaps = task["goal"] is not None and Optimize(task["goal"]).allows_gaps
    return "optimised" if may_have_gaps else "tileable"
