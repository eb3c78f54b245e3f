"""Writing one synthetic patient's files."""

from collections.abc import Collection, Sequence
from pathlib import Path

from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_frames, write_segmentation
from rectal_radiomics.phantom.case import Case
from rectal_radiomics.phantom.machines import machine_for
from rectal_radiomics.phantom.scanner import Visit, adc_map
from rectal_radiomics.phantom.tissues import B_VALUES, DCE_TIMES


def save_patient(
    case: Case, out: Path, sequences: Collection[str], visits: Sequence[str], scanners: Sequence[str]
) -> list[dict[str, str]]:
    """Write the images and contours under ``out``, and return the patient's rows of the cohort table."""
    rows = []
    machine = machine_for(case, scanners)
    for visit in visits:
        files = {name: f"{case.id}/{visit}/{name}.nrrd" for name in sequences}
        files["segmentation"] = f"{case.id}/{visit}/regions.seg.nrrd"
        _save_visit(Visit(case, visit, machine), {name: out / file for name, file in files.items()})
        rows.append(
            {"patient": case.id, "visit": visit, **files, SCANNER_COLUMN: machine.header.scanner, **case.record}
        )
    return rows


def _save_visit(visit: Visit, paths: dict[str, Path]) -> None:
    t2w = visit.acquire("t2w")
    write_segmentation({name.capitalize(): mask for name, mask in t2w.regions.items()}, paths["segmentation"])
    if "t2w" in paths:
        _write(t2w.frames, paths["t2w"])
    if "t1w" in paths:
        _write(visit.acquire("t1w").frames, paths["t1w"])
    if paths.keys() & {"dwi", "adc"}:
        diffusion = visit.acquire("dwi").frames
        if "dwi" in paths:
            _write(diffusion, paths["dwi"], b_values=B_VALUES)
        if "adc" in paths:
            _write([adc_map(diffusion)], paths["adc"])
    if "dce" in paths:
        _write(visit.acquire("dce").frames, paths["dce"], times=DCE_TIMES)


def _write(frames: list[Volume], path: Path, b_values: Sequence[float] = (), times: Sequence[float] = ()) -> None:
    # Noise barely compresses, and trying would take longer than making the image.
    write_frames(frames, path, b_values=b_values, times=times, compress=False, source=frames[0].source)
