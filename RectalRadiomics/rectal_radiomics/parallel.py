"""Independent jobs on all cores, where a native crash costs one job and no worker outlives its parent."""

import copy
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, TypeVar

from rectal_radiomics.errors import InputError, crash, explain

Job = TypeVar("Job")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
    ),
    "1",
)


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
        raise InputError(f"The number of jobs cannot be {jobs}; give 1 or more, or leave it out to use every core.")
    if scheduler and inputs:
        yield from _on_cluster(work, inputs, scheduler)
    elif len(inputs) > 1 or (inputs and isolate):
        yield from _on_cores(work, inputs, jobs)
    elif inputs:
        yield 0, _attempt(work, inputs[0])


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
    from joblib.externals.loky import ProcessPoolExecutor, cpu_count

    lifeline, held_by_parent = Pipe(duplex=False)
    waiting = iter(enumerate(inputs))
    running: dict[Future[Any], tuple[int, Any]] = {}

    # One pool per worker: a shared pool fails every job in flight when one of them crashes.
    def new_worker() -> Any:
        return ProcessPoolExecutor(1, env=_ONE_THREAD, initializer=_end_with_parent, initargs=(lifeline,))

    def feed(worker: Any) -> None:
        for index, job in waiting:
            running[worker.submit(_attempt, work, job)] = index, worker
            return
        worker.shutdown()

    try:
        for _ in range(min(jobs or cpu_count(), len(inputs))):
            feed(new_worker())
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, worker = running.pop(future)
                try:
                    result = future.result()
                except BrokenExecutor:
                    worker.shutdown()
                    result, worker = crash(), new_worker()
                feed(worker)
                yield index, result
    finally:
        for _, worker in running.values():
            worker.shutdown(kill_workers=True)
        held_by_parent.close()


def _end_with_parent(lifeline: Any) -> None:
    import faulthandler
    import signal

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    # The parent reports a crash or Ctrl+C, once.
    os.environ["PYTHONFAULTHANDLER"] = ""
    faulthandler.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(
    work: Callable[[Job], Result], inputs: Sequence[Job], address: str
) -> Iterator[tuple[int, Result | InputError]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("A scheduler needs Dask; install it with: pip install distributed") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}; start it, or correct the address.") from None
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
