"""The findings that someone who has looked may accept. Every other error stops the patient until it is put right."""

from pathlib import Path

from rectal_radiomics.findings import Finding, Place

CONTOUR_KINDS = ("geometry", "outside-body", "inverted", "mirrored", "stray", "gaps", "enclosure")
"""Those that judge one drawing, so that accepting them says nothing of the next."""

ACCEPTABLE_KINDS = (
    *CONTOUR_KINDS,
    "other-patient",
    "other-exam",
    "wrong-sequence",
    "coverage",
    "untimed",
    "padding",
    "implausible",
    "misaligned",
    "moved",
    "visit-order",
    "duplicated",
    "new-scanner",
    "outside-domain",
)


def doubt(
    kind: str,
    cause: str,
    remedy: str,
    *,
    region: str = "",
    sequence: str = "",
    file: Path | None = None,
    place: Place | None = None,
) -> Finding:
    """A finding that can change a number, and therefore stops the patient unless it is accepted."""
    assert kind in ACCEPTABLE_KINDS
    return Finding(
        kind, "error", cause, remedy, file=file, region=region, sequence=sequence, place=place, acceptable=True
    )
