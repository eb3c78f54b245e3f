"""How the features were extracted, from the protocol that the model carries."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rectal_radiomics.features.feature_set import FeatureSet
from rectal_radiomics.features.plan import names_of, plan
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.names import CHANGES, RING, VISIT_MOMENTS, FeatureColumn, feature_column
from rectal_radiomics.reports.study.parts import Paragraph, Part, Row, Table
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.wording import listed

_SEQUENCES = {"t2w": "T2w", "t1w": "T1w", "adc": "ADC", "dwi": "DWI", "enhancement": "DCE enhancement"}
_CLASSES = {"firstorder": "first-order", "shape": "shape", "shape2D": "2D shape"}
_FILTERS = {
    "LoG": "Laplacian of Gaussian",
    "LoG2D": "2D Laplacian of Gaussian",
    "ModdicomLoG": "Laplacian of Gaussian as in Moddicom",
    "SquareRoot": "square root",
    "LBP2D": "2D local binary pattern",
    "LBP3D": "3D local binary pattern",
}


def parts(result: StudyResult) -> Iterator[Part]:
    extraction = result.model.extraction
    if extraction is None:
        if result.model.settings:
            rows = [Row(setting) for setting in result.model.settings.items()]
            yield Table("extraction", "Settings that pyradiomics recorded", ("Setting", "Value"), rows)
        return
    names = result.settings.candidate_columns or result.model.feature_columns
    columns = list(filter(None, map(feature_column, names)))
    if not columns:
        return
    used = _sets_in_use(extraction, list(dict.fromkeys(column.sequence for column in columns)))
    yield Paragraph(_overview(extraction, columns))
    for name, feature_set in used:
        yield Paragraph(f"For {name}, {' '.join(_steps(feature_set))}")
    rows = []
    for name, feature_set in used:
        counts = ", ".join(f"{family} ({count:,})" for family, count in _class_counts(feature_set).items())
        rows.append(Row((name, _joined(_image_types(feature_set)), counts, f"{len(names_of(feature_set)):,}")))
    headers = ("Sequence", "Images", "Feature classes", "Features")
    yield Table("extraction", "Features for each sequence, region and visit", headers, rows)


def _overview(extraction: Extraction, columns: Sequence[FeatureColumn]) -> str:
    regions = list(dict.fromkeys(column.region for column in columns))
    visits = set().union(*(column.visits for column in columns))
    moments = _joined([moment for visit, moment in VISIT_MOMENTS.items() if visit in visits])
    text = f"Features were extracted from the {_joined(regions)} on MRI {moments}."
    if any(column.visit in CHANGES for column in columns):
        text += " Their relative change from before treatment was also a feature."
    if RING in regions:
        text += f" The peritumoral region was the mesorectum within {extraction.ring_mm:g} mm of the tumour."
    return f"{text} Names and defaults follow pyradiomics 3.0.1."


def _sets_in_use(extraction: Extraction, sequences: Sequence[str]) -> list[tuple[str, FeatureSet]]:
    """A protocol may provide for sequences that this study does not have."""
    used = []
    for feature_set in extraction.sets:
        present = [sequence for sequence in sequences if feature_set in extraction.sets_for(sequence)]
        if present:
            used.append((_joined([_SEQUENCES.get(sequence, sequence) for sequence in present]), feature_set))
    return used


def _steps(feature_set: FeatureSet) -> Iterator[str]:
    settings = feature_set.setting
    yield f"{_joined(list(_preparation(settings)))}."
    if settings.binCount:
        yield f"Grey levels were discretised into {settings.binCount} bins."
    else:
        yield f"Grey levels were discretised with a fixed bin width of {settings.binWidth:g}."
    if feature_set.has_texture and settings.force2D:
        yield "Texture was computed within slices."
    elif feature_set.has_texture:
        yield "Texture was computed in 3D."
    yield f"The classes were {_joined(list(_class_counts(feature_set)))}."
    if list(feature_set.image_types) == ["Original"]:
        yield "No filter was applied."
    else:
        yield f"They were computed on the {_joined(_image_types(feature_set))} images."


def _preparation(settings: Settings) -> Iterator[str]:
    if settings.biasCorrection:
        yield f"the bias field was corrected within {settings.biasCorrection:g} mm of the region"
    if settings.normalize:
        within = "over the whole image"
        if settings.normalizeRadius:
            within = f"within {settings.normalizeRadius:g} mm of the region's centre"
        scale = f"a mean of {settings.normalizeOffset:g} and an SD of {settings.normalizeScale:g}"
        yield f"intensities were normalised to {scale} {within}"
    else:
        yield "intensities were not normalised"
    if settings.removeOutliers:
        yield f"values were clipped at {settings.removeOutliers:g} SD"
    if settings.commonResolution:
        yield f"slices were smoothed to a common resolution (SD {settings.commonResolution:g} mm)"
    yield _resampling(settings)
    if settings.largestSlice:
        yield "only the region's largest slice was used"
    if settings.erosion:
        yield f"the region was eroded by {settings.erosion:g} mm"
    if settings.resegmentRange:
        limits = " to ".join(f"{limit:g}" for limit in settings.resegmentRange)
        yield f"the region was re-segmented at {limits} ({settings.resegmentMode})"


def _resampling(settings: Settings) -> str:
    if not settings.resampledPixelSpacing:
        return "voxels were not resampled"
    size = " × ".join(f"{step:g}" for step in settings.resampledPixelSpacing if step) + " mm"
    if not all(settings.resampledPixelSpacing):
        size += " within slices"
    method = settings.interpolator.removeprefix("sitk").replace("BSpline", "B-spline").replace("Linear", "linear")
    return f"voxels were resampled to {size} by {method} interpolation"


def _image_types(feature_set: FeatureSet) -> list[str]:
    names = []
    for kind, overrides in feature_set.image_types.items():
        settings = feature_set.setting.model_copy(update=overrides)
        name = _FILTERS.get(kind, kind.lower())
        if "LoG" in kind:
            name += f" (σ {', '.join(f'{sigma:g}' for sigma in settings.sigma)})"
        if kind == "Wavelet":
            name += f" ({settings.wavelet})"
        if overrides.get("binCount"):
            name += f" with {settings.binCount} bins"
        elif "binWidth" in overrides:
            name += f" with a bin width of {settings.binWidth:g}"
        names.append(name)
    return names


def _class_counts(feature_set: FeatureSet) -> Counter[str]:
    counts: Counter[str] = Counter()
    for request in plan(feature_set):
        counts[_CLASSES.get(request.family, request.family.upper())] += len(request.names)
    return counts


def _joined(items: Sequence[str]) -> str:
    return listed(items, most=len(items))
