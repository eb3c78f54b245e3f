"""How far a visit's contours have come, as a segmentation file records it.

The state is a tag on each segment, which Slicer keeps when it loads and saves the file. Slicer's own status tag is not
used: it says "in progress" on every segment that anyone has edited, finished or not.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

ContourState = Literal["not started", "marks", "draft", "approved"]
STATES: tuple[ContourState, ...] = get_args(ContourState)

STATE_TAG = "RectalRadiomics.State"
READER_TAG = "RectalRadiomics.Reader"

_HEADER_BYTES = 2**20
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
    return least_finished(states)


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
