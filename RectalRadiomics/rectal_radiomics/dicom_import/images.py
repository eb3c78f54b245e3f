"""Converting the chosen series to NRRD, which leaves every identifying attribute and folder name behind."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.dicom_import.choice import Candidate
from rectal_radiomics.dicom_import.outcome import Line, Sorted, problem, question
from rectal_radiomics.dicom_import.people import Identity
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import safe_name
from rectal_radiomics.imaging.contrast import first_enhanced
from rectal_radiomics.imaging.dicom.pixels import read_voxels
from rectal_radiomics.imaging.dicom.stacks import Layout, Stack, joined, layout_of
from rectal_radiomics.imaging.diffusion import standard_adc
from rectal_radiomics.imaging.writing import write_frames


@dataclass(frozen=True)
class Destination:
    """Where one patient's files go."""

    out: Path
    identity: Identity

    def cell(self, stem: str, number: int, source: Iterable[str], suffix: str) -> str:
        """A path that follows from the source, so that a later run finds the file and never writes over it."""
        digest = hashlib.sha256("\n".join(sorted(source)).encode()).hexdigest()[:8]
        return f"images/{safe_name(self.identity.id)}/{stem}-{number}-{digest}{suffix}"


def place_images(role: str, candidates: list[Candidate], to: Destination, result: Sorted) -> None:
    """Convert a role's candidates, and fill its cell if there is just one."""
    cells = []
    for candidate in candidates:
        stack, name = joined(candidate), _name(candidate)
        try:
            layout = layout_of(stack, name)
            cells.append(_convert(role, stack, layout, name, to))
        except InputError as error:
            cause = f"no {role}, because {error.cause[0].lower()}{error.cause[1:]}"
            result.findings.append(problem(error.kind, cause, error.remedy))
            mark, detail = "", "could not be used; see above"
        else:
            mark, detail = role + "?" * (len(candidates) > 1), _describe(stack, layout)
            _ask_for_numbers(role, layout, name, result)
        for part in candidate:
            text = detail if part is candidate[0] or not mark else f"joined to series {candidate[0].series.number}"
            result.lines.append(Line(part.series.number, to.identity.scrub(part.series.description), mark, text))
    if len(candidates) == 1 and cells:
        result.cells[role] = cells[0]
    elif cells:
        equals = " and ".join(_name(candidate).lower() for candidate in candidates)
        remedy = f"put one in its cell: {' or '.join(cells)}"
        result.findings.append(question("equal series", f"{equals} are equally good as {role}", remedy))


def _name(candidate: Candidate) -> str:
    first, last = candidate[0].series.number, candidate[-1].series.number
    return f"Series {first}" + f" to {last}" * (last != first)


def _convert(role: str, stack: Stack, layout: Layout, name: str, to: Destination) -> str:
    source = (f"{image.series.uid} {image.uid} {image.frame} {image.position}" for image in stack.slices)
    cell = to.cell(role, stack.series.number, source, ".nrrd")
    if (to.out / cell).exists():
        return cell
    if role not in ("dce", "dwi") and stack.repeats > 1:
        raise InputError(f"{name} holds {stack.repeats} volumes where one is expected; export the one that you mean.")
    frames = read_voxels(layout, name)
    if role == "adc":
        standard_adc(frames.volumes[0], name)
    if role == "dce" and first_enhanced(frames.volumes) is None:
        raise InputError(f"{name} repeats without getting brighter; export the phase before contrast with the others.")
    b_values, times = frames.b_values if role == "dwi" else None, frames.times if role == "dce" else None
    write_frames(frames.volumes, to.out / cell, b_values=b_values, times=times, compress=False)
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
    if len(layout.volumes) > 1 and layout.b_values:
        parts.append("b = " + ", ".join(f"{b:g}" for b in sorted(set(layout.b_values))))
    elif len(layout.volumes) > 1:
        parts.append(f"{len(layout.volumes)} volumes" + (f" over {layout.times[-1]:.0f} s" if layout.times else ""))
    return "; ".join(parts)
