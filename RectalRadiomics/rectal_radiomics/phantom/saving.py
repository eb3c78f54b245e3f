"""Writing one synthetic patient's files."""

from collections.abc import Collection, Sequence
from pathlib import Path

from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.imaging.writing import write_frames, write_segmentation, write_volume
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
    # Noise barely compresses, and trying would take longer than making the image.
    t2w = visit.acquire("t2w")
    write_segmentation({name.capitalize(): mask for name, mask in t2w.regions.items()}, paths["segmentation"])
    if "t2w" in paths:
        write_volume(t2w.frames[0], paths["t2w"], compress=False)
    if "t1w" in paths:
        write_volume(visit.acquire("t1w").frames[0], paths["t1w"], compress=False)
    if paths.keys() & {"dwi", "adc"}:
        diffusion = visit.acquire("dwi").frames
        if "dwi" in paths:
            write_frames(diffusion, paths["dwi"], b_values=B_VALUES, compress=False)
        if "adc" in paths:
            write_volume(adc_map(diffusion), paths["adc"], compress=False)
    if "dce" in paths:
        write_frames(visit.acquire("dce").frames, paths["dce"], times=DCE_TIMES, compress=False)
