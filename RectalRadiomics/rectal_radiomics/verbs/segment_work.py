"""The three kinds of work behind ``segment``: each reads its files, passes the gate and gives segments to write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.contour_states import recorded_state
from rectal_radiomics.imaging.contrast import enhancement, in_time_order
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.lists import split_names
from rectal_radiomics.names import REGIONS
from rectal_radiomics.segmentation.completion import Completion, complete_regions
from rectal_radiomics.segmentation.correction import correct_regions
from rectal_radiomics.segmentation.marks import (
    Drawing,
    Marks,
    read_drawing,
    require_agreement,
    split_draft,
)
from rectal_radiomics.verbs.segment_gate import SegmentGate


@dataclass(frozen=True)
class Job:
    """Marks on an image, with the file that they came from and any draft that they correct."""

    image: Volume
    marks: Marks
    drawing: Drawing
    draft: Drawing | None

    @property
    def marked_regions(self) -> list[str]:
        """A draft's region can be corrected by "not" marks alone. With no marks at all, a draft is copied."""
        marked = set(self.marks.included)
        if self.draft:
            marked |= self.marks.excluded.keys() & self.draft.marks.drawn.keys()
            marked = marked or set(self.draft.marks.drawn)
        return [region for region in REGIONS if region in marked]


@dataclass(frozen=True)
class Work:
    """The segments to write, and the file whose ``form`` they take."""

    completion: Completion
    segments: Mapping[str, Volume]
    form: Drawing
    is_draft: bool
    findings: list[Finding]


def read_job(image: Volume, image_name: str, path: Path, draft_path: StrPath | None, *, seeds: bool) -> Job:
    drawing = read_drawing(path, image, image_name)
    marks, draft = drawing.marks, None
    if draft_path:
        draft = read_drawing(Path(draft_path), image, image_name)
    elif recorded_state(path) == "draft":  # The strokes were added to the draft's own file.
        draft, marks = split_draft(drawing)
    if seeds:
        marks = marks.as_seeds()
    require_agreement(marks, path)
    return Job(image, marks, drawing, draft)


def complete(
    job: Job, regions: list[str], adc: StrPath | None, dce: StrPath | None, accept: str | Sequence[str]
) -> Work:
    """Complete the marks, or correct the draft with them."""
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
        return Work(done, job.drawing.with_regions(done.regions), job.drawing, False, gate.findings)
    gate.admit(job.image, job.draft.as_stored, {})
    done = Completion(correct_regions(job.image, job.draft.marks.drawn, job.marks, regions, others))
    return Work(done, job.draft.with_regions(done.regions), job.draft, True, gate.findings)


def carry(
    later: Volume, earlier_path: Path, path: Path, regions: str | Sequence[str] | None, accept: str | Sequence[str]
) -> Work:
    """Carry the contours in ``path`` from the earlier scan to the later one."""
    from rectal_radiomics.segmentation.carrying import carry_contours

    earlier = read_volume(earlier_path)
    drawing = read_drawing(path, earlier, str(earlier_path))
    wanted = wanted_regions(regions, list(drawing.marks.drawn), path)
    gate = SegmentGate(accept, needs_t2w=False)
    gate.admit(earlier, drawing.as_stored, {})
    gate.admit_later(later, earlier)
    contours = drawing.segments
    if regions:
        contours = {drawing.names[region]: drawing.marks.drawn[region] for region in wanted}
    carried = carry_contours(earlier, contours, later)
    done = Completion({region: carried[drawing.names[region]] for region in wanted})
    return Work(done, carried, drawing, True, gate.findings)


def wanted_regions(regions: str | Sequence[str] | None, marked: list[str], path: StrPath) -> list[str]:
    """Those that the user named, or else all that are ``marked`` in ``path``."""
    if not marked:
        raise InputError(
            f"{path} has no marks for a tumour, rectum or mesorectum",
            "draw in a segment with one of those names, or use the labels 1 tumour, 2 mesorectum and 3 rectum.",
        )
    if not regions:
        return marked
    regions = split_names(regions)
    for name in regions:
        if region_named(name) is None:
            raise InputError(f"'{name}' is not a region", "choose from tumour, rectum and mesorectum.")
        if region_named(name) not in marked:
            cause = f"{path} has no marks for the {region_named(name)}"
            raise InputError(cause, "draw some, or leave that region out.")
    return [region for region in marked if region in map(region_named, regions)]
