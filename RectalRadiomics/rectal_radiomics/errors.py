"""The one error that users are meant to read."""

from pathlib import Path


class InputError(Exception):
    """Input that cannot be used. Its text gives the cause and the remedy, and is shown without a traceback.

    Args:
        cause: What is wrong. With a remedy, it has no full stop.
        remedy: What to do about it, in lower case and with a full stop.
        kind: The kind of finding that this becomes when it costs one patient.
        file: The file at fault.
    """

    def __init__(self, cause: str, remedy: str = "", *, kind: str = "unusable", file: Path | str | None = None) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy
        self.kind = kind
        self.file = Path(file) if file else None

    def __str__(self) -> str:
        return cause_and_remedy(self.cause, self.remedy)


def cause_and_remedy(cause: str, remedy: str) -> str:
    return f"{cause}; {remedy}" if remedy else cause


def crash() -> InputError:
    """What a native crash is reported as."""
    return InputError(
        "The program stopped abruptly, usually on a damaged file or for lack of memory",
        "export the images and contours again, close other programs, or use fewer jobs.",
        kind="crashed",
    )


def explain(error: OSError | MemoryError) -> InputError:
    """The cause and the remedy of a fault of the machine's."""
    if isinstance(error, MemoryError):
        return InputError("There was not enough memory", "close other programs, or use fewer jobs.")
    place = error.filename2 or error.filename or "a file"
    return InputError(
        f"Cannot use {place} ({error.strerror or error})",
        "check the path, its permissions and the free space, and close any program that has it open.",
    )
