"""The settings that pyradiomics records in every row of its tables."""

import ast
import re
from collections.abc import Mapping

from rectal_radiomics.tables.values import is_blank

SETTINGS_COLUMN = "diagnostics_Configuration_Settings"

# pyradiomics' defaults for the settings that change a feature's value. It records some only where they were given.
_DEFAULTS: dict[str, object] = {
    "binWidth": 25,
    "binCount": None,
    "normalize": False,
    "normalizeScale": 1,
    "removeOutliers": None,
    "resampledPixelSpacing": None,
    "interpolator": "sitkBSpline",
    "resegmentRange": None,
    "resegmentMode": "absolute",
    "resegmentShape": False,
    "force2D": False,
    "force2Ddimension": 0,
    "distances": [1],
    "weightingNorm": None,
    "voxelArrayShift": 0,
    "symmetricalGLCM": True,
    "gldm_a": 0,
    "wavelet": "coif1",
}
_ONLY_WITH = {
    "normalizeScale": "normalize",
    "removeOutliers": "normalize",
    "interpolator": "resampledPixelSpacing",
    "resegmentMode": "resegmentRange",
    "resegmentShape": "resegmentRange",
    "force2Ddimension": "force2D",
}
_INTERPOLATORS = {1: "sitkNearestNeighbor", 2: "sitkLinear", 3: "sitkBSpline", 23: "sitkBSpline"}
_LONGEST = 4000


def recorded_settings(row: Mapping[str, str | float]) -> dict[str, str] | None:
    """The settings that bear on a row's features, each as text; None where the row records none."""
    text = str(row.get(SETTINGS_COLUMN, ""))
    if is_blank(text) or len(text) > _LONGEST:
        return None
    # JSON's spellings, and NumPy 2's np.float64(25.0).
    text = re.sub(r"\b(true|false)\b", lambda word: word[0].title(), text).replace("null", "None")
    text = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text)
    try:
        given = dict(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError):
        return None
    settings = {name: given.get(name, default) for name, default in _DEFAULTS.items()}
    if isinstance(settings["interpolator"], int):
        settings["interpolator"] = _INTERPOLATORS.get(settings["interpolator"], settings["interpolator"])
    for name, switch in _ONLY_WITH.items():
        if not settings[switch]:
            del settings[name]
    if settings["binCount"]:
        del settings["binWidth"]
    return {name: _text(value) for name, value in settings.items()}


def settings_differences(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    """Such as "binWidth 5 in place of 25"."""
    shared = [name for name in ours if name in theirs]
    return [f"{name} {theirs[name]} in place of {ours[name]}" for name in shared if ours[name] != theirs[name]]


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)
