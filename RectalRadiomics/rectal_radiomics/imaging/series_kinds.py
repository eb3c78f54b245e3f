"""Which sequence a series is, from its image type, timing and geometry as well as its name.

The importer and the Slicer module both ask here. Nothing heavy is imported, since the module runs in Slicer's process.
"""

import math
import re
from dataclasses import dataclass

from rectal_radiomics.imaging.series_names import component_named, says, says_contrast, says_dynamic

NOT_MAGNITUDE = ("phase", "real", "imaginary")


@dataclass(frozen=True)
class Traits:
    """What is known of a series. A plain file has little but its name."""

    name: str
    volumes: int = 1
    modality: str = "MR"
    image_type: frozenset[str] = frozenset()
    stated_component: str = ""
    """Which of the images that one acquisition yields, by the header; empty for the plain magnitude."""
    technique: frozenset[str] = frozenset()
    """SE, GR, EP, IR, FS (fat suppressed), 2D, 3D."""
    sequence_name: str = ""
    repetition_ms: float | None = None
    echo_ms: float | None = None
    has_b_values: bool = False
    slices: int | None = None
    slice_mm: float | None = None
    normal: tuple[float, ...] | None = None
    """The unit vector across the slices, in patient space."""

    @property
    def component(self) -> str:
        """ADC, water, fat and so on, by the header or else by the name."""
        return self.stated_component or component_named(self.name)

    @property
    def fat_suppressed(self) -> bool:
        denied = says(self.name, r"(no|non|not|without|ohne|sans) ?(fs|fat ?sat\w*|fat ?supp?\w*)")
        named = says(self.name, r"fs|fat ?sat\w*|fat ?supp?\w*|spair|spir|water") or self.name.endswith("_W")
        by_name = named and not denied
        return by_name or "FS" in self.technique or self.stated_component == "water"

    @property
    def tilt_degrees(self) -> float:
        """The angle between the slices and the true axial plane; 0 where it is unknown."""
        if self.normal is None:
            return 0.0
        return math.degrees(math.acos(min(abs(self.normal[2]), 1)))

    @property
    def plane(self) -> str:
        """Rectal images are angled to the tumour, often past 45 degrees: in doubt the name decides, or else axial."""
        named_coronal = says(self.name, r"o?cor(?:o|onal\w*)?")
        if self.normal is None:
            if says(self.name, r"o?sag\w*"):
                return "sagittal"
            if named_coronal:
                return "coronal"
            return "axial"
        if abs(self.normal[0]) == max(map(abs, self.normal)):
            return "sagittal"
        if named_coronal and self.tilt_degrees > 20:
            return "coronal"
        steepest = 65
        if says(self.name, r"o?ax|axial|tra|trans\w*"):
            steepest = 75
        if self.tilt_degrees > steepest:
            return "coronal"
        return "axial"


@dataclass(frozen=True)
class Kind:
    """``t2w``, ``t1w``, ``dwi`` or ``adc``; or empty, with the reason that the series is none of them."""

    name: str = ""
    reason: str = ""
    unsure: bool = False
    """Whether the header merely fails to show what it is, which does not contradict a user who says so."""


CALCULATED_B = Kind(reason="a calculated b-value")


@dataclass(frozen=True)
class _LookAlike:
    description: str
    image_types: set[str]
    words: str


_LOOK_ALIKES = (
    _LookAlike("a localiser", {"LOCALIZER"}, r"loc|locali[sz]er\w*|scout|survey|calibration|aascout"),
    _LookAlike(
        "a projection or reformat", {"MIP", "MPR", "REFORMATTED", "PROJECTION IMAGE", "PJN"}, r"mip|mpr|reformat\w*"
    ),
    _LookAlike("a subtraction", {"SUB", "SUBTRACT", "SUBTRACTION"}, r"sub|subtr\w*"),
    _LookAlike("an exponential ADC", {"EADC", "EXP"}, r"eadc|exp|exponential"),
    _LookAlike(
        CALCULATED_B.reason,
        {"CALC_BVALUE", "CALC_BVAL"},
        r"\w*calc ?bval\w*|calc|calculated|computed|cdwi|synthetic",
    ),
    _LookAlike(
        "a parameter map",
        {"FA", "T1 MAP", "T2 MAP", "T2_STAR MAP"},
        r"map(?<!adc map)(?<!coefficient map)|\w*tmap|colfa|ktrans|ttp|wash ?(in|out)",
    ),
    _LookAlike("a proton-density image", {"PROTON_DENSITY"}, r"pdw?"),
)
_UNUSED_COMPONENTS = ("fat", "opposed-phase", "fraction", *NOT_MAGNITUDE)


def kind_of(series: Traits, *, any_plane: bool = False) -> Kind:
    """Only axial series and fine 3D ones have a kind, unless ``any_plane`` is set."""
    # A parametric map may give its modality as "other".
    if series.modality != "MR" and (series.modality, series.stated_component) != ("OT", "ADC"):
        return Kind(reason=f"{series.modality or 'not MR'}, not MR")
    for look_alike in _LOOK_ALIKES:
        if series.stated_component == "ADC" and look_alike.description == "a parameter map":
            continue
        if look_alike.image_types & series.image_type or says(series.name, look_alike.words):
            return Kind(reason=look_alike.description)
    if series.slices is not None and series.slices < 3:
        return Kind(reason="fewer than three slices", unsure=True)
    if series.component == "map":
        return Kind(reason="a parameter map")
    if series.component in _UNUSED_COMPONENTS:
        return Kind(reason=f"the {series.component} image of its acquisition")
    kind = _diffusion_kind(series) or _weighting(series)
    cubic = "3D" in series.technique and series.slice_mm is not None and series.slice_mm <= 1.5
    if kind.name and series.plane != "axial" and not cubic and not any_plane:
        return Kind(reason=series.plane)
    return kind


def sequence_of(series: Traits) -> str:
    """What one series is, seen without the rest of its examination: t2w, t1w, adc, dwi or dce; else empty."""
    if not series.image_type and says(series.name, "mask|label|seg"):
        return ""
    kind = kind_of(series).name
    if kind != "t1w":
        return kind
    if series.volumes > 1 or says_dynamic(series.name) or says(series.name, "twist|phase"):
        return "dce"
    if says_contrast(series.name):  # Only the user knows which phase it is.
        return ""
    return "t1w"


def _diffusion_kind(series: Traits) -> Kind | None:
    by_name = says(series.name, r"\w*dwi|\w*diff\w*|dti|resolve")
    diffusion = series.has_b_values or "DIFFUSION" in series.image_type or by_name
    lone_diffusion = diffusion and series.volumes == 1
    # Philips puts "d" before the name of a diffusion map, and "s" before that of a part or a subtraction.
    if lone_diffusion and re.match(r"s[A-Z]", series.name):
        return Kind(reason="one b-value copied out of the DWI")
    if lone_diffusion and re.match(r"d[A-Z]", series.name):
        return Kind("adc")
    if series.stated_component == "ADC" or says(series.name, r"\w*adc|apparent diffusion"):
        return Kind("adc")
    if re.search(r"_b\d+_\d+", series.sequence_name) and series.volumes == 1:  # Siemens: fitted over this range of b
        return CALCULATED_B
    if re.fullmatch(r"sB\d+", series.name):
        return Kind(reason="one b-value copied out of the DWI")
    if diffusion:
        return Kind("dwi")
    return None


def _weighting(series: Traits) -> Kind:
    name, technique = series.name, series.technique
    repetition, echo = series.repetition_ms, series.echo_ms
    if "EP" in technique:
        return Kind(reason="echo-planar, but not diffusion-weighted", unsure=True)  # as is b = 0 on its own
    if says(name, r"stir|tirm|flair") or ("IR" in technique and (echo or 0) > 30):
        return Kind(reason="inversion recovery")
    if says(name, r"trufi\w*|true ?fisp|fiesta|b ?[tf]fe|ciss") or "tfi" in series.sequence_name:
        return Kind(reason="balanced steady state")
    named_t2w = says(name, "t2w?i?")
    if repetition and echo:
        t2w = echo >= 60 and repetition >= 1000 and ("SE" in technique or "GR" not in technique)
        t1w = echo <= 30 and repetition <= 1200 and not named_t2w
    else:
        t2w = named_t2w
        t1w = says(name, r"t1w?i?|vibe|lava|e?thrive|twist|phase") or says_dynamic(name)
    if t2w and (says(name, r"haste|ss ?fse|ssh|sstse") or "h2d" in series.sequence_name):
        return Kind(reason="single-shot T2w")
    if t2w and series.fat_suppressed:
        return Kind(reason="fat-suppressed T2w")
    if t2w:
        return Kind("t2w")
    if t1w:
        return Kind("t1w")
    return Kind(reason="neither T1-, T2- nor diffusion-weighted by its timing", unsure=not (repetition and echo))
