"""How far a visit's contours have come, as a segmentation file records it.

The state is a tag on each segment, which Slicer keeps when it loads and saves the file. Slicer's own status tag is not
used: it says "in progress" on every segment that anyone has edited, finished or not.
"""

import gzip
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

ContourState = Literal["not started", "marks", "draft", "approved"]
STATES: tuple[ContourState, ...] = get_args(ContourState)

STATE_TAG = "RectalRadiomics.State"
READER_TAG = "RectalRadiomics.Reader"
DRAFT_KEY = "RectalRadiomics_draft"
"""Stands in the header of a label map, which has no segments to tag."""

_HEADER_BYTES = 2**20
_LABEL_MAP_HEADER_BYTES = 2**12
_STATE = re.compile(rb"^Segment\d+_Tags:=(?:.*\|)?" + re.escape(STATE_TAG.encode()) + rb":([^|\r\n]*)", re.MULTILINE)


def least_finished(states: Iterable[ContourState]) -> ContourState:
    """The state of several contours together."""
    return min(states, key=STATES.index, default="not started")


def recorded_state(path: Path) -> ContourState:
    """That of a file's least finished segment, from the header alone. A file without the tag counts as approved."""
    states: list[ContourState] = ["approved"]
    if path.name.lower().endswith((".nrrd", ".nhdr")):
        for word in _STATE.findall(nrrd_header(path)):
            states.append(next((state for state in STATES if state.encode() == word), "draft"))
    if path.name.lower().endswith((".nrrd", ".nii", ".nii.gz", ".mha")) and DRAFT_KEY.encode() in _beginning(path):
        states.append("draft")
    return least_finished(states)


def _beginning(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        with path.open("rb") as file:
            return file.read(_LABEL_MAP_HEADER_BYTES)
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), gzip.open(path) as unzipped:
        return unzipped.read(_LABEL_MAP_HEADER_BYTES)
    return b""  # Reading the contour says what is wrong with it.


def nrrd_header(path: Path) -> bytes:
    """A NRRD file's header as it stands, read many times quicker than ITK parses it."""
    header = bytearray()
    with path.open("rb") as file:
        while len(header) < _HEADER_BYTES:
            line = file.readline(_HEADER_BYTES)
            if not line.strip():
                break
            header += line
    return bytes(header)
