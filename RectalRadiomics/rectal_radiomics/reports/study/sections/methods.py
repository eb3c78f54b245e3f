"""Methods paragraphs that name only what this run did."""

from collections.abc import Iterator

from rectal_radiomics import __version__
from rectal_radiomics.reports.study.parts import Paragraph, Part, Row, Table
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.discrimination import RESAMPLES
from rectal_radiomics.wording import counted, listed

_COMPARATORS = {
    "signature": "the signature alone",
    "clinical": "a model of all the clinical predictors",
    "volume": "a model of the logarithm of tumour volume at each visit",
    "clinical+volume": "one of those two together",
    "t2w": "a signature from T2w features only",
    "acquisition": "a model of the site and the scan's settings",
}


def parts(result: StudyResult) -> Iterator[Part]:
    yield Paragraph(" ".join(_cohort(result)))
    yield Paragraph(" ".join([*result.settings.methods, *_what_the_sites_needed(result), *_comparators(result)]))
    yield Paragraph(" ".join(_statistics(result)))


def columns(result: StudyResult) -> Iterator[Part]:
    if result.declarations:
        rows = [Row((declaration.sentence,)) for declaration in result.declarations]
        yield Table("columns", "The columns in use", ("Column, and how it was read",), rows)


def _cohort(result: StudyResult) -> Iterator[str]:
    settings, model = result.settings, result.model
    patient = "patient"
    if result.synthetic:
        patient = "synthetic patient"
    if result.left_out:
        analysed = len(result.patients) + result.censored
        yield f"Of {counted(result.patients_in_table, patient)}, {analysed:,} were analysed."
    else:
        yield f"All {counted(result.patients_in_table, patient)} were analysed."
    if result.moment:
        yield f"The moment of prediction was {result.moment}, and only what is known by then could be a predictor."
    if settings.protocol and model.extraction:
        yield f"Features were extracted under the protocol “{settings.protocol}” ({model.extraction.fingerprint})."
    if result.kind == "train" and settings.candidates:
        candidates = counted(settings.candidates, "feature")
        yield f"A signature was sought among {candidates} under the recipe “{settings.recipe}”."


def _what_the_sites_needed(result: StudyResult) -> Iterator[str]:
    """Both are decided by a test in each fit, so the methods alone do not say whether they happened."""
    if result.kind != "train" or result.site_index is None:
        return
    if result.model.harmonised:
        yield "The final model's features were harmonised."
    elif result.model.signatures:
        yield "The final model's features were not harmonised."
    if not result.model.site_offsets:
        yield "The final model has one intercept for all sites."


def _comparators(result: StudyResult) -> Iterator[str]:
    usual = [each for each in result.comparators[1:] if each.role in _COMPARATORS]
    described = [f"{_COMPARATORS[each.role]} (“{each.name}”)" for each in usual]
    if described and result.kind == "train":
        yield f"In the same folds, the model was compared with {listed(described)}."
    elif described:
        yield f"It was compared with {listed(described)}, as fitted on its training patients."


def _statistics(result: StudyResult) -> Iterator[str]:
    has_cutoff = result.held_out(result.final).has_cutoff
    if result.clinical or result.demographics:
        yield (
            "Characteristics were compared by Welch's t-test where both groups passed the Shapiro-Wilk test and by the "
            "Mann-Whitney test otherwise, and by the χ² test, or Fisher's where an expected count was below 5."
        )
    if result.site_index is None:
        yield f"The AUC is given with DeLong's interval and a percentile interval from {RESAMPLES:,} bootstrap samples."
    else:
        yield (
            "The AUC compares only patients of the same site, with each site weighted by its patients. It is given "
            "with an interval from its variance as a U-statistic."
        )
    if result.folds is not None:
        yield (
            "Cross-validated AUCs compare only patients held out in the same fold. Each patient counted once however "
            "many repeats there were, and variances were widened for the overlap of training sets as Nadeau and Bengio "
            "describe."
        )
    if result.folds is not None and result.held_out(result.final).many_features:
        yield "The variance of a radiomic model's cross-validated AUC was at least twice that of a fixed model's."
    if result.kind == "train" and result.sites and result.sites.unseen:
        yield "Each site was also held out in turn, and the sites' AUCs were compared by Cochran's Q."
    if result.sites and result.sites.detection:
        yield "How well the features tell the site was measured with extremely randomised trees, in the same folds."
    if result.short_model:
        yield "A short signature was chosen in each fold by orthogonal matching pursuit of the full one's score."
    if len(result.comparators) > 1:
        tests = "DeLong's test"
        if has_cutoff:
            tests += ", McNemar's exact test and the net reclassification improvement"
        yield f"Models were compared by {tests}, without adjustment for multiplicity."
    if has_cutoff:
        yield "Sensitivity, specificity and predictive values have Wilson's intervals."
    yield (
        "Calibration was assessed by its slope and intercept, a restricted cubic spline, the Brier score and the "
        "Hosmer-Lemeshow test, and clinical use by decision curves."
    )
    if result.readings:
        yield "Agreement between readings is Cohen's κ."
    if result.survival is not None:
        yield (
            "The AUC, calibration, decision curves, odds ratios and predictive values were weighted for censoring. "
            "Survival was analysed by Harrell's C-index, Cox regression with Efron's method for ties and Grambsch and "
            "Therneau's test of proportional hazards, and Kaplan-Meier curves with the log-rank test."
        )
    yield "Tests were two-sided at 0.05."
    yield f"The analysis used RectalRadiomics {__version__} with seed {result.settings.seed}."
