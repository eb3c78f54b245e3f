"""What kind of image a series is, from its image type, timing and geometry as well as its name."""

import re
from typing import NamedTuple

import numpy as np

from rectal_radiomics.imaging.dicom.headers import Series
from rectal_radiomics.imaging.dicom.stacks import Stack


class Kind(NamedTuple):
    """``t2w``, ``t1w``, ``dwi`` or ``adc``; or empty, with the reason that the series is none of them."""

    name: str
    reason: str = ""


_LOOK_ALIKES = (
    # What it is, the words in ImageType, and the words in its name.
    ("a localiser", {"LOCALIZER"}, r"loc|locali[sz]er\w*|scout|survey|calibration|aascout"),
    ("a projection or reformat", {"MIP", "MPR", "REFORMATTED", "PROJECTION IMAGE", "PJN"}, r"mip|mpr|reformat\w*"),
    ("a subtraction", {"SUB", "SUBTRACT", "SUBTRACTION"}, r"sub|subtr\w*"),
    ("an exponential ADC", {"EADC", "EXP"}, r"eadc|exp|exponential"),
    ("a calculated b-value", {"CALC_BVALUE", "CALC_BVAL"}, r"\w*calc ?bval\w*|calc|calculated|computed|cdwi|synthetic"),
    (
        "a parameter map",
        {"FA", "T1 MAP", "T2 MAP", "T2_STAR MAP"},
        r"map(?<!adc map)(?<!coefficient map)|\w*tmap|colfa|ktrans|ttp|wash ?(in|out)",
    ),
    ("a proton-density image", {"PROTON_DENSITY"}, r"pdw?"),
)
_DIXON_NAMES = {"fat": r"^fat:|_F$", "opposed-phase": r"^outphase:|_opp$", "in-phase": r"^inphase:|_in$"}


def named(series: Series, pattern: str) -> bool:
    """Whether a whole word of the series' name matches. Digits and punctuation part words, but for T1 and T2."""
    words = " ".join(re.findall(r"t[12](?!\d)w?|c\+|\+c|(?:(?!t[12](?!\d))[^\W\d_])+", series.description.lower()))
    return re.search(rf"(?<!\S)(?:{pattern})(?!\S)", words) is not None


def component(series: Series) -> str:
    by_name = (name for name, pattern in _DIXON_NAMES.items() if re.search(pattern, series.description, re.IGNORECASE))
    return series.component or next(by_name, "")


def fat_suppressed(series: Series) -> bool:
    suppressed = named(series, r"fs|fat ?sat|spair|spir|water") or series.description.endswith("_W")
    return suppressed or "FS" in series.technique or series.component == "water"


def says_contrast(series: Series) -> bool:
    """Whether the name says that contrast had been given."""
    return named(
        series, r"c\+|\+c|post(?:contrast)?|gd|gad\w*|km|ce|contrast|arterial|venous|portal|delay(?:ed)?"
    ) and not (says_unenhanced(series))


def says_unenhanced(series: Series) -> bool:
    return named(series, r"pre(?:contrast)?|nativ\w*|mask|non ?contrast|unenhanced")


def tilt_degrees(stack: Stack) -> float:
    """The angle between the slices and the true axial plane."""
    return float(np.degrees(np.arccos(min(abs(stack.normal[2]), 1))))


def plane(stack: Stack) -> str:
    """Rectal images are angled to the tumour, often past 45 degrees, so in doubt the name decides, or else axial."""
    tilt = tilt_degrees(stack)
    if np.abs(stack.normal).argmax() == 0:
        return "sagittal"
    if tilt > 20 and named(stack.series, r"o?cor\w*"):
        return "coronal"
    return "axial" if tilt <= (75 if named(stack.series, r"o?ax|axial|tra|trans\w*") else 65) else "coronal"


def kind_of(stack: Stack, contoured: bool) -> Kind:
    """A series that someone has drawn on is wanted whatever its plane."""
    series = stack.series
    if series.modality != "MR":
        return Kind("", f"{series.modality or 'not MR'}, not MR")
    for what, image_types, words in _LOOK_ALIKES:
        if image_types & series.image_type or named(series, words):
            return Kind("", what)
    if len(stack.places) < 3:
        return Kind("", "fewer than three slices")
    if component(series) in ("fat", "opposed-phase", "phase"):
        return Kind("", f"the {component(series)} image of its acquisition")
    kind = _diffusion(stack) or _weighting(series)
    cubic = "3D" in series.technique and stack.slice_mm <= 1.5
    if kind.name and plane(stack) != "axial" and not cubic and not contoured:
        return Kind("", plane(stack))
    return kind


def _diffusion(stack: Stack) -> Kind | None:
    series = stack.series
    diffusion = (
        any(stack.b_values) or "DIFFUSION" in series.image_type or named(series, r"\w*dwi|\w*diff\w*|dti|resolve")
    )
    # Philips puts "d" before the name of a diffusion map, and "s" before that of a part or a subtraction.
    philips = re.match(r"([ds])(?=[A-Z])", series.description)
    if philips and philips[1] == "s" and diffusion and stack.repeats == 1:
        return Kind("", "one b-value copied out of the DWI")
    derived = philips and philips[1] == "d" and diffusion and stack.repeats == 1
    if series.component == "ADC" or derived or named(series, r"\w*adc|apparent diffusion"):
        return Kind("adc")
    if re.search(r"_b\d+_\d+", series.sequence_name) and stack.repeats == 1:  # Siemens: fitted over this range of b
        return Kind("", "a calculated b-value")
    if re.fullmatch(r"sB\d+", series.description):
        return Kind("", "one b-value copied out of the DWI")
    return Kind("dwi") if diffusion else None


def _weighting(series: Series) -> Kind:
    repetition, echo = series.repetition_ms, series.echo_ms
    if "EP" in series.technique:
        return Kind("", "echo-planar, but not diffusion-weighted")
    if named(series, r"stir|tirm|flair") or ("IR" in series.technique and (echo or 0) > 30):
        return Kind("", "inversion recovery")
    if named(series, r"trufi\w*|true ?fisp|fiesta|b ?[tf]fe|ciss") or "tfi" in series.sequence_name:
        return Kind("", "balanced steady state")
    if not (repetition and echo):
        t2w, t1w = named(series, "t2w?"), named(series, r"t1w?|vibe|lava|e?thrive|dce|dyn\w*")
    else:
        t2w = echo >= 60 and repetition >= 1000 and ("SE" in series.technique or "GR" not in series.technique)
        t1w = echo <= 30 and repetition <= 1200 and not named(series, "t2w?")
    if t2w and (named(series, r"haste|ss ?fse|ssh|sstse") or "h2d" in series.sequence_name):
        return Kind("", "single-shot T2w")
    if t2w:
        return Kind("", "fat-suppressed T2w") if fat_suppressed(series) else Kind("t2w")
    return Kind("t1w") if t1w else Kind("", "neither T1-, T2- nor diffusion-weighted by its timing")
