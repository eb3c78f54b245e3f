"""pyradiomics' values for some small synthetic cases, kept for machines where it cannot be installed.

To record them again, with pyradiomics 3.0.1, trimesh and SciPy 1.14 (which LBP3D needs), run
``python -m support.recorded`` in the Testing folder.
"""

import json
from pathlib import Path

from support.textured import CLASSES, axial, from_pyradiomics, lump, textured

RECORD = Path(__file__).parents[1] / "features" / "pyradiomics-3.0.1.json"

FEW = {"firstorder": ["Mean", "Skewness"], "glcm": ["Contrast"]}
CASES = {
    "normalised and resampled": {
        "setting": {"normalize": True, "normalizeScale": 100, "binWidth": 10, "resampledPixelSpacing": [1.1, 1.1, 1.1]},
        "imageType": {"Original": {}, "LoG": {"sigma": [2.0]}},
        "featureClass": CLASSES,
    },
    "wavelets": {
        "setting": {"binCount": 16},
        "imageType": {"Wavelet": {}},
        "featureClass": {"firstorder": ["Mean", "Skewness"], "glcm": ["Contrast"], "glszm": ["ZoneEntropy"]},
    },
    "within slices at two distances": {"setting": {"force2D": True, "distances": [1, 2]}, "featureClass": CLASSES},
    "other image types": {
        "setting": {"binCount": 16},
        "imageType": {kind: {} for kind in ("Square", "SquareRoot", "Logarithm", "Exponential", "Gradient", "LBP2D")},
        "featureClass": FEW,
    },
    "patterns in 3D": {"setting": {"binWidth": 0.5}, "imageType": {"LBP3D": {}}, "featureClass": FEW},
    "finer patterns in 3D": {
        "setting": {"binCount": 16, "normalize": True},
        "imageType": {"LBP3D": {"lbp3DLevels": 4, "lbp3DIcosphereRadius": 1.5, "lbp3DIcosphereSubdivision": 2}},
        "featureClass": FEW,
    },
    "weighted and asymmetric": {
        "setting": {"weightingNorm": "euclidean", "symmetricalGLCM": False},
        "featureClass": {"glcm": [], "glrlm": []},
    },
    "one slice": {"setting": {"force2D": True}, "featureClass": {"shape": [], "shape2D": [], "glrlm": []}},
}


def inputs(case):
    mask = lump()
    if case == "one slice":
        mask[:4] = mask[5:] = False
    return axial(textured()), axial(mask)


if __name__ == "__main__":
    values = {case: from_pyradiomics(*(v.to_sitk() for v in inputs(case)), CASES[case]) for case in CASES}
    RECORD.write_text(json.dumps(values, indent=1) + "\n")
