"""Small textured images, and their features from this product and from pyradiomics itself."""

import logging

import numpy as np
from scipy.ndimage import gaussian_filter

from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Grid, Volume

CLASSES = {name: [] for name in ("shape", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")}
FILTERS = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [1.0, 3.0]}}


def axial(array, spacing=(3.0, 0.7, 0.7)):
    """A volume with slices along its first axis; the spacing is in array order."""
    affine = np.eye(4)
    affine[:3, :3] = np.diag(spacing)[::-1]
    return Volume(np.asarray(array), Grid(np.shape(array), affine))


def textured(shape=(9, 40, 44), seed=0, mean=400, dtype=np.int16):
    """Smooth structure and noise. RandomState's stream is frozen, so recorded values stay valid."""
    rng = np.random.RandomState(seed)
    smooth = gaussian_filter(rng.standard_normal(shape), (0.5, 2, 2))
    return np.round(mean * (1 + 0.2 * smooth / smooth.std() + 0.04 * rng.standard_normal(shape))).astype(dtype)


def lump(shape=(9, 40, 44), radii=(2.6, 11, 14)):
    """A skewed ellipsoid with no symmetry."""
    k, j, i = (axis - size / 2 + 0.3 for axis, size in zip(np.indices(shape), shape, strict=True))
    return (k / radii[0]) ** 2 + ((j + k) / radii[1]) ** 2 + ((i + 0.3 * j + 0.02 * j**2) / radii[2]) ** 2 <= 1


def result_of(image, mask, parameters, engine="builtin", axes="stored"):
    extraction = Extraction.parse({"axes": axes, "sets": [parameters]}, "the test's protocol")
    return extract_patient({"pre": Scan.of({"t2w": image}, {"tumour": mask})}, extraction, engine=engine)


def features_of(image, mask, parameters, **options):
    """By pyradiomics' names."""
    values = result_of(image, mask, parameters, **options).values
    return {name.removeprefix("pre_tumour_t2w_"): value for name, value in values.items()}


def from_pyradiomics(image, mask, parameters, label=1):
    """From SimpleITK images, through none of this product's code."""
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.ERROR)
    extractor = RadiomicsFeatureExtractor({key: value for key, value in parameters.items() if value})
    extractor.addProvenance(False)
    with np.errstate(all="ignore"):
        return {name: float(value) for name, value in extractor.execute(image, mask, label=label).items()}


def relative_errors(ours, theirs, floor=1e-9):
    assert ours.keys() == theirs.keys()
    return {name: abs(ours[name] - value) / max(abs(value), floor) for name, value in theirs.items()}


def assert_agreement(ours, theirs):
    errors = relative_errors(ours, theirs)
    assert not {name: error for name, error in errors.items() if not error <= 1e-2}
    assert np.mean([error <= 1e-4 for error in errors.values()]) >= 0.99
