"""The sections in their order. One that has nothing to say of a run is left out."""

from rectal_radiomics.reports.study.figures.canvas import house_style
from rectal_radiomics.reports.study.parts import Section
from rectal_radiomics.reports.study.sections import (
    comparisons,
    methods,
    model,
    patients,
    performance,
    predictors,
    signature,
    split,
    subgroups,
    survival,
    tuning,
)
from rectal_radiomics.training.evaluation.results import StudyResult

_SECTIONS = (
    ("Model", model.parts),
    ("Tuning", tuning.parts),
    ("Patients", patients.parts),
    ("Performance", performance.parts),
    ("Comparisons", comparisons.parts),
    ("Subgroups", subgroups.parts),
    ("Single split", split.parts),
    ("Survival", survival.parts),
    ("Predictors", predictors.parts),
    ("Signature", signature.parts),
    ("Methods", methods.parts),
)


def sections(result: StudyResult) -> list[Section]:
    with house_style():
        return [Section(title, found) for title, parts in _SECTIONS if (found := list(parts(result)))]
