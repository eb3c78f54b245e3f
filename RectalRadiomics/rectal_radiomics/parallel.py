"""Independent jobs on all cores, where a native crash costs one job and no worker outlives its parent."""

import copy
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any, TypeVar

from rectal_radiomics.errors import InputError, crash, explain
from rectal_radiomics.progress import Progress
from rectal_radiomics.workers import Worker

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_jobs(
    work: Callable[[Job], Result],
    inputs: Sequence[Job],
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    isolate: bool = False,
) -> Iterator[tuple[int, Result | InputError]]:
    """Yield each input's index with its result, or with the error that cost it, as they finish.

    A lone input runs in this process, unless ``isolate`` says that the caller has more to lose in a crash.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs cannot be {jobs}", "give 1 or more, or leave it out to use every core.")
    if scheduler and inputs:
        yield from _on_cluster(work, inputs, scheduler)
    elif len(inputs) > 1 or (inputs and isolate):
        yield from _on_cores(work, inputs, jobs)
    elif inputs:
        yield 0, _attempt(work, inputs[0])


def all_results(
    work: Callable[[Job], Result],
    inputs: Sequence[Job],
    jobs: int | None,
    stage: str,
    progress: Progress,
    *,
    isolate: bool = False,
) -> list[Result | InputError]:
    """As ``run_jobs``, in the order of the inputs."""
    results = {}
    progress(stage, 0, len(inputs))
    for index, result in run_jobs(work, inputs, jobs, isolate=isolate):
        results[index] = result
        progress(stage, len(results), len(inputs))
    return [results[index] for index in range(len(inputs))]


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | InputError:
    try:
        return work(job)
    except InputError as error:
        return copy.copy(error)  # Without the traceback, whose frames hold the images.
    except (OSError, MemoryError) as error:
        return explain(error)
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return InputError(
            f"An unexpected error occurred ({cause})", "check the files, and report it if they are sound."
        )


def _on_cores(
    work: Callable[[Job], Result], inputs: Sequence[Job], jobs: int | None
) -> Iterator[tuple[int, Result | InputError]]:
    if jobs is None:
        from joblib import cpu_count  # It knows a container's limit.

        jobs = cpu_count()
    attempt = partial(_attempt, work)
    waiting = deque(range(len(inputs)))
    workers: dict[Any, Worker] = {}
    running: dict[Any, int] = {}

    def new_worker() -> Worker:
        worker = Worker(attempt)
        workers[worker.pipe] = worker
        return worker

    def feed(worker: Worker) -> None:
        running[worker.pipe] = waiting.popleft()
        with suppress(OSError):  # A worker that has died shows when its answer is awaited.
            worker.pipe.send(inputs[running[worker.pipe]])

    try:
        for worker in [new_worker() for _ in range(min(jobs, len(inputs)))]:
            feed(worker)
        while running:
            for pipe in wait(list(running)):
                index, worker = running.pop(pipe), workers[pipe]
                try:
                    result = worker.pipe.recv()
                except (EOFError, OSError):
                    result = crash()
                    workers.pop(pipe).stop()
                    if waiting:
                        worker = new_worker()
                if waiting:
                    feed(worker)
                yield index, result
    finally:
        for worker in workers.values():
            worker.stop()


def _on_cluster(
    work: Callable[[Job], Result], inputs: Sequence[Job], address: str
) -> Iterator[tuple[int, Result | InputError]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("A scheduler needs Dask", "install it with: pip install distributed") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}", "start it, or correct the address.") from None
    with client:
        finished = as_completed(loop=client.loop)
        indices = {}
        for index, job in enumerate(inputs):
            future = client.submit(_attempt, work, job, pure=False)
            indices[future.key] = index
            finished.add(future)
        for future in finished:
            try:
                result = future.result()
            except KilledWorker:
                result = crash()
            yield indices[future.key], result
