"""Lists in options and in sentences."""

import re
from collections.abc import Collection, Iterable, Sequence

Names = str | Sequence[str]
"""Several names, as a sequence or with commas between them."""


def split_names(names: Names | None, whole: Collection[str] = ()) -> list[str]:
    """A comma does not split a name in ``whole``, or within brackets, as in "pCR (1 yes, 0 no)"."""
    given = [names] if isinstance(names, str) else names or ()
    parts = (
        part.strip()
        for name in given
        for part in ([name] if name in whole else re.split(r",(?![^()\[\]]*[)\]])", name))
    )
    return list(dict.fromkeys(filter(None, parts)))


def listed(items: Iterable[str], most: int = 8) -> str:
    """Such as "a, b and c", or "a, b and 12 more"."""
    words = list(items)
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
