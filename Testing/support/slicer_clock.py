"""Runs inside Slicer, on Linux: what a step takes in time and memory."""

import json
import os
import re
import threading
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import qt
import slicer

from support.slicer_driver import pause


def descendants(pid):
    found = []
    with suppress(OSError):
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in file.read_text().split():
                found += [child, *descendants(child)]
    return found


def peak_megabytes(pid):
    with suppress(OSError, TypeError):  # It has ended.
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024
    return 0


def _cpu_ticks():
    ticks = []
    for pid in descendants(os.getpid()):
        with suppress(OSError):
            ticks += Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return ticks


def rest(seconds=0.0):
    """As a user does between clicks: until the next worker has loaded its libraries."""
    pause(seconds)
    before = None
    while before != (before := _cpu_ticks()):
        pause(0.15)


@contextmanager
def _worker_peaks():
    """A thread looks, since a command's own processes end before it does."""
    peaks, over = [0], threading.Event()

    def look():
        peaks.extend(map(peak_megabytes, descendants(os.getpid())))

    def watch():
        while not over.wait(0.2):
            look()

    for pid in (os.getpid(), *descendants(os.getpid())):
        with suppress(OSError):
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts afresh.
    look()
    threading.Thread(target=watch, daemon=True).start()
    yield peaks
    over.set()
    look()


class Clock:
    """Seconds from a click to its drawn result, the longest stall meanwhile, and the window's own CPU time."""

    def __init__(self, path):
        self.path, self.readings, self.size = path.resolve(), {}, ""

    @contextmanager
    def timing(self, step, reading=0.0):
        """``reading`` is how long the user looks first; None where the step has already begun."""
        if reading is not None:
            rest(reading)
        with _worker_peaks() as peaks:
            ticks, timer, used = [time.perf_counter()], qt.QTimer(), time.thread_time()
            timer.connect("timeout()", lambda: ticks.append(time.perf_counter()))
            timer.start(10)
            yield
            pause(0)
            if slicer.util.mainWindow():
                slicer.util.forceRenderAllViews()
            timer.stop()
            ticks.append(time.perf_counter())
            used = time.thread_time() - used
        stall = max(later - earlier for earlier, later in pairwise(ticks))
        times = {"seconds": ticks[-1] - ticks[0], "stall": stall, "cpu": used}
        memory = {"slicer": peak_megabytes(os.getpid()), "worker": max(peaks)}
        self.readings.setdefault(step, {}).setdefault(self.size, []).append(times | memory)
        self.path.write_text(json.dumps(self.readings))
