"""Lists in options and in sentences."""

import re
from collections.abc import Collection, Sequence

from rectal_radiomics.wording import listed

__all__ = ["Names", "listed", "split_names"]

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
