"""The voxels after a header: all of them, no more, and with the checksum of any compression verified."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.formats.header import damaged

_DAMAGE: Any = (OSError, EOFError, ValueError, LookupError, TypeError, OverflowError, RuntimeError, isal_zlib.error)
_PADDING = 16
"""Some writers end a file with a few bytes more. Anything longer means that the header's sizes are wrong."""


def read_array(stream: Any, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
    """The rest of a stream, in this machine's byte order. Reading past the end is what reaches a checksum."""
    voxels = np.empty(count, dtype)
    if stream.readinto(voxels.view(np.uint8)) < voxels.nbytes or len(stream.read(_PADDING)) == _PADDING:
        raise EOFError
    return voxels.astype(dtype.newbyteorder("="), copy=False)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turn the many ways in which a damaged file fails into one message."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (FileNotFoundError, PermissionError) as error:
        cause = f"{error.filename or path} cannot be opened ({error.strerror})"
        raise InputError(cause, "check that it is there, and its permissions.", kind="unreadable", file=path) from None
    except _DAMAGE as error:
        raise damaged(path) from error
