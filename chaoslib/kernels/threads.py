"""chaoslib's own jobs run on all cores, and the libraries under them on one."""

import functools
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from typing import TypeVar

import numba
import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)
from threadpoolctl import ThreadpoolController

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


class _SingleThreadedLibraries(ContextDecorator):
    """Hold BLAS and OpenMP to one thread, and give the caller's settings back afterwards.

    Our matrices are too small to gain from more, and their idle threads spin: beside any other busy process they wait
    for each other, and take twice as long as one.
    """

    def __init__(self) -> None:
        self._lock, self._own = threading.Lock(), threading.local()
        self._users, self._blas = 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            blas, openmp = _loaded_pools(len(sys.modules))
            # BLAS has one setting for the process, which the last to leave restores. OpenMP has one for each thread.
            if any(pool.num_threads != 1 for pool in blas.lib_controllers):
                self._blas.enter_context(blas.limit(limits=1))
            self._users += 1
        vars(self._own).setdefault("limits", []).append(openmp.limit(limits=1))

    def __exit__(self, *error: object) -> None:
        self._own.limits.pop().restore_original_limits()
        with self._lock:
            self._users -= 1
            if not self._users:
                self._blas.close()


@functools.lru_cache(maxsize=1)
def _loaded_pools(modules_imported: int) -> tuple[ThreadpoolController, ThreadpoolController]:
    """The search takes milliseconds, and only an import can change its outcome."""
    pools = ThreadpoolController()
    return pools.select(user_api="blas"), pools.select(user_api="openmp")


single_threaded_libraries = _SingleThreadedLibraries()
