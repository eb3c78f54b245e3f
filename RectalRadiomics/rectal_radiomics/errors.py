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
