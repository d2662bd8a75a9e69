"""Where a sweep's runs are performed: on this computer, or on a Dask cluster."""

import itertools
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from chaoslib.commands.runs import Made, Run, failure, perform, usable_cores
from chaoslib.errors import InputError

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60

Finished = Generator[tuple[str, Made], None, None]


def on_this_computer(runs: dict[str, Run], jobs: int) -> Finished:
    """Each run has a kernel process of its own, so threads are enough to keep them going."""
    jobs, stop = min(jobs or usable_cores(), len(runs)), threading.Event()
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(perform, run, max(usable_cores() // jobs, 1), stop): key for key, run in runs.items()}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def on_cluster(runs: Iterator[tuple[str, Run]], jobs: int, address: str) -> Finished:
    """Dask places the runs, and redoes a lost worker's. They hold their input files, so few are sent ahead."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask. In the project's folder, run: pip install '.[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler at {address} has no workers. Start some with `dask worker`.") from None
        sent: dict[Any, str] = {}
        finished = distributed.as_completed()
        while True:
            room = (jobs or max(sum(client.nthreads().values()), 1)) - len(sent)
            for key, run in itertools.islice(runs, max(room, 0)):
                task = client.submit(_perform_on_a_free_core, run, pure=False)
                sent[task] = key
                finished.add(task)
            if not sent:
                return
            task = next(finished)
            try:
                made = task.result()
            except Exception as error:  # such as a run that kills every worker that it is given to
                made = failure(error)
            yield sent.pop(task), made


def _perform_on_a_free_core(run: Run) -> Made:
    """Workers on one host share its cores. Dask's worker resources cannot say so, since they belong to one worker."""
    import distributed
    from distributed.comm import get_address_host

    host, cores = get_address_host(distributed.get_worker().address), usable_cores()
    slots = sum(
        count for worker, count in distributed.get_client().nthreads().items() if get_address_host(worker) == host
    )
    with distributed.Semaphore(cores, name=f"chaoslib {host} {cores}"):
        return perform(run, max(cores // max(slots, 1), 1))
