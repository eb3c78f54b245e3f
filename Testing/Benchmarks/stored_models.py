"""Whether a stored model can be trusted, on simulated cohorts whose truth is known.

    python Testing/Benchmarks/stored_models.py [interval] [calibration] [cox] [null] [sites] [short] [domain]

interval     How often the 95% interval holds a fresh patient's true probability, and how many the domain refuses.
calibration  The calibration slope on fresh patients, under every recipe for a yes-or-no outcome.
cox          Both of those for five-year survival under the recipe `cox`.
null         How many cohorts of pure noise end `ready`.
sites        The AUC within sites, with and without site effects on the same patients.
short        What a signature of ten features costs on real tables. Needs ../shared/data.
domain       How many of the held-out patients of those tables are refused, as they are and with shifted features.
"""

import argparse
import sys
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.progress import silent
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.study_data import Choices, read_study_data
from rectal_radiomics.training.fitting.domain import fit_domain
from rectal_radiomics.training.fitting.learner import Learner
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import load_recipe, shipped_recipes
from rectal_radiomics.training.fitting.stored import stored_model
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.calibration import brier, calibration
from rectal_radiomics.training.statistics.cox import fit_cox_model
from rectal_radiomics.training.statistics.discrimination import auc
from rectal_radiomics.training.statistics.folds import draw_folds
from rectal_radiomics.training.study import StudyOptions, run_study
from support.benchmark_tables import heading, row
from support.glmnet import SHARED_TABLES
from support.study_tables import REAL_TABLES, feature_frame, fitted, probabilities, real_table, simulated_with_truth

STANDARD = load_recipe("standard")
SIZES = (100, 250, 600)
SIGNALS = {"sparse": ("few", 2.0), "dense": ("all", 2.0), "null": ("few", 0.0)}
FEATURES = 200
SEEDS = {100: 32, 250: 8, 600: 8}  # a small cohort's slope varies most
COHORTS = [(patients, seed) for patients, count in SEEDS.items() for seed in range(count)]


def cohort(signal, patients, seed, features=FEATURES):
    truth, strength = SIGNALS[signal]
    return simulated_with_truth(truth, patients, features, seed, strength)


def with_site_effects(x, site, seed):
    """Each site moves every feature by about one SD, and stretches it by about a fifth."""
    shift, stretch = np.random.default_rng([seed, 1]).normal(size=(2, site.max() + 1, x.shape[1]))
    return x * np.exp(0.2 * stretch[site]) + x.std(axis=0) * shift[site]


def study_data(frame, recipe=STANDARD):
    source, endpoint = Source(frame), Endpoint("pcr")
    if "death" in frame:
        endpoint = Endpoint("death", time="years", horizon=5)
    return read_study_data(read_source(source, [endpoint.column]), source, endpoint, Choices(), recipe)


def trained(frame, recipe=STANDARD):
    """The model that train stores, without its validation."""
    data = study_data(frame, recipe)
    plan = ModelPlan(SignaturePlan(tuple(range(len(data.columns))), recipe.steps))
    whole = Learner(data, recipe, 0).fit([plan], Training.of(data.sample, np.ones(len(data.x), dtype=bool)))[0]
    return stored_model(data, recipe, whole, name=None, protocol=None)


def interval():
    heading("Signal", "Patients", "Coverage", "Worst cohort", "Width", "Refused")
    means = []
    for signal, patients in product(SIGNALS, SIZES):
        figures = []
        for seed in range(12):
            x, y, logit = cohort(signal, patients + 100, seed)
            frame, truth = feature_frame(x, y), expit(logit[patients:])
            model = trained(frame[:patients])
            rows = frame[patients:].to_dict("records")
            found = [predict_row(model, each, synthetic=False, despite_doubts=True) for each in rows]
            low, high = np.transpose([prediction.interval for prediction in found])
            refused = np.mean([prediction.doubted for prediction in found])
            figures.append([np.mean((low <= truth) & (truth <= high)), np.mean(high - low), refused])
        means.append(np.mean(figures, axis=0))
        row(signal, patients, means[-1][0], np.min(figures, axis=0)[0], *means[-1][1:])
    coverage, width, refused = np.mean(means, axis=0)
    row("Mean", "", coverage, "", width, refused)


def calibrated():
    heading("Recipe", *(f"{patients} patients" for patients in SIZES), "All", "The paper's way", "No signature")
    for name in sorted(set(shipped_recipes()) - {"cox"}):
        recipe, slopes, papers, dropped = load_recipe(name), {patients: [] for patients in SIZES}, [], 0
        for signal, (patients, seed) in product(("sparse", "dense"), COHORTS):
            x, y, _ = cohort(signal, patients + 3000, seed)
            training = np.arange(len(y)) < patients
            model = fitted(recipe, x, y, training)
            if not model.uses_signature:
                dropped += 1
                continue
            slopes[patients].append(calibration(y[patients:], model.predict().probability[patients:]).slope.value)
            if recipe.published and seed < 3:
                paper = probabilities(recipe, x, y, training, as_published=True)
                papers.append(calibration(y[patients:], paper[patients:]).slope.value)
        medians = [np.median(found) for found in (*slopes.values(), np.concatenate(list(slopes.values())))]
        row(name, *medians, np.median(papers) if papers else "", f"{dropped} of {2 * len(COHORTS)}")


def cox():
    heading("Signal", "Patients", "Coverage", "Width", "Median slope")
    for signal, patients in product(("sparse", "dense"), SIZES):
        figures, slopes = [], []
        for seed in range(SEEDS[patients]):
            x, _, logit = cohort(signal, patients + 100, seed)
            hazard, random = 0.15 * np.exp(logit / 2), np.random.default_rng(seed)
            lives, leaves = random.exponential(1 / hazard), random.uniform(2, 9, len(x))
            frame = feature_frame(x, lives <= leaves).rename(columns={"pcr": "death"})
            frame["years"] = np.minimum(lives, leaves)
            model = trained(frame[:patients], load_recipe("cox"))
            rows = frame[patients:].to_dict("records")
            found = [predict_row(model, each, synthetic=False, despite_doubts=True) for each in rows]
            low, high = np.transpose([prediction.interval for prediction in found])
            truth = np.exp(-5 * hazard[patients:])
            figures.append([np.mean((low <= truth) & (truth <= high)), np.mean(high - low)])
            if model.signatures:
                linear = np.array([prediction.linear_predictor for prediction in found])
                # Many lives for each fresh patient, so that the slope's own error is small.
                times, ones = random.exponential(1 / np.tile(hazard[patients:], 50)), np.ones(5000)
                x, years, died = np.tile(linear, 50)[:, None], np.minimum(times, 5), times < 5
                slopes.append(fit_cox_model(x, years, died, weights=ones, offset=0 * ones).coefficients[1])
        row(signal, patients, *np.mean(figures, axis=0), np.median(slopes))


def null():
    heading("Patients", "Cohorts that end ready")
    for patients in SIZES:
        frames = (feature_frame(*cohort("null", patients, seed, features=50)[:2]) for seed in range(40))
        models = [run_study(study_data(frame), STANDARD, None, StudyOptions(), silent).model for frame in frames]
        row(patients, f"{sum(model.status == 'ready' for model in models)} of {len(models)}")


def several_sites():
    heading("Sites", "Signal", "No site effects", "Site effects", "Site effects, not harmonised")
    unharmonised = STANDARD.model_copy(update={"harmonisation": "none"})
    for sites, signal in product((2, 3, 8), ("sparse", "dense")):
        figures = []
        for seed in range(10):
            x, y, _ = cohort(signal, 240 + 2400, seed)
            site, training = np.arange(len(y)) % sites, np.arange(len(y)) < 240
            moved = with_site_effects(x, site, seed)
            found = [
                probabilities(recipe, values, y, training, site=site)
                for recipe, values in ((STANDARD, x), (STANDARD, moved), (unharmonised, moved))
            ]
            figures.append([auc(y[240:], each[240:], sites=site[240:]) for each in found])
        row(sites, signal, *np.mean(figures, axis=0))


def domain():
    heading("Table", "Held-out patients refused", "Refused with every feature 2 SDs off", "With 5 SDs")
    figures = []
    for name in REAL_TABLES:
        x, y = real_table(SHARED_TABLES / f"{name}.csv.gz")
        folds, refused = draw_folds(y, np.arange(len(y)), 10, 1, seed=0)[0], np.zeros((3, len(y)))
        shift = x.std(axis=0) * np.random.default_rng(0).choice([-1, 1], x.shape[1])
        for fold in range(10):
            rest = folds != fold
            columns = fitted(STANDARD, x, y, rest).signature.columns
            known = fit_domain([f"f{column}" for column in columns], x[rest][:, columns], np.arange(rest.sum()))
            for position, size in enumerate((0, 2, 5)):
                refused[position, ~rest] = known.distances((x[~rest] + size * shift)[:, columns]) > known.limit
        figures.append(refused)
        row(name, *refused.mean(axis=1))
    row("All", *np.hstack(figures).mean(axis=1))


def short():
    heading("Table", "AUC", "AUC with ten features", "Brier", "Brier with ten features")
    figures = []
    for name in REAL_TABLES:
        x, y = real_table(SHARED_TABLES / f"{name}.csv.gz")
        folds, both = draw_folds(y, np.arange(len(y)), 5, 5, seed=0), []
        for most in (None, 10):
            fits = [[probabilities(STANDARD, x, y, each != k, most_features=most) for k in range(5)] for each in folds]
            both.append(np.take_along_axis(np.array(fits), folds[:, None], axis=1)[:, 0])
        figures.append([*(auc(y, each, folds) for each in both), *(brier(y, each) for each in both)])
        row(name, *figures[-1])
    row("Mean", *np.mean(figures, axis=0))


if __name__ == "__main__":
    parts = {
        "interval": interval,
        "calibration": calibrated,
        "cox": cox,
        "null": null,
        "sites": several_sites,
        "short": short,
        "domain": domain,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    threadpool_limits(1)
    for part in parser.parse_args().parts:
        parts[part]()
