"""Threads and forks. A fork has none of its parent's threads, but all their locks and queues."""

import os
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def is_alone() -> bool:
    """Say whether this process has one Python thread, so that a fork copies no held lock."""
    return len(sys._current_frames()) == 1


def is_safe_to_fork() -> bool:
    """Say whether this process has no other thread, not even in the pool of HiGHS or of OpenMP.

    A fork that handed work to such a pool would wait for ever. The threads of OpenBLAS do no harm,
    since it stops them at every fork. So the threads are counted again after a trial fork.
    """
    import psutil

    if not is_alone():
        return False
    if psutil.Process().num_threads() > 1:
        _fork_idly()
    return bool(psutil.Process().num_threads() == 1)


def _fork_idly() -> None:
    """Fork a child that exits at once. Python's warning about forks with threads is silenced."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        os._exit(0)
    try:
        os.waitpid(child, 0)
    except ChildProcessError:  # The caller ignores SIGCHLD.
        return


def in_own_thread(call: Callable[[], T]) -> T:
    """Make a call in a short-lived thread. The pool of HiGHS ends with the thread that made it."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(call).result()
