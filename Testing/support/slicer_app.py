"""Starting the real Slicer under Xvfb, with settings, extensions and packages of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = os.environ.get("SLICER") or shutil.which("Slicer")
ABSENT = None
if not EXECUTABLE:
    ABSENT = "3D Slicer was not found; set SLICER or put it on PATH"
elif not (shutil.which("xvfb-run") and shutil.which("xdotool")):
    ABSENT = "xvfb-run and xdotool are not both installed"

_SETTINGS = """\
[Extensions]
InstallPath={extensions}
LastServerAPI=Girder_v1
ServerUrl=
FrontendServerUrl=
AutoUpdateCheck=false
[ApplicationUpdate]
AutoUpdateCheck=false
ServerUrl=
"""
"""Without LastServerAPI, Slicer takes the blank addresses for those of an older server, and restores its own."""


@cache
def revision():
    """From the launcher's settings, which exist before Slicer has ever been started."""
    folder = Path(EXECUTABLE).resolve().parent
    for path in (*folder.glob("SlicerLauncherSettings.ini"), *folder.glob("bin/SlicerLauncherSettings.ini")):
        found = re.search(r"^revision=(\d+)", path.read_text(), re.M)
        if found:
            return found[1]
    return "34627"  # Of 5.12.3, for a script that stands in for the launcher.


class App:
    """One user's Slicer: what one start saves or installs, the next start finds."""

    def __init__(self, home):
        self.home = self.folder = home
        packages = home / "packages" / "lib" / "python3.12" / "site-packages"
        for folder in (packages, home / "tmp", home / "extensions", home / "config" / "slicer.org"):
            folder.mkdir(parents=True)
        self.environment = os.environ | {
            "XDG_CONFIG_HOME": str(home / "config"),
            "TMPDIR": str(home / "tmp"),
            "PIP_PREFIX": str(home / "packages"),
            "PIP_COMPILE": "0",
            "PYTHONPATH": os.pathsep.join([str(packages), str(ROOT / "Testing")]),
            "OPENBLAS_NUM_THREADS": "1",
            "LP_NUM_THREADS": "1",  # Of the software renderer.
            "SLICER_BACKGROUND_THREAD_PRIORITY": "0",  # Or on Linux the whole of Slicer gives way to all else.
        }
        self.write_settings(home / "config/slicer.org")

    def write_settings(self, folder):
        """The extensions' settings are in a second file, which is named after Slicer's revision."""
        folder.mkdir(exist_ok=True)
        for name in ("Slicer.ini", f"Slicer-{revision()}.ini"):
            (folder / name).write_text(_SETTINGS.format(extensions=self.home / "extensions"))

    def run(self, script, *arguments, window=True, checkout=False, screen="1366x768", seconds=1500):
        """Run a script to its end, from the installed extension or from this checkout."""
        command = ["xvfb-run", "-a", "-s", f"-screen 0 {screen}x24", EXECUTABLE, "--no-splash", "--ignore-slicerrc"]
        command += [] if window else ["--no-main-window"]
        command += ["--additional-module-paths", ROOT / "RectalRadiomics"] if checkout else []
        command = [str(part) for part in (*command, "--python-script", script, *arguments)]
        pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
        with subprocess.Popen(
            command, env=self.environment, cwd=self.folder, start_new_session=True, **pipe
        ) as process:
            try:
                output = process.communicate(timeout=seconds)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                output = process.communicate()[0] + f"\nStopped after {seconds} s."
        return subprocess.CompletedProcess(command, process.returncode, output)

    def install_packages(self):
        done = self.batch("--install-packages", "models")
        assert done.returncode == 0, done.stdout

    def batch(self, *arguments):
        return self.run(ROOT / "RectalRadiomics/RectalRadiomicsLib/batch.py", *arguments, window=False)


@contextmanager
def clean_app(home):
    """A release keeps its settings beside the program, wherever HOME is; those are set aside and put back.

    One that has never been started has none yet, and would begin with its own defaults.
    """
    beside = Path(EXECUTABLE).resolve().parent / "slicer.org"
    saved = {path: path.read_bytes() for path in beside.glob("*.ini")}
    app = App(home)
    try:
        if os.access(beside.parent, os.W_OK):  # Otherwise Slicer cannot keep them there either.
            app.write_settings(beside)
        yield app
    finally:
        for path in set(beside.glob("*.ini")) - saved.keys():
            path.unlink()
        for path, content in saved.items():
            path.write_bytes(content)
        with suppress(OSError):
            beside.rmdir()


def build_archive(out, *flags):
    command = [sys.executable, ROOT / "scripts/build_extension.py", "--out", out, *flags]
    return Path(subprocess.check_output(command, text=True).strip())
