"""The command: parse, call the verb's function, and turn its result into an exit status."""

import argparse
import inspect
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from rectal_radiomics import __version__
from rectal_radiomics.cli.terminal import Terminal
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import DISCLAIMER
from rectal_radiomics.progress import Progress
from rectal_radiomics.verbs.result import Result

if TYPE_CHECKING:
    from rectal_radiomics.cli.worker import Worker

DONE, SOME_FAILED, REFUSED, INTERRUPTED = 0, 1, 2, 130
COMMANDS = (
    "demo",
    "phantom",
    "import",
    "check",
    "segment",
    "extract",
    "train",
    "tune",
    "validate",
    "predict",
    "models",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}; see '{self.prog} --help'.")


def _function_name(command: str) -> str:
    return "import_dicom" if command == "import" else command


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


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # The matrices are small: BLAS threads cost more than they save, and the cores go to whole patients.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reporter: Terminal | Worker = Terminal()
    if arguments[0] == "--worker":
        from rectal_radiomics.cli import worker

        reporter = worker.Worker()
        arguments = reporter.arguments(arguments[1:])
    try:
        result = _run(arguments, reporter.progress)
    except InputError as error:
        reporter.refused(error)
        return REFUSED
    except KeyboardInterrupt:
        reporter.refused(InputError("Stopped", "run the same command again to finish.", kind="stopped"))
        return INTERRUPTED
    reporter.done(result)
    return SOME_FAILED if result.problems else DONE


def _run(arguments: list[str], progress: Progress) -> Result:
    options = vars(build_parser().parse_args(arguments))
    name = _function_name(options.pop("command"))
    verb = getattr(import_module(f"rectal_radiomics.verbs.{name}"), name)
    if "progress" in inspect.signature(verb).parameters:
        options["progress"] = progress
    try:
        return verb(**options)
    except OSError as error:
        place = error.filename2 or error.filename or "a file"
        raise InputError(
            f"Cannot use {place} ({error.strerror or error})",
            "check the path, its permissions and the free space, and close any program that has it open.",
        ) from None
    except MemoryError:
        raise InputError("There was not enough memory", "close other programs, or use fewer jobs.") from None
