"""Synthetic results for the report to draw, with scores of a chosen strength in place of fitted models."""

import numpy as np
from scipy.special import expit

from rectal_radiomics.models.model import Cutoff, Model, Origin
from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.training.data.records import Exclusion, Split, Variable
from rectal_radiomics.training.evaluation import results
from rectal_radiomics.training.statistics.lasso.trace import LassoPath

COLUMNS = (
    "pre_tumour_t2w_original_glcm_Contrast",
    "delta_mesorectum_t2w_wavelet-LHH_gldm_SmallDependenceLowGrayLevelEmphasis",
    "pre_tumour_adc_log-sigma-2-0-mm-3D_firstorder_Mean",
)


def stratified_folds(random, y, repeats, count=5):
    folds = np.empty((repeats, len(y)), dtype=int)
    for row in folds:
        row[np.lexsort((random.random(len(y)), y))] = np.arange(len(y)) % count
    return folds


def study_result(strengths, *, patients=200, columns=COLUMNS, name="stage", seed=0):
    """``strengths`` gives each role the distance between its events' and non-events' scores, in deviations."""
    random = np.random.default_rng(seed)
    y = np.arange(patients) % 3 == 0
    folds = stratified_folds(random, y, 2)

    def comparator(role, strength):
        # The logit that is calibrated for two normal distributions this far apart.
        p = expit(np.log(0.5) + abs(strength) * (random.normal(size=patients) + strength * (y - 0.5)))
        once = results.Predictions(p, np.full(patients, 1 / 3))
        held_out = results.Predictions(np.tile(p, (2, 1)), np.full(folds.shape, 1 / 3))
        return results.Comparator(role.capitalize(), role, held_out, once, once, columns)

    comparators = tuple(comparator(*pair) for pair in strengths.items())
    values = random.normal(size=(patients, len(columns))) + 0.7 * y[:, None]
    score = values.sum(axis=1)
    features = tuple(SignatureFeature(column=column, weight=1, centre=0, scale=1) for column in columns)
    term = SignatureTerm(name="score", label=name, coefficient=0.7, intercept=0, features=features, range=(-4, 6))
    stage = Variable(name, random.integers(3, size=patients).astype(float), ("T2", "T3", "T4"))
    age = Variable("age", random.normal(60, 10, patients), unit="years")
    lambdas = np.geomspace(0.3, 0.01, 20)
    path = LassoPath(
        lambdas, np.outer(0.3 - lambdas, (1, -2, 3)), "Binomial deviance", 1 + (lambdas - 0.1) ** 2, lambdas / 9, 8
    )
    years = np.where(y, random.uniform(5, 9, patients), random.uniform(0.1, 5, patients))
    return results.StudyResult(
        kind="train",
        model=Model(
            name="example",
            title=f"Model of {name}",
            outcome="response",
            status="demonstration",
            origin=Origin(summary="Synthetic."),
            intercept=-1,
            terms=(term,),
            cutoffs=(Cutoff(probability=1 / 3),),
        ),
        outcome_column=name,
        outcome_labels=(f"not {name}", name),
        patients=tuple(f"P{number}" for number in range(patients)),
        outcome=y,
        weights=np.ones(patients),
        folds=folds,
        patients_in_table=patients + 2,
        exclusions=(Exclusion(f"had no {name}", (name, "007")),),
        clinical=(stage, age),
        comparators=comparators,
        settings=results.Settings("features.csv", seed, 5, 2, "standard", None, 100, 1, ("Features were scaled.",)),
        synthetic=True,
        signature=results.Signature(columns, values, score, (("Candidates", 100), ("LASSO", 3)), path=path),
        split=Split("at random, 70% for training", np.arange(patients) >= 0.7 * patients),
        subgroups=(results.Subgroup(f"{name} T2", stage.values == 0), results.Subgroup("others", stage.values > 0)),
        readings=((stage, stage),),
        survival=results.Survival(
            5,
            years,
            ~y,
            comparators[0].held_out,
            folds,
            (Variable("Signature", score), stage, age),
            split_test=np.arange(patients) >= 0.7 * patients,
            split={comparators[0].name: comparators[0].split},
        ),
    )
