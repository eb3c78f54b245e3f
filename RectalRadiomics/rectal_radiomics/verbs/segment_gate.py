"""The gate as ``segment`` passes it: for one visit, with no cohort table to speak of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance, read_keys
from rectal_radiomics.cohort.gate.contents import contours_of
from rectal_radiomics.cohort.gate.identity import differ
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.cohort.gate.outlines import judge_enclosure, judge_outline
from rectal_radiomics.cohort.gate.visit import judge_scan
from rectal_radiomics.findings import Finding, Refusal
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume

_REMEDIES = {
    "other-patient": "check the paths.",
    "other-exam": "give images and marks of one examination.",
    "wrong-sequence": "check which file is given as what.",
    "modality": "give the MR series.",
}
"""In place of those that speak of the table."""


class SegmentGate:
    """Refuses inputs that do not belong together, and keeps the findings that stop nothing.

    Args:
        accept: The keys of findings that the user has accepted.
        needs_t2w: Whether the work rests on how T2w looks. The tumour alone may be drawn on any MR sequence.
    """

    def __init__(self, accept: str | Sequence[str], *, needs_t2w: bool) -> None:
        if not isinstance(accept, str):
            accept = " ".join(accept)
        self.findings: list[Finding] = []
        self._accepted = read_keys(accept, "--accept")
        self._needs_t2w = needs_t2w

    def admit(self, image: Volume, marks: Mapping[str, Volume], others: Mapping[str, Volume]) -> None:
        """Judge an image, marks as their file stores them, and other images named as a cohort table would."""
        scan = Scan.of({self._column(image): image, **others}, marks)
        self._add(judge_scan(scan, accepted=self._accepted, marks=True))

    def admit_later(self, later: Volume, earlier: Volume) -> None:
        """Judge the scan that contours are carried to."""
        self.admit(later, {}, {})
        if differ(later.source.patient_id, earlier.source.patient_id):
            finding = doubt("other-patient", "The two scans have different patient IDs", "")
            self._add(apply_acceptance([finding], {"pre": self._accepted}))

    def _column(self, image: Volume) -> str:
        source = image.source
        is_other_sequence = source.sequence not in ("", "t2w") or source.unlike
        if is_other_sequence and source.modality in ("", "MR") and not self._needs_t2w:
            return "image"
        return "t2w"

    def _add(self, findings: Sequence[Finding]) -> None:
        for finding in findings:
            finding = replace(finding, remedy=_REMEDIES.get(finding.kind, finding.remedy))
            if finding not in self.findings:
                self.findings.append(finding)
        errors = [finding for finding in self.findings if finding.severity == "error"]
        if errors:
            messages = [error.message_with(f"give --accept {error.key}") for error in errors]
            refusal = Refusal(" ".join(messages), kind=errors[0].kind)
            refusal.findings = tuple(self.findings)
            raise refusal


def review(image: Volume, regions: Mapping[str, Volume]) -> list[Finding]:
    """Warnings of the stray pieces, gaps and misplaced regions at which ``extract`` would stop."""
    contours = contours_of(Scan.of({"image": image}, regions))
    findings: list[Finding] = []
    for contour in contours.values():
        if contour.voxels:
            findings.extend(judge_outline(contour, "pre", contours.get("tumour")))
    if {"tumour", "mesorectum"} <= contours.keys():
        findings.extend(judge_enclosure(contours["tumour"], contours["mesorectum"]))
    return [replace(finding, severity="warning") for finding in findings]
