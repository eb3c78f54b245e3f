"""The command: parse, call the verb's function, and turn its result into an exit status."""

import argparse
import gc
import inspect
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from rectal_radiomics import __version__, workers
from rectal_radiomics.cli.supervisor import supervise
from rectal_radiomics.cli.terminal import Terminal
from rectal_radiomics.errors import InputError, crash, explain
from rectal_radiomics.names import DISCLAIMER
from rectal_radiomics.progress import Progress
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import capitalised

if TYPE_CHECKING:
    from rectal_radiomics.cli.worker import Worker

DONE, SOME_FAILED, REFUSED, INTERRUPTED = 0, 1, 2, 130
COMMANDS = (
    "demo",
    "phantom",
    "import",
    "check",
    "segment",
    "nnunet-dataset",
    "draft",
    "extract",
    "reread",
    "train",
    "tune",
    "validate",
    "predict",
    "export",
    "maps",
    "models",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(capitalised(message), f"see '{self.prog} --help'.")


def _function_name(command: str) -> str:
    if command == "import":
        return "import_dicom"
    return command.replace("-", "_")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rectal-radiomics", description=f"Radiomic features, models and nomograms for rectal MRI. {DISCLAIMER}"
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for command in COMMANDS:
        module = import_module(f"rectal_radiomics.cli.commands.{_function_name(command)}")
        module.add_arguments(commands.add_parser(command, help=module.HELP, description=module.HELP))
    return parser


def program() -> int:
    """``main`` as a process of its own. Whoever starts a worker reports its crash."""
    # Imports make many objects and no garbage, and searching them would take a tenth of a command's time.
    gc.set_threshold(50_000, 20, 20)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package
    workers.Worker.forks = sys.platform == "linux"
    if sys.argv[1:2] == ["--worker"]:
        return main()
    status = supervise(main)
    if 0 <= status <= INTERRUPTED:
        return status
    Terminal().refused(crash())
    return REFUSED


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
    arguments = list(arguments) or ["--help"]
    # The matrices are small: BLAS threads cost more than they save, and the cores go to whole patients.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if arguments[0] != "--worker":
        return _report(arguments, Terminal())
    from rectal_radiomics.cli.worker import Worker

    worker = Worker()
    status = DONE
    for command in worker.commands(arguments[1:]):
        status = max(status, _report(command, worker))
        gc.collect(1)  # On standby, the next command should not find this one's images in memory.
    return status


def _report(arguments: list[str], reporter: "Terminal | Worker") -> int:
    try:
        result = _run(arguments, reporter.progress)
    except InputError as error:
        reporter.refused(error)
        return REFUSED
    except KeyboardInterrupt:
        reporter.refused(InputError("Stopped", "run the same command again to finish.", kind="stopped"))
        return INTERRUPTED
    reporter.done(result)
    if result.problems:
        return SOME_FAILED
    return DONE


def _run(arguments: list[str], progress: Progress) -> Result:
    options = vars(build_parser().parse_args(arguments))
    name = _function_name(options.pop("command"))
    verb = getattr(import_module(f"rectal_radiomics.verbs.{name}"), name)
    if "progress" in inspect.signature(verb).parameters:
        options["progress"] = progress
    try:
        return verb(**options)
    except (OSError, MemoryError) as error:
        raise explain(error) from None
