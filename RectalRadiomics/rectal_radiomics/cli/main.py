"""The command: parse, call the verb's function, and turn its result into an exit status."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import rectal_radiomics
from rectal_radiomics.cli.reporters import Terminal, Worker
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import DISCLAIMER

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
    parser.add_argument("--version", action="version", version=rectal_radiomics.__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for command in COMMANDS:
        module = import_module(f"rectal_radiomics.cli.commands.{_function_name(command)}")
        module.add_arguments(commands.add_parser(command, help=module.HELP, description=module.HELP))
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # The matrices are small: BLAS threads cost more than they save, and the cores go to whole patients.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reporter = Worker() if arguments[0] == "--worker" else Terminal()
    if isinstance(reporter, Worker):
        arguments = reporter.arguments(arguments[1:])
    try:
        options = vars(build_parser().parse_args(arguments))
        verb = getattr(rectal_radiomics, _function_name(options.pop("command")))
        if "progress" in (verb.__kwdefaults__ or {}):
            options["progress"] = reporter.progress
        result = verb(**options)
    except InputError as error:
        reporter.refused(str(error))
        return REFUSED
    except OSError as error:
        place = error.filename2 or error.filename or "a file"
        reporter.refused(
            f"Cannot use {place} ({error.strerror or error}); "
            "check the path, its permissions and the free space, and close any program that has it open."
        )
        return REFUSED
    except MemoryError:
        reporter.refused("There was not enough memory; close other programs, or use fewer jobs.")
        return REFUSED
    except KeyboardInterrupt:
        reporter.refused("Stopped; run the same command again to finish.")
        return INTERRUPTED
    reporter.done(result.summary, result.problems)
    return SOME_FAILED if result.problems else DONE
