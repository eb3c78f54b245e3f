"""``segment``: complete a few marks into regions, correct a draft, or carry an earlier scan's contours over."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.segmentation.completion import NextOutline
from rectal_radiomics.segmentation.marks import write_regions
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.verbs.segment_gate import review
from rectal_radiomics.verbs.segment_work import carry, complete, read_job, wanted_regions

_SUFFIXES = (".nrrd", ".nii", ".nii.gz", ".mha")
_MISREADINGS = {
    "strokes": Finding(
        "strokes",
        "warning",
        "The tumour's marks were taken as its whole width, but the same tissue goes on beside them",
        'if they are only seeds, name their segment "Tumour seed" or give --seeds.',
        region="tumour",
    ),
    "hollow": Finding(
        "hollow",
        "warning",
        "The tumour's marks were taken as rings of wall, but what they surround looks the same",
        "if that is tumour too, fill them in.",
        region="tumour",
    ),
}


@dataclass(frozen=True)
class Segmented(Result):
    """What ``segment`` wrote.

    Attributes:
        path: The segmentation.
        volumes_ml: Of each region that was completed or carried, or of each in a corrected draft.
        carried: Whether they came from an earlier scan.
        draft: Whether they are a draft, which gives no features until it is approved.
        next_outline: The slice on which one more outline of the tumour would help most, if there is one.
    """

    path: Path
    volumes_ml: dict[str, float]
    carried: bool
    draft: bool = False
    next_outline: NextOutline | None = None

    @property
    def summary(self) -> str:
        listed = ", ".join(f"{region} {ml:.1f} mL" for region, ml in self.volumes_ml.items())
        lines = [f"Completed: {listed}. Check every slice."]
        if self.carried:
            lines = [f"Carried over: {listed}. This is a draft: correct every slice."]
        elif self.draft:
            lines = [f"Corrected: {listed}. This is a draft until you approve it."]
        if self.next_outline:
            where = f"{self.next_outline.axis} = {self.next_outline.index}"
            lines.append(f"One more outline of the tumour would help most on slice {where}, counting from 0.")
        lines.extend(finding.sentence for finding in self.findings if finding.severity == "warning" or finding.accepted)
        return "\n".join(lines)


def segment(
    image: StrPath,
    marks: StrPath,
    out: StrPath,
    *,
    regions: str | Sequence[str] | None = None,
    adc: StrPath | None = None,
    dce: StrPath | None = None,
    from_image: StrPath | None = None,
    seeds: bool = False,
    draft: StrPath | None = None,
    accept: str | Sequence[str] = (),
) -> Segmented:
    """Complete marks into the tumour, rectum and mesorectum, on the grid of ``image``.

    Args:
        image: The T2w image.
        marks: Named segments, or a label map with 1 tumour, 2 mesorectum, 3 rectum, 4 background and 5 tumour seed.
        out: The segmentation to write. A file in its place that ``segment`` did not write is set aside.
        regions: Those to complete; by default, all that have marks. Other segments are copied.
        adc: An ADC map of the same visit, to help find the tumour.
        dce: DCE phases, or one enhanced image, likewise.
        from_image: An earlier scan. The marks are then finished contours on it, and are carried over as a draft.
        seeds: Whether the tumour's marks only lie somewhere inside it. Otherwise each is its whole width.
        draft: Contours on ``image`` to start from. They change only near the marks, and stay a draft.
        accept: The keys of findings that you have looked at, such as ``geometry:tumour``.
    """
    out = Path(out)
    if not out.name.endswith(_SUFFIXES):
        raise InputError(f"{out} does not name a segmentation", "end it in .seg.nrrd, .nrrd, .nii.gz, .nii or .mha.")
    if from_image and (adc or dce or seeds or draft):
        raise InputError("Carrying contours from an earlier image uses no ADC, DCE, seeds or draft", "leave them out.")
    inputs = [image, marks, adc, dce, from_image, draft]
    with Outputs(out.parent, f"segment {out.name}", names=[out.name], inputs=inputs) as outputs:
        scan = read_volume(image)
        if from_image:
            work = carry(scan, Path(from_image), Path(marks), regions, accept)
        else:
            job = read_job(scan, str(image), Path(marks), draft, seeds=seeds)
            work = complete(job, wanted_regions(regions, job.marked_regions, marks), adc, dce, accept)
        if out.suffix != ".nrrd" and set(work.segments) - set(work.form.names.values()):
            cause = f"{out} would be a label map and lose the other segments of {draft or marks}"
            raise InputError(cause, "end its name in .seg.nrrd.")
        write_regions(work.segments, work.form, outputs.staging / out.name, draft=work.is_draft)

    findings = [*work.findings, *review(scan, work.completion.regions), *outputs.findings]
    if work.completion.misreading:
        findings.append(_MISREADINGS[work.completion.misreading])
    return Segmented(
        path=out,
        volumes_ml={region: volume_ml(mask) for region, mask in work.completion.regions.items()},
        carried=bool(from_image),
        draft=work.is_draft,
        next_outline=work.completion.next_outline,
        findings=tuple(findings),
    )
