"""A methods paragraph that names only what this run did."""

from collections.abc import Iterator

from rectal_radiomics import __version__
from rectal_radiomics.reports.study.parts import Paragraph, Part
from rectal_radiomics.reports.study.views import called_high
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.discrimination import RESAMPLES
from rectal_radiomics.wording import counted


def parts(result: StudyResult) -> Iterator[Part]:
    yield Paragraph(" ".join([*_cohort(result), *result.settings.methods]))
    yield Paragraph(" ".join(_statistics(result)))


def _cohort(result: StudyResult) -> Iterator[str]:
    settings, model = result.settings, result.model
    patient = "synthetic patient" if result.synthetic else "patient"
    yield (
        f"Of {counted(result.patients_in_table, patient)}, {len(result.patients):,} were analysed, "
        f"{result.outcome.sum():,} of them with the outcome ({result.outcome_labels[1]})."
    )
    if settings.protocol and model.extraction:
        yield f"Features were extracted under the protocol “{settings.protocol}” ({model.extraction.fingerprint})."
    if result.kind == "train" and settings.candidates:
        recipe = f" under the recipe “{settings.recipe}”" if settings.recipe else ""
        yield f"A signature was sought among {counted(settings.candidates, 'feature')}{recipe}."


def _statistics(result: StudyResult) -> Iterator[str]:
    has_cutoff = called_high(result.final.held_out) is not None
    if result.clinical:
        yield (
            "Characteristics were compared by Welch's t-test where both groups passed the Shapiro-Wilk test and by the "
            "Mann-Whitney test otherwise, and by the χ² test, or Fisher's where an expected count was below 5."
        )
    yield f"The AUC is given with DeLong's interval and a percentile interval from {RESAMPLES:,} bootstrap samples."
    if result.folds is not None:
        yield (
            "Cross-validated AUCs compare only patients held out in the same fold. Each patient counted once however "
            "many repeats there were, and variances were widened for the overlap of training sets as Nadeau and Bengio "
            "describe."
        )
    if len(result.comparators) > 1:
        tests = ", McNemar's exact test and the net reclassification improvement" * has_cutoff
        yield f"Models were compared by DeLong's test{tests}, without adjustment for multiplicity."
    if has_cutoff:
        yield "Sensitivity, specificity and predictive values have Wilson's intervals."
    yield (
        "Calibration was assessed by its slope and intercept, the Brier score and the Hosmer-Lemeshow test, and "
        "clinical use by decision curves."
    )
    if result.readings:
        yield "Agreement between readings is Cohen's κ."
    if result.survival is not None:
        yield (
            "The AUC, calibration, decision curves, odds ratios and predictive values were weighted for censoring. "
            "Survival was analysed by Harrell's C-index, Cox regression with Efron's method "
            "for ties, and Kaplan-Meier curves with the log-rank test."
        )
    yield "Tests were two-sided at 0.05."
    yield f"The analysis used RectalRadiomics {__version__} with seed {result.settings.seed}."
