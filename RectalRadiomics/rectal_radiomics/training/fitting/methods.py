"""How a model was fitted, for a methods paragraph."""

import numpy as np

from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.fitting.combining import CLINICAL_PRIOR
from rectal_radiomics.training.fitting.inputs import site_names
from rectal_radiomics.training.fitting.recipe import Combination, Recipe
from rectal_radiomics.training.steps import Blend, Reliability
from rectal_radiomics.wording import lower_first

CENSORING = (
    "Patients last seen alive before the horizon were counted neither as survivors nor as deaths; the others were "
    "weighted by the inverse of the Kaplan-Meier probability of still being followed."
)
_COX = "A Cox model was fitted to all patients' follow-up, with Efron's method for ties and for the baseline hazard."
_COMBAT = "harmonised by ComBat with parametric empirical-Bayes priors, without the outcome as a covariate"
_HARMONISATION = {
    "auto": f"Where the features differed between sites (Simes's test over ANOVA and Levene's tests, p < 0.05), they "
    f"were {_COMBAT}.",
    "combat": f"Features were {_COMBAT}.",
}
_SITE_OFFSETS = (
    "Where the outcome's rate differed between sites beyond the predictors (Cochran's Q, p < 0.05), each site had an "
    "intercept of its own, shrunk toward the average."
)
_IMPUTATION = (
    "A missing clinical value was replaced by its expectation, or by each level's probability, from a ridge regression "
    "on the other clinical values without the outcome."
)
_REGRESSIONS = {"logistic": "Logistic regression", "cox": "Cox regression"}
_RATIOS = {"logistic": "odds", "cox": "hazard"}
_SCORES = {
    "out_of_fold": "out-of-fold scores",
    "training": "the scores of the patients that it was built on",
}


def describe_fitting(data: StudyData, recipe: Recipe) -> list[str]:
    """Whole sentences in the past tense, from missing values to cut-offs."""
    sentences = []
    if data.sample.follow_up:
        sentences.append(CENSORING)
    if recipe.combination.model == "cox":
        sentences = [_COX, f"For cut-offs and figures at the horizon, {lower_first(CENSORING)}"]
    if data.columns:
        sentences += _signature(data, recipe)
    if data.clinical:
        sentences += _clinical(data, recipe.combination)
    if site_names(data) is not None:
        sentences.append(_SITE_OFFSETS)
    if data.strata:
        return [*sentences, f"Cut-offs maximised Youden's index, overall and within groups of {data.strata[0].term}."]
    return [*sentences, "Cut-offs maximised Youden's index."]


def _signature(data: StudyData, recipe: Recipe) -> list[str]:
    sentences = []
    if site_names(data) is not None and recipe.harmonisation != "none":
        sentences.append(_HARMONISATION[recipe.harmonisation])
    if np.isnan(data.x).any():
        sentences.append(
            "A feature that could not be computed took the training median or, for a tumour that had all but "
            "vanished, the median of the smallest tenth of residual tumours."
        )
    sentences.append("Features that were constant, duplicated, or missing in over half of the patients were dropped.")
    for step in recipe.steps:
        if not isinstance(step, Reliability):
            sentences.append(step.describe())
        elif data.retests:
            sizes = " and ".join(str(len(rows)) for rows, _ in data.retests)
            sentences += [step.describe(), f"The ICC came from other contours of {sizes} patients."]
    if recipe.most_features:
        sentences.append(
            f"The signature was then shortened to at most {recipe.most_features} features, each held between its 2.5% "
            "and 97.5% quantiles and standardised, chosen by orthogonal matching pursuit to follow its score."
        )
    regression, scores = _REGRESSIONS[recipe.combination.model], _SCORES[recipe.combination.scores]
    if recipe.combination.scores == "out_of_fold" and _uses_own_folds(recipe):
        scores += ", with its coefficient shrunk in line with its uncertainty"
    return [*sentences, f"{regression} turned the signature into a probability, using {scores}."]


def _uses_own_folds(recipe: Recipe) -> bool:
    *earlier, last = recipe.steps
    return isinstance(last, Blend) and not any(step.sees_outcome for step in earlier)


def _clinical(data: StudyData, rules: Combination) -> list[str]:
    sentences = []
    if any(np.isnan(predictor.values).any() for predictor in data.clinical):
        sentences.append(_IMPUTATION)
    screened = prior = ""
    if rules.clinical_p and data.columns:
        screened = f" with a univariate likelihood-ratio p below {rules.clinical_p:g}"
    if rules.clinical == "with_features" and data.columns:
        return [*sentences, f"Clinical predictors{screened} passed through the same steps, beside the features."]
    if rules.shrink_clinical:
        prior = f", under a normal prior with SD {CLINICAL_PRIOR:g} on each log {_RATIOS[rules.model]} ratio"
    return [*sentences, f"Clinical predictors{screened} entered the model{prior}."]
