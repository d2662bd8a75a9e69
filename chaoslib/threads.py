"""Run compiled jobs, which release the interpreter lock, on all cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

NAME = "chaoslib"

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def in_threads(work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    """`[work(job) for job in jobs]`, on at most NUMBA_NUM_THREADS threads.

    Unlike numba's own parallel loops, this compiles quickly, survives a fork and can be interrupted between jobs.
    """
    workers = min(numba.config.NUMBA_NUM_THREADS, len(jobs))  # type: ignore[attr-defined]
    if workers < 2 or threading.current_thread().name.startswith(NAME):  # a job's own jobs find the cores busy
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(workers, thread_name_prefix=NAME) as pool:
        return list(pool.map(work, jobs))
