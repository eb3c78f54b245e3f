"""The gate for one visit: every test, on each image and contour that it applies to."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from zlib import crc32

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.contents import ANATOMICAL, Contour, contours_of, image_name, shown_sequences
from rectal_radiomics.cohort.gate.geometry import judge_contour_grid, judge_coverage, judge_image_grid
from rectal_radiomics.cohort.gate.identity import judge_contour_identity, judge_image_identity
from rectal_radiomics.cohort.gate.mirroring import judge_mirroring
from rectal_radiomics.cohort.gate.motion import judge_motion, judge_phase_motion
from rectal_radiomics.cohort.gate.outlines import judge_enclosure, judge_outline
from rectal_radiomics.cohort.gate.roles import judge_looks, judge_role, judge_times
from rectal_radiomics.cohort.gate.scope import Block, Scope
from rectal_radiomics.cohort.gate.signal import judge_signal
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding, Place
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.names import contours_behind


def judge_scan(
    scan: Scan, visit: str = "pre", patient: str = "", accepted: Collection[str] = (), *, marks: bool = False
) -> list[Finding]:
    """What is wrong with one visit's images and contours, whatever is to be measured on them.

    Args:
        scan: The images and contours.
        visit: ``pre``, ``mid`` or ``post``.
        patient: The ID to name in the findings.
        accepted: The keys of findings that someone has accepted.
        marks: Whether the contours are only a few marks, whose gaps and pieces mean nothing.
    """
    gate = VisitGate(scan, visit, patient, Scope(), marks=marks)
    gate.judge_contours()
    for name in gate.shown:
        gate.judge_image(name)
    return apply_acceptance(gate.findings, {visit: accepted})


class VisitGate:
    """Gathers one visit's findings. A file that cannot be read is one finding, and ends only the tests that need it."""

    def __init__(self, scan: Scan, visit: str, patient: str, scope: Scope, *, marks: bool = False) -> None:
        self.scan, self.visit, self.patient = scan, visit, patient
        self.findings: list[Finding] = []
        self.contours: dict[str, Contour] = {}
        self.shown: dict[str, str] = {}
        self.blocks: list[Block] = []
        self.judged_images: list[str] = []
        self._scope, self._marks = scope, marks
        self._judged_blocks: set[Block] = set()
        self._gather(self._read())

    def judge_all(self) -> None:
        self.judge_contours()
        for block in self.blocks:
            self.judge_image(image_name(block.sequence))
            self._gather(self._block_findings(block))
        if self._scope.unused_too:
            needed = len(self.findings)
            for name in self.shown:
                self.judge_image(name)
            self.findings[needed:] = map(_harmless, self.findings[needed:])

    def judge_contours(self) -> None:
        """Each contour, and the image that it was drawn on."""
        for contour in self.contours.values():
            self._gather(judge_contour_identity(self.scan, contour))
            self._gather(judge_contour_grid(self.scan, contour))
            if not self._marks:
                self._gather(judge_outline(contour, self.visit, self.contours.get("tumour")))
                self._gather(judge_mirroring(self.scan, contour, self.visit))
        if not self._marks and {"tumour", "mesorectum"} <= self.contours.keys():
            self._gather(judge_enclosure(self.contours["tumour"], self.contours["mesorectum"]))
        for contour in self.contours.values():
            if contour.drawn_on:
                self.judge_image(image_name(contour.drawn_on))
                self._gather(self._signal_findings(contour.region, image_name(contour.drawn_on)))

    def judge_image(self, name: str) -> None:
        if name in self.shown and name not in self.judged_images:
            self.judged_images.append(name)
            self._gather(self._image_findings(name))
            if "tumour" in self.contours:
                self._gather(self._signal_findings("tumour", name))
                if not self._marks:
                    self._gather(judge_coverage(self.scan, self.shown[name]))

    def _read(self) -> Iterator[Finding]:
        self.shown = shown_sequences(self.scan)
        if "dce" in self.scan.image_columns and "dce" not in self.shown:
            cause, remedy = "The dce image has one phase", "put a lone enhanced image in the column dce2."
            yield Finding("missing", "warning", cause, remedy, sequence="dce")
        self.contours = contours_of(self.scan)
        self.blocks = self._scope.blocks(self.visit, self.scan)

    def _image_findings(self, name: str) -> Iterator[Finding]:
        yield from judge_image_identity(self.scan, name)
        yield from judge_role(self.scan, name)
        yield from judge_image_grid(self.scan, name, self.contours)
        image = self.scan.image(self.shown[name])
        with suppress(InputError):  # Another image or a contour is at fault, and has its own finding.
            if not self._marks and all(finding.kind != "enclosure" for finding in self.findings):
                yield from judge_looks(self.scan, name, self.shown[name])
            yield from judge_motion(self.scan, name, image, self._centre(), withholds=self._scope.withholds)
            if name == "dce":
                yield from judge_phase_motion(self.scan, self._centre(), withholds=self._scope.withholds)

    def _centre(self) -> Place | None:
        """Of the tumour, or of another contour where no tumour is left."""
        tumour_first = sorted(self.contours.values(), key=lambda contour: contour.region != "tumour")
        return next(filter(None, (contour.centre for contour in tumour_first)), None)

    def _signal_findings(self, region: str, name: str) -> Iterator[Finding]:
        # Diffusion and DCE suppress fat, which leaves the mesorectum as dark as air and its ADC strewn with zeros.
        has_signal = region == "tumour" or (region == "mesorectum" and name in ANATOMICAL)
        judged = Block(region, name) in self._judged_blocks
        if has_signal and not judged and name in self.shown and self.scan.has_region(region):
            self._judged_blocks.add(Block(region, name))
            sequence = self.shown[name]
            yield from judge_signal(
                self.scan, region, name, self.scan.image(sequence), self.scan.mask(region, sequence)
            )

    def _block_findings(self, block: Block) -> Iterator[Finding]:
        assert self._scope.extraction is not None
        name = image_name(block.sequence)
        yield from judge_times(self.scan, block.sequence, self._scope.phase_times)
        for region in contours_behind(block.region):
            if region == "tumour":
                yield from judge_coverage(self.scan, block.sequence, self._scope.phase_times)
            else:
                self.scan.coverage(region, block.sequence, self._scope.phase_times)  # It refuses too small a share.
            yield from self._signal_findings(region, name)
        if self._scope.unused_too:  # Extraction refuses such levels by itself.
            from rectal_radiomics.cohort.gate.grey_levels import judge_grey_levels

            yield from judge_grey_levels(self.scan, self._scope.extraction, block)

    def _gather(self, findings: Iterable[Finding]) -> None:
        try:
            for finding in findings:
                self._add(finding)
        except InputError as error:
            self._add(Finding.from_error(error))

    def _add(self, finding: Finding) -> None:
        if any(finding.cause == other.cause for other in self.findings):
            return
        if finding.acceptable and finding.region:
            drawn = [
                (key, self.contours[key].proportions) for key in sorted(self.contours) if self.contours[key].voxels
            ]
            finding = replace(finding, drawing=f"{crc32(repr((finding.cause, drawn)).encode()):08x}"[:4])
        self.findings.append(replace(finding, patient=self.patient, visit=self.visit))


def _harmless(finding: Finding) -> Finding:
    """A fault of an image that nothing is computed from."""
    if finding.severity == "error":
        return replace(finding, severity="warning")
    return replace(finding, withholds=False)
