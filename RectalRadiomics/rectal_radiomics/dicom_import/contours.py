"""Giving each SEG and RTSTRUCT to the examination that it was drawn on."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.dicom_import.choice import Candidate
from rectal_radiomics.dicom_import.images import Destination
from rectal_radiomics.dicom_import.outcome import Line, Sorted, problem, question
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.contours import segments_in
from rectal_radiomics.imaging.dicom.headers import Series
from rectal_radiomics.imaging.dicom.stacks import Stack, layout_of
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.segments import MAX_LABELS
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.writing import write_segmentation


@dataclass(frozen=True)
class Drawing:
    """A contour file, with the series and frames of reference that it names."""

    series: Series
    path: str
    on_series: set[str]
    on_frames: set[str]

    def fit(self, stacks: Sequence[Stack]) -> int:
        """How surely it was drawn on one of these: 3 by series, 2 by study and frame, 1 by frame alone, else 0."""
        if any(stack.series.uid in self.on_series for stack in stacks):
            return 3
        framed = [stack.series for stack in stacks if stack.series.frame_uid in self.on_frames]
        return bool(framed) + any(series.study_uid == self.series.study_uid for series in framed)


def place_contours(
    drawings: Sequence[Drawing],
    stacks: Sequence[Stack],
    roles: Mapping[str, list[Candidate]],
    to: Destination,
    result: Sorted,
) -> None:
    """Convert each file, and fill a region's cell where exactly one segment claims it."""
    claims: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for drawing in drawings:
        series = drawing.series
        name, description = f"{series.modality} {series.number}", to.identity.scrub(series.description)
        bases = [(role, s) for role, candidates in roles.items() for candidate in candidates for s in candidate]
        bases += [("", stack) for stack in stacks]
        bases = [base for base in bases if base[1].series.uid in drawing.on_series] or bases
        try:
            cell, names = _convert(drawing, [stack for _, stack in bases], name, to)
        except InputError as error:
            cause = f"no contours, because {to.identity.scrub(error.cause)}"
            result.findings.append(problem(error.kind, cause, error.remedy))
            result.lines.append(Line(series.number, description, "", "could not be used; see above"))
            continue
        listed = ", ".join(f'"{each}"' for each in names)
        for each in names:
            if region := region_named(each):
                claims[region, family(bases[0][0] or "t2w")].append((cell, each))
        known = any(map(region_named, names))
        result.lines.append(
            Line(series.number, description, "contours" + "?" * (not known), f"{series.modality} with {listed}")
        )
        if not known:
            cause = f"no segment of {name} is named as a region ({listed})"
            remedy = f"put {cell} in the column tumour, and the segment's name in tumour_label."
            result.findings.append(question("unnamed segments", cause, remedy))
    _fill_cells(claims, result)


def _fill_cells(claims: Mapping[tuple[str, str], list[tuple[str, str]]], result: Sorted) -> None:
    images = Counter(region for region, _ in claims)
    cells = {}
    for (region, image), found in claims.items():
        column = region if image == "t2w" or images[region] == 1 else f"{region}_{image}"
        if len(found) == 1:
            cells[column] = found[0][0]
        else:
            options = " or ".join(f'"{name}" in {cell}' for cell, name in found)
            remedy = f"put the file in the column {column} and the name in {region}_label: {options}"
            result.findings.append(question("equal segments", f"several segments could be the {region}", remedy))
    one_file = len(set(cells.values())) == 1 and len(cells) == len(claims)
    result.cells |= {"segmentation": next(iter(cells.values()))} if one_file else cells


def _convert(drawing: Drawing, stacks: Sequence[Stack], name: str, to: Destination) -> tuple[str, list[str]]:
    """The file's cell and its segments' names. A plan's other organs are left out once a region is found."""
    segments = segments_in(drawing.path, lambda: (layout_of(s, f"series {s.series.number}").grid for s in stacks), name)
    segments = [segment for segment in segments if region_named(segment.name or "")] or segments
    if not 0 < len(segments) <= MAX_LABELS:
        raise InputError(f"{name} has {len(segments)} segments; export it again with the tumour and mesorectum.")
    names: list[str] = []
    for segment in segments:
        own = segment.name or "segment"
        own = own if region_named(own) else to.identity.scrub(own)
        names.append(f"{own} {len(names) + 1}" if own in names else own)
    cell = to.cell(
        "contours", drawing.series.number, [hashlib.sha256(Path(drawing.path).read_bytes()).hexdigest()], ".seg.nrrd"
    )
    if not (to.out / cell).exists():
        masks = [segment.mask() for segment in segments]
        write_segmentation(dict(zip(names, masks, strict=True)), to.out / cell)
    return cell, names
