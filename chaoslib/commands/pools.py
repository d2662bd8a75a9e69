"""Where a sweep's runs are performed: on this computer, or on a Dask cluster."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed

from chaoslib.commands.execution import Outcome
from chaoslib.commands.runs import Made, Run, perform, usable_cores
from chaoslib.errors import InputError

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60


def on_this_computer(runs: dict[str, Run], jobs: int) -> Iterator[tuple[str, Made]]:
    """Each run has a kernel process of its own, so threads are enough to keep them going."""
    jobs = min(jobs or usable_cores(), len(runs))
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(_attempt, run, max(usable_cores() // jobs, 1)): key for key, run in runs.items()}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def on_cluster(runs: dict[str, Run], jobs: int, address: str) -> Iterator[tuple[str, Made]]:
    """Notebooks and input files go with each task and results come back with it. Dask redoes a lost worker's tasks."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. In the project's folder, run: pip install '.[cluster]'") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {address} has no workers. Start some with `dask worker`.") from error
        waiting, running, cores = list(runs)[::-1], {}, {}  # type: ignore[var-annotated]
        while waiting or running:
            workers = client.scheduler_info(n_workers=-1)["workers"]
            if unknown := [worker for worker in workers if worker not in cores]:
                cores |= client.run(usable_cores, workers=unknown, on_error="ignore")
            for worker, threads in _free_slots(workers, cores, [place for _, place in running.values()]):
                if waiting and (not jobs or len(running) < jobs):
                    key = waiting.pop()
                    task = client.submit(
                        _attempt, runs[key].packed(), threads, workers=[worker], allow_other_workers=True, pure=False
                    )
                    running[task] = key, worker
            try:
                finished = distributed.wait(list(running), timeout=2, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for task in finished:
                try:
                    made = task.result()
                except Exception as error:  # such as a run that kills every worker that it is given to
                    made = Outcome("failed", 0.0, f"{type(error).__name__}: {error}"), {}
                yield running.pop(task)[0], made


def _free_slots(workers: dict[str, dict], cores: dict[str, int], busy: list[str]) -> Iterator[tuple[str, int]]:
    """A worker for each free slot, with the threads that a run may use. Workers on one host share its cores."""
    taken = Counter(busy)
    orphans = sum(count for worker, count in taken.items() if worker not in workers)
    for host in sorted({details["host"] for details in workers.values()}):
        local = [worker for worker, details in workers.items() if details["host"] == host and worker in cores]
        host_cores = max((cores[worker] for worker in local), default=0)
        slots = min(sum(workers[worker]["nthreads"] for worker in local), host_cores)
        for _ in range(slots - sum(taken[worker] for worker in local)):
            if (orphans := orphans - 1) < 0:
                worker = min(local, key=lambda worker: taken[worker] / workers[worker]["nthreads"])
                taken[worker] += 1
                yield worker, max(host_cores // slots, 1)


def _attempt(run: Run, threads: int) -> Made:
    """One run's trouble, such as a kernel that does not start, must not stop the others."""
    try:
        return perform(run, threads)
    except Exception as error:
        return Outcome("failed", 0.0, f"{type(error).__name__}: {error}"), {}
