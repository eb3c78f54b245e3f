"""A process that does one job at a time, and that never outlives its parent."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1",
}


class Worker:
    """Send a job down ``pipe``, and its result comes back. A crash closes the pipe."""

    forks = False
    """A forked worker need not load the libraries again. Only the command may set this, as it knows its threads."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        lifeline, self._held = multiprocessing.Pipe(duplex=False)
        if self.forks:
            context = multiprocessing.get_context("fork")
            self._process = context.Process(target=self._serve_forked, args=(work, theirs, lifeline))
        else:
            # Unlike multiprocessing's, loky's process does not run the user's script again.
            from joblib.externals.loky.backend.process import LokyProcess

            self._process = LokyProcess(target=_serve, args=(work, theirs, lifeline), env=_ONE_THREAD)
        self._process.start()
        theirs.close()
        lifeline.close()

    def stop(self) -> None:
        self._process.terminate()
        self._process.join()
        self.pipe.close()
        self._held.close()

    def _serve_forked(self, work: Callable[[Any], Any], pipe: Connection, lifeline: Connection) -> None:
        self._held.close()
        os.environ.update(_ONE_THREAD)
        if "SimpleITK" in sys.modules:
            sys.modules["SimpleITK"].ProcessObject.SetGlobalDefaultNumberOfThreads(1)
        _serve(work, pipe, lifeline)


def _serve(work: Callable[[Any], Any], pipe: Connection, lifeline: Connection) -> None:
    # The parent reports a crash or Ctrl+C, once.
    faulthandler.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_when_closed, args=(lifeline,), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(work(pipe.recv()))
            gc.collect(1)  # A caught error can keep a patient's images in a cycle.


def _end_when_closed(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)
