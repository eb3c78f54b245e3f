"""Options that take several names."""

import re
from collections.abc import Collection, Sequence

Names = str | Sequence[str]
"""Several names, as a sequence or with commas between them."""


def split_names(names: Names | None, whole: Collection[str] = ()) -> list[str]:
    """A comma does not split a name in ``whole``, or within brackets, as in "pCR (1 yes, 0 no)"."""
    if isinstance(names, str):
        names = [names]
    parts = []
    for name in map(str, names or ()):
        if name in whole:
            parts.append(name)
        else:
            parts += re.split(r",(?![^()\[\]]*[)\]])", name)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))
