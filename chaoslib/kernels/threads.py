"""chaoslib's own jobs run on all cores, and the libraries under them on one."""

import functools
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import numba
import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)
from threadpoolctl import ThreadpoolController

NAME = "chaoslib"
_LIMITING = threading.Lock()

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


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, and give the caller's settings back afterwards.

    Our matrices are too small to gain from more, and their idle threads spin: beside any other busy process they wait
    for each other, and take twice as long as one.
    """
    with ExitStack() as limits:
        # BLAS has one setting for the process, so a thread that finds it lowered must not "restore" it to 1 later.
        with _LIMITING:
            pools = _loaded_pools(len(sys.modules))
            if wide := [pool.filepath for pool in pools.lib_controllers if pool.num_threads != 1]:
                limits.enter_context(pools.select(filepath=wide).limit(limits=1))
        yield


@functools.lru_cache(maxsize=1)
def _loaded_pools(modules_imported: int) -> ThreadpoolController:
    """The search takes milliseconds, and only an import can change its outcome."""
    return ThreadpoolController()
