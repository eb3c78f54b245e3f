"""The command as a process: a crash, Ctrl+C and a closed pipe each end without a traceback."""

import os
import signal
import subprocess
import sys

import pytest

PROGRAM = """
import ctypes, sys, time
from rectal_radiomics.cli import main

def _run(arguments, progress):
    {}

main._run = _run
sys.exit(main.program())
"""
forks = pytest.mark.skipif(sys.platform != "linux", reason="only a forked child inherits the replaced verb")


def start(verb):
    command = [sys.executable, "-c", PROGRAM.format(verb), "models"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@forks
def test_a_native_crash_ends_in_one_message():
    process = start("ctypes.string_at(0)")
    _, said = process.communicate(timeout=60)
    assert process.returncode == 2
    assert said.count("\n") == 1 and "stopped abruptly" in said


@forks
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_work_stops_with_the_command(sent, status):
    process = start("time.sleep(0.2); print('working', flush=True); time.sleep(100)")
    process.stdout.readline()
    process.send_signal(getattr(signal, sent))
    _, said = process.communicate(timeout=60)  # The pipes close only when the child has gone too.
    assert process.returncode == status
    assert "Traceback" not in said


def test_a_closed_pipe_gives_no_traceback():
    read, write = os.pipe()
    os.close(read)
    command = [sys.executable, "-m", "rectal_radiomics", "models"]
    done = subprocess.run(command, stdout=write, stderr=subprocess.PIPE, text=True)
    os.close(write)
    assert (done.returncode, done.stderr) == (0, "")
