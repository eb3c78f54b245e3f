"""What protocols, recipes and models share: strict fields, and errors that name the key."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from rectal_radiomics.errors import InputError

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


class Document(BaseModel):
    """An immutable part of a file that users may write. An unknown key is an error, never ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, content: Any, source: str) -> Self:
        """Validate parsed JSON or YAML; ``source`` names the file in the message."""
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            # A misspelt key also leaves its right spelling missing, and the misspelling is the cause.
            first = min(error.errors(), key=lambda problem: problem["type"] not in _UNKNOWN_KEY)
            key = ".".join(str(part) for part in first["loc"])
            if first["type"] in _UNKNOWN_KEY:
                cause = f"{source} has the unknown key '{key}'"
                raise InputError(cause, "correct its spelling or remove it.") from None
            cause = first["msg"].removeprefix("Value error, ").rstrip(".")
            place = f" at '{key}'" if key else ""
            raise InputError(f"{source} is not valid{place} ({cause})", "correct it and try again.") from None
