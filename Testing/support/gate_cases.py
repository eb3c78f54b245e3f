"""Synthetic patients in memory, and seeded corruptions of them, for the gate's tests and benchmark."""

import csv
from dataclasses import replace

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import expit

import rectal_radiomics
from rectal_radiomics.cohort.gate.patient import inspect_patient
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL, load_protocol
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.source import UNKNOWN
from rectal_radiomics.imaging.volume import Grid, Volume, moved
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.phantom.case import draw_case
from rectal_radiomics.phantom.machines import MACHINES
from rectal_radiomics.phantom.scanner import Visit, adc_map

TUMOURS = ("usual", "small", "vanished", "oblique")
SCOPE = Scope(load_protocol(DEFAULT_PROTOCOL).extraction)


def synthetic_patient(seed, number, others=("adc",)):
    """Images and contours by visit and column, with each kind of tumour on each scanner in turn."""
    case = draw_case(seed, number, TUMOURS[number % len(TUMOURS)])
    machine = list(MACHINES.values())[number // len(TUMOURS) % len(MACHINES)]
    patient = {}
    for name in ("pre", "post"):
        visit = Visit(case, name, machine)
        t2w = visit.acquire("t2w")
        volumes = {"t2w": t2w.frames[0], **t2w.regions}
        if "adc" in others:
            volumes["adc"] = adc_map(visit.acquire("dwi").frames)
        if "t1w" in others:
            volumes["t1w"] = visit.acquire("t1w").frames[0]
        if "dce" in others:
            phases = visit.acquire("dce").frames
            volumes |= {"dce1": phases[0], "dce2": phases[-1]}
        # As plain files, whose headers do not say which sequence they are.
        patient[name] = {column: replace(volume, source=UNKNOWN) for column, volume in volumes.items()}
    return patient


def errors_of(patient, scope=SCOPE):
    scans = {}
    for visit, volumes in patient.items():
        regions = {key: volume for key, volume in volumes.items() if key.partition("_")[0] in REGIONS}
        scans[visit] = Scan.of({key: volume for key, volume in volumes.items() if key not in regions}, regions)
    row = Patient("P1", dict.fromkeys(patient, ScanFiles({}, {})), {})
    return [finding for finding in inspect_patient(row, scans, scope).findings if finding.severity == "error"]


def shifted(volume, millimetres):
    motion = np.eye(4)
    motion[:3, 3] = millimetres
    return moved(volume, motion)


def _direction(rng):
    step = rng.normal(size=3) * (1, 1, 0.5)
    return step / np.linalg.norm(step)


def _each_region(visit, change):
    return {region: change(visit[region]) for region in REGIONS if region in visit}


def header_lost(visit, other, rng):
    return _each_region(visit, lambda mask: Volume(mask.array, Grid(mask.grid.shape, np.eye(4)[:, [2, 1, 0, 3]])))


def origin_changed(visit, other, rng):
    step = _direction(rng) * rng.uniform(2, 15)
    return _each_region(visit, lambda mask: shifted(mask, step))


def another_patients_contours(visit, other, rng):
    return {region: other[region] for region in REGIONS if region in other}


def another_patients_adc(visit, other, rng):
    return {"adc": other["adc"]}


def rows_reversed(visit, other, rng):
    return _each_region(visit, lambda mask: mask.with_array(mask.array[:, ::-1].copy()))


def labels_swapped(visit, other, rng):
    return {"tumour": visit["mesorectum"], "mesorectum": visit["tumour"]}


def mask_inverted(visit, other, rng):
    return {"tumour": visit["tumour"].with_array(~visit["tumour"].array)}


def stray_voxel(visit, other, rng):
    tumour = visit["tumour"]
    inside = np.argwhere(tumour.array) * tumour.grid.spacing
    while True:
        index = rng.integers(tumour.grid.shape)
        if np.linalg.norm(inside - index * tumour.grid.spacing, axis=1).min() > 8:
            painted = tumour.array.copy()
            painted[tuple(index)] = True
            return {"tumour": tumour.with_array(painted)}


def slice_skipped(visit, other, rng):
    drawn = np.flatnonzero(visit["tumour"].array.any(axis=(1, 2)))
    region = "tumour"
    if "mesorectum" in visit and (len(drawn) < 3 or rng.random() < 0.5):
        region, drawn = "mesorectum", np.flatnonzero(visit["mesorectum"].array.any(axis=(1, 2)))
    erased = visit[region].array.copy()
    erased[rng.choice(drawn[1:-1])] = False
    return {region: visit[region].with_array(erased)}


def adc_masked(visit, other, rng):
    """Zeros from one side, over 10 to 60% of the tumour."""
    adc, tumour = visit["adc"], visit["tumour"]
    columns = adc.grid.to_index(tumour.grid.to_patient(np.argwhere(tumour.array)))[:, 2]
    return {
        "adc": adc.with_array(adc.array * (np.arange(adc.grid.shape[2]) > np.quantile(columns, rng.uniform(0.1, 0.6))))
    }


def adc_moved(visit, other, rng):
    return {"adc": shifted(visit["adc"], _direction(rng) * rng.uniform(8, 20))}


def rectum_moved(visit, other, rng):
    """On the ADC map, all within 38 mm of the tumour's axis moves by 9 to 15 mm, and the pelvis stays."""
    adc, tumour = visit["adc"], visit["tumour"]
    places = adc.grid.to_patient(np.moveaxis(np.indices(adc.grid.shape), 0, -1))
    offsets = places - tumour.grid.to_patient(np.argwhere(tumour.array).mean(axis=0))
    moving = expit((38 - np.linalg.norm(offsets[..., :2], axis=-1, keepdims=True)) / 5)
    origins = adc.grid.to_index(places - moving * _direction(rng) * rng.uniform(9, 15))
    return {"adc": adc.with_array(map_coordinates(adc.array, np.moveaxis(origins, -1, 0), order=1, mode="nearest"))}


def adc_pasted_as_t2w(visit, other, rng):
    return {"t2w": visit["adc"]}


def adc_alone_as_t2w(visit, other, rng):
    return {"t2w": visit["adc"], "adc": None}


def t2w_and_adc_swapped(visit, other, rng):
    return {"t2w": visit["adc"], "adc": visit["t2w"]}


CORRUPTIONS = (
    header_lost,
    origin_changed,
    another_patients_contours,
    another_patients_adc,
    rows_reversed,
    labels_swapped,
    mask_inverted,
    stray_voxel,
    slice_skipped,
    adc_masked,
    adc_moved,
    rectum_moved,
    adc_pasted_as_t2w,
    adc_alone_as_t2w,
    t2w_and_adc_swapped,
)


def corrupted(patient, corruption, other, rng):
    """The first visit alone, after one corruption."""
    changed = patient["pre"] | corruption(patient["pre"], other["pre"], rng)
    return {"pre": {column: volume for column, volume in changed.items() if volume}}


def write_real_cohort(data, folder):
    """Every public image that has a mask, in each form that it comes in, and PROSTATEx as ``import`` converts it."""
    rows = []
    for case in sorted((data / "ibsi/sarcoma/nifti").iterdir()):
        rows.append({"t1w": case / "MR_T1_image.nii.gz", "tumour": case / "MR_T1_mask.nii.gz"})
    series = data / "ibsi/sarcoma/dicom/STS_002/MR_T1"
    rows.append({"t1w": series / "image", "tumour": series / "mask/RS.dcm"})
    phantom = data / "ibsi/digital-phantom/nifti"
    rows.append({"image": phantom / "image/phantom.nii.gz", "tumour": phantom / "mask/mask.nii.gz"})
    for segment in "1234":
        rows.append(
            {"adc": data / "qin-prostate/ADC", "tumour": data / "qin-prostate/seg/1-1.dcm", "tumour_label": segment}
        )

    imported = read_cohort(rectal_radiomics.import_dicom(data / "prostatex/dicom", folder / "import").cohort)
    first, second = (dict(patient.visits["pre"].images) for patient in imported.patients)
    converted, dicom = data / "prostatex/nifti/ProstateX-0000", data / "prostatex/dicom/ProstateX-0000"
    forms = [
        first,
        {"t2w": converted / "t2w.nii.gz", "adc": converted / "adc.nii.gz"},
        {"t2w": next(dicom.glob("4.*")), "dwi": next(dicom.glob("6.*")), "adc": next(dicom.glob("7.*"))},
    ]
    for mask in sorted((data / "prostatex/masks").glob("*.nii.gz")):
        rows += [images | {"tumour": mask} for images in forms]

    # The other patient has no mask, so a ball in the prostate stands in, for the tests between its sequences.
    t2w = read_volume(second["t2w"])
    indices = np.moveaxis(np.indices(t2w.grid.shape), 0, -1) - np.array(t2w.grid.shape) / 2
    write_volume(t2w.with_array(np.linalg.norm(indices * t2w.grid.spacing, axis=-1) < 12), folder / "ball.nrrd")
    rows.append(second | {"tumour": folder / "ball.nrrd"})

    columns = ["patient", "t2w", "t1w", "image", "adc", "dwi", "dce", "tumour", "tumour_label", "accept"]
    with (folder / "real.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        # Several rows are one scan, on purpose.
        table.writerows(row | {"patient": f"R{number}", "accept": "duplicated"} for number, row in enumerate(rows))
    return folder / "real.csv"
