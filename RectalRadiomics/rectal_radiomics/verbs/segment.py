"""``segment``: complete a few marks into regions, correct a draft, or carry an earlier scan's contours over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.contour_states import recorded_state
from rectal_radiomics.imaging.contrast import enhancement, in_time_order
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.segmentation.completion import Completion, NextOutline, complete_regions
from rectal_radiomics.segmentation.correction import correct_regions
from rectal_radiomics.segmentation.marks import (
    Drawing,
    Marks,
    keeps_names,
    read_drawing,
    require_agreement,
    write_regions,
)
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.verbs.segment_gate import SegmentGate, review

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
_UNTAGGED = Finding(
    "untagged",
    "warning",
    "A label map cannot record that it is a draft",
    "write draft in the cohort table's column contour_state until you have checked it, or end --out in .seg.nrrd.",
)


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
            work = _carry(scan, Path(from_image), Path(marks), regions, accept)
        else:
            job = _read_job(scan, str(image), Path(marks), draft, seeds=seeds)
            work = _complete(job, _wanted(regions, job.marked_regions, marks), adc, dce, accept)
        if out.suffix != ".nrrd" and set(work.segments) - set(work.form.names.values()):
            cause = f"{out} would be a label map and lose the other segments of {draft or marks}"
            raise InputError(cause, "end its name in .seg.nrrd.")
        write_regions(work.segments, work.form, outputs.staging / out.name, draft=work.is_draft)

    findings = [*work.findings, *review(scan, work.completion.regions), *outputs.findings]
    if work.completion.misreading:
        findings.append(_MISREADINGS[work.completion.misreading])
    if work.is_draft and not keeps_names(out, work.form):
        findings.append(_UNTAGGED)
    return Segmented(
        path=out,
        volumes_ml={region: volume_ml(mask) for region, mask in work.completion.regions.items()},
        carried=bool(from_image),
        draft=work.is_draft,
        next_outline=work.completion.next_outline,
        findings=tuple(findings),
    )


@dataclass(frozen=True)
class _Job:
    """Marks on an image, with the file that they came from and any draft that they correct."""

    image: Volume
    marks: Marks
    drawing: Drawing
    draft: Drawing | None

    @property
    def marked_regions(self) -> list[str]:
        """A draft's region can be corrected by "not" marks alone."""
        marked = set(self.marks.included)
        if self.draft:
            marked |= self.marks.excluded.keys() & self.draft.marks.drawn.keys()
        return [region for region in REGIONS if region in marked]


@dataclass(frozen=True)
class _Work:
    """The segments to write, and the file whose ``form`` they take."""

    completion: Completion
    segments: Mapping[str, Volume]
    form: Drawing
    is_draft: bool
    findings: list[Finding]


def _read_job(image: Volume, image_name: str, path: Path, draft_path: StrPath | None, *, seeds: bool) -> _Job:
    drawing = read_drawing(path, image, image_name)
    marks, draft = drawing.marks, None
    if draft_path:
        draft = read_drawing(Path(draft_path), image, image_name)
    elif recorded_state(path) == "draft":  # The strokes were added to the draft's own file.
        marks, draft = replace(marks, drawn={}), drawing
        if not marks.seeds and not marks.excluded:
            cause = f"{path} is a draft with no strokes to correct it"
            raise InputError(cause, 'add some in segments such as "Tumour seed" and "Not tumour".')
    if seeds:
        marks = marks.as_seeds()
    require_agreement(marks, path)
    return _Job(image, marks, drawing, draft)


def _complete(
    job: _Job, regions: list[str], adc: StrPath | None, dce: StrPath | None, accept: str | Sequence[str]
) -> _Work:
    others, as_read = {}, {}
    if adc and "tumour" in regions:
        others[str(adc)] = as_read["adc"] = read_volume(adc)
    if dce and "tumour" in regions:
        phases = in_time_order(read_frames(dce)).volumes
        others[str(dce)] = as_read["dce2"] = phases[-1]
        if len(phases) > 1:
            others[str(dce)] = enhancement(phases)
    gate = SegmentGate(accept, needs_t2w=regions != ["tumour"] and not job.draft)
    gate.admit(job.image, job.drawing.as_stored, as_read)
    if job.draft is None:
        done = complete_regions(job.image, job.marks, regions, others)
        return _Work(done, job.drawing.with_regions(done.regions), job.drawing, False, gate.findings)
    gate.admit(job.image, job.draft.as_stored, {})
    done = Completion(correct_regions(job.image, job.draft.marks.drawn, job.marks, regions, others))
    return _Work(done, job.draft.with_regions(done.regions), job.draft, True, gate.findings)


def _carry(
    later: Volume, earlier_path: Path, path: Path, regions: str | Sequence[str] | None, accept: str | Sequence[str]
) -> _Work:
    from rectal_radiomics.segmentation.carrying import carry_contours

    earlier = read_volume(earlier_path)
    drawing = read_drawing(path, earlier, str(earlier_path))
    wanted = _wanted(regions, list(drawing.marks.drawn), path)
    gate = SegmentGate(accept, needs_t2w=False)
    gate.admit(earlier, drawing.as_stored, {})
    gate.admit_later(later, earlier)
    contours = drawing.segments
    if regions:
        contours = {drawing.names[region]: drawing.marks.drawn[region] for region in wanted}
    carried = carry_contours(earlier, contours, later)
    done = Completion({region: carried[drawing.names[region]] for region in wanted})
    return _Work(done, carried, drawing, True, gate.findings)


def _wanted(regions: str | Sequence[str] | None, marked: list[str], path: StrPath) -> list[str]:
    if not marked:
        raise InputError(
            f"{path} has no marks for a tumour, rectum or mesorectum",
            "draw in a segment with one of those names, or use the labels 1 tumour, 2 mesorectum and 3 rectum.",
        )
    if not regions:
        return marked
    if isinstance(regions, str):
        regions = regions.split(",")
    for name in regions:
        if region_named(name) is None:
            raise InputError(f"'{name}' is not a region", "choose from tumour, rectum and mesorectum.")
        if region_named(name) not in marked:
            cause = f"{path} has no marks for the {region_named(name)}"
            raise InputError(cause, "draw some, or leave that region out.")
    return [region for region in marked if region in map(region_named, regions)]
