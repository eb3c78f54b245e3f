"""Giving each SEG and RTSTRUCT to the examination that it was drawn on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.dicom_import.choice import Candidate
from rectal_radiomics.dicom_import.images import Destination
from rectal_radiomics.dicom_import.outcome import Line, Sorted, problem, question
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import file_sha256
from rectal_radiomics.imaging.dicom.contours import Contours
from rectal_radiomics.imaging.dicom.layout import layout_of
from rectal_radiomics.imaging.dicom.listing import ContourFile
from rectal_radiomics.imaging.dicom.stacks import Stack
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.segments import MAX_LABELS
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.imaging.writing import write_segmentation


@dataclass(frozen=True)
class Drawing:
    """A contour file, with the series that it names. Where it names a copy, the original stands in its place."""

    file: ContourFile
    contours: Contours
    on_series: frozenset[str]

    def fit(self, stacks: Sequence[Stack]) -> int:
        """How surely it was drawn on one of these: 3 by series, 2 by study and frame, 1 by frame alone, else 0."""
        if any(stack.series.uid in self.on_series for stack in stacks):
            return 3
        framed = [stack.series for stack in stacks if stack.series.frame_uid in self.contours.frame_uids]
        if any(series.study_uid == self.file.series.study_uid for series in framed):
            return 2
        return int(bool(framed))


@dataclass(frozen=True)
class _Claim:
    """A segment that is named as a region."""

    cell: str
    name: str


def place_contours(
    drawings: Sequence[Drawing],
    stacks: Sequence[Stack],
    roles: Mapping[str, list[Candidate]],
    to: Destination,
    result: Sorted,
) -> None:
    """Convert each file, and fill a region's cell where exactly one segment claims it."""
    role_of = _roles_by_stack(stacks, roles)
    claims: dict[tuple[str, str], list[_Claim]] = defaultdict(list)
    for drawing in drawings:
        series = drawing.file.series
        description = to.identity.scrub(series.description)
        bases = [stack for stack in role_of if stack.series.uid in drawing.on_series] or list(role_of)
        try:
            cell, names = _convert(drawing, bases, to)
        except InputError as error:
            cause = to.identity.scrub(error.cause)
            if any(finding.cause.endswith(cause) for finding in result.findings):
                result.findings.append(problem(error.kind, "no contours, which were drawn on that series.", ""))
            else:
                result.findings.append(problem(error.kind, f"no contours, because {cause}", error.remedy))
            result.lines.append(Line(series.number, description, "", "could not be used; see above"))
            continue
        for name in names:
            region = region_named(name)
            if region:
                claims[region, family(role_of[bases[0]])].append(_Claim(cell, name))
        listed = ", ".join(f'"{name}"' for name in names)
        mark = "contours"
        if not any(map(region_named, names)):
            mark = "contours?"
            cause = f"no segment of {drawing.contours.name} is named as a region ({listed})"
            remedy = f"put {cell} in the column tumour, and the segment's name in tumour_label."
            result.findings.append(question("unnamed segments", cause, remedy))
        result.lines.append(Line(series.number, description, mark, f"{series.modality} with {listed}"))
    _fill_cells(claims, result)


def _roles_by_stack(stacks: Sequence[Stack], roles: Mapping[str, list[Candidate]]) -> dict[Stack, str]:
    """The chosen stacks first. A contour on any other counts as the general one, as that on the T2w does."""
    role_of: dict[Stack, str] = {}
    for role, candidates in roles.items():
        for candidate in candidates:
            for stack in candidate:
                role_of.setdefault(stack, role)
    return role_of | {stack: "t2w" for stack in stacks if stack not in role_of}


def _fill_cells(claims: Mapping[tuple[str, str], list[_Claim]], result: Sorted) -> None:
    images = Counter(region for region, _ in claims)
    cells = {}
    for (region, image), found in claims.items():
        column = region
        if image != "t2w" and images[region] > 1:
            column = f"{region}_{image}"
        if len(found) == 1:
            cells[column] = found[0].cell
        else:
            options = " or ".join(f'"{claim.name}" in {claim.cell}' for claim in found)
            remedy = f"put the file in the column {column} and the name in {region}_label: {options}"
            result.findings.append(question("equal segments", f"several segments could be the {region}", remedy))
    files = set(cells.values())
    if len(files) == 1 and len(cells) == len(claims):
        cells = {"segmentation": files.pop()}
    result.cells |= cells


def _convert(drawing: Drawing, bases: Sequence[Stack], to: Destination) -> tuple[str, list[str]]:
    """The file's cell and its segments' names. A plan's other organs are left out once a region is found."""

    def grids() -> Iterator[Grid]:
        for stack in bases:
            yield layout_of(stack, f"series {stack.series.number}").grid

    segments = drawing.contours.segments(grids)
    segments = [segment for segment in segments if region_named(segment.name or "")] or segments
    if not 0 < len(segments) <= MAX_LABELS:
        cause = f"{drawing.contours.name} has {len(segments)} segments"
        raise InputError(cause, "export it again with the tumour and mesorectum.", kind="labels")
    masks = {}
    for number, segment in enumerate(segments, start=1):
        name = segment.name or "segment"
        if not region_named(name):
            name = to.identity.scrub(name)
        if name in masks:
            name = f"{name} {number}"
        masks[name] = segment.mask()
    source = drawing.contours.source
    if bases[0].series.uid in drawing.on_series:
        source = replace(bases[0].source, modality=source.modality, sequence="", unlike="")
    cell = to.cell("contours", drawing.file.series.number, [file_sha256(Path(drawing.file.path))], ".seg.nrrd")
    write_segmentation(masks, to.out / cell, source=to.safe(source))
    return cell, list(masks)
