"""Converting the chosen series to NRRD, which leaves names, birth dates and folder names behind."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.dicom_import.choice import Candidate
from rectal_radiomics.dicom_import.outcome import Line, Sorted, problem, question
from rectal_radiomics.dicom_import.people import Identity
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import safe_name
from rectal_radiomics.imaging.contrast import first_enhanced
from rectal_radiomics.imaging.dicom.layout import Layout, layout_of
from rectal_radiomics.imaging.dicom.pixels import read_voxels
from rectal_radiomics.imaging.dicom.stacks import Stack, joined
from rectal_radiomics.imaging.diffusion import highest_b, standard_adc
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Frames
from rectal_radiomics.imaging.writing import write_frames
from rectal_radiomics.wording import lower_first


@dataclass(frozen=True)
class Destination:
    """Where one patient's files go."""

    out: Path
    identity: Identity

    def cell(self, stem: str, number: int, source: Iterable[str], suffix: str) -> str:
        """A path that follows from the source, so that the tables of an earlier run still name the right file."""
        digest = hashlib.sha256("\n".join(sorted(source)).encode()).hexdigest()[:8]
        return f"images/{safe_name(self.identity.id)}/{stem}-{number}-{digest}{suffix}"

    def safe(self, source: Source) -> Source:
        """With the ID that the patient goes by in the output."""
        return replace(source, patient_id=self.identity.id)

    def line(self, stack: Stack, role: str, detail: str) -> Line:
        return Line(stack.series.number, self.identity.scrub(stack.series.description), role, detail)


def place_images(role: str, candidates: list[Candidate], to: Destination, result: Sorted) -> None:
    """Convert a role's candidates, and fill its cell if there is just one."""
    mark = role if len(candidates) == 1 else f"{role}?"
    cells = []
    for candidate in candidates:
        stack, name = joined(candidate), _name(candidate)
        try:
            layout = layout_of(stack, name)
            cells.append(_convert(role, stack, layout, name, to))
        except InputError as error:
            cause = f"no {role}, because {lower_first(error.cause)}"
            result.findings.append(problem(error.kind, cause, error.remedy))
            result.lines += [to.line(part, "", "could not be used; see above") for part in candidate]
            continue
        _ask_for_numbers(role, layout, name, result)
        result.lines.append(to.line(candidate[0], mark, _describe(stack, layout)))
        result.lines += [to.line(part, mark, f"joined to series {stack.series.number}") for part in candidate[1:]]
        result.acquisitions.setdefault(role, layout.source.acquisition)
    if len(candidates) == 1 and cells:
        result.cells[role] = cells[0]
    elif cells:
        equals = " and ".join(_name(candidate).lower() for candidate in candidates)
        remedy = f"put one in its cell: {' or '.join(cells)}"
        result.findings.append(question("equal series", f"{equals} are equally good as {role}", remedy))


def place_view(column: str, stack: Stack, to: Destination, result: Sorted) -> None:
    """Convert an image that is only looked at. A fault in it stops nothing."""
    name = _name((stack,))
    try:
        layout = layout_of(stack, name)
        result.cells[column] = _convert(column, stack, layout, name, to)
    except InputError as error:
        result.lines.append(to.line(stack, "", error.cause))
    else:
        result.lines.append(to.line(stack, column, f"for reading; {_describe(stack, layout)}"))


def _name(candidate: Candidate) -> str:
    first, last = candidate[0].series.number, candidate[-1].series.number
    if first == last:
        return f"Series {first}"
    return f"Series {first} to {last}"


def _convert(role: str, stack: Stack, layout: Layout, name: str, to: Destination) -> str:
    if role not in ("dce", "dwi", "high_b") and stack.repeats > 1:
        cause = f"{name} holds {stack.repeats} volumes where one is expected"
        raise InputError(cause, "export the one that you mean.", kind="unreadable")
    frames = read_voxels(layout, name)
    if role == "adc":
        standard_adc(frames.volumes[0], name)
    if role == "dce" and first_enhanced(frames.volumes) is None:
        raise InputError(
            f"{name} repeats without getting brighter", "export the phase before contrast with the others."
        )
    if role == "high_b":
        frames = Frames((highest_b(frames),), b_values=frames.b_values[-1:])
    if role not in ("dwi", "high_b"):
        frames = replace(frames, b_values=())
    if role != "dce":
        frames = replace(frames, times=())
    slices = (f"{image.series.uid} {image.uid} {image.frame} {image.position}" for image in stack.slices)
    cell = to.cell(role, stack.series.number, slices, ".nrrd")
    source = to.safe(layout.source)
    write_frames(
        frames.volumes, to.out / cell, b_values=frames.b_values, times=frames.times, compress=False, source=source
    )
    return cell


def _ask_for_numbers(role: str, layout: Layout, name: str, result: Sorted) -> None:
    count = len(layout.volumes)
    if role == "dwi" and not layout.b_values and count > 1:
        remedy = f"to compute ADC from it, type all {count} in the column b_values, in the order of acquisition."
        result.findings.append(question("no b-values", f"{name.lower()} has lost its b-values", remedy))
    if role == "dce" and not layout.times:
        remedy = f"for a protocol with timed phases, type all {count} in the column dce_times, in seconds."
        result.findings.append(question("no times", f"{name.lower()} has no times", remedy))


def _describe(stack: Stack, layout: Layout) -> str:
    across, down, along = layout.grid.spacing
    parts = [f"{layout.grid.shape[0]} slices of {along:.2f} x {down:.2f} x {across:.1f} mm"]
    parts.append(f"{stack.traits.tilt_degrees:.0f} degrees from axial")
    if len(layout.volumes) > 1:
        if layout.b_values:
            parts.append("b = " + ", ".join(f"{b:g}" for b in sorted(set(layout.b_values))))
        elif layout.times:
            parts.append(f"{len(layout.volumes)} volumes over {layout.times[-1]:.0f} s")
        else:
            parts.append(f"{len(layout.volumes)} volumes")
    return "; ".join(parts)
