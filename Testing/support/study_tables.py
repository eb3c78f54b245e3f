"""Tables for training: simulated with a known truth, or real from the public test data."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import clone

from rectal_radiomics.tables.sites import Site, Sites
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.fitting.learner import Learner
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import load_recipe
from rectal_radiomics.training.fitting.training import Training

REAL_TABLES = ("Song2020", "Arita2018", "Li2020", "ISPY1", "Granata2024", "Petrillo2023")
QUICK = """
steps: [{step: scale, method: rank}, {step: blend, folds: 4}]
validation: {folds: 4, repeats: 1}
"""


def real_table(path):
    table = pd.read_csv(path)
    return table.drop(columns=["ID", "Target"]).to_numpy(float), table["Target"].to_numpy(float)


def simulated(truth, patients, features, seed, strength=2.0):
    return simulated_with_truth(truth, patients, features, seed, strength)[:2]


def simulated_with_truth(truth, patients, features, seed, strength=2.0):
    """Features in correlated, partly skewed families, outcomes, and true logits with an SD of ``strength``."""
    random = np.random.default_rng(seed)
    families = random.normal(size=(patients, 30))
    sizes = 1 / np.arange(1, 31)
    loading = random.uniform(0.5, 0.97, features) * (truth != "independent")
    x = families[:, random.choice(30, features, p=sizes / sizes.sum())] * loading
    x += random.normal(size=x.shape) * np.sqrt(1 - loading**2)
    signal = families[:, :10] @ random.normal(size=10) if truth == "families" else x[:, :4].sum(axis=1)
    if truth == "all":
        signal = x @ random.normal(size=features)
    logit = strength * signal / signal.std() - 0.7
    y = random.random(patients) < expit(logit)
    skewed = random.random(features) < 0.4
    x[:, skewed] = np.exp(x[:, skewed] * random.uniform(0.3, 1.2, skewed.sum()))
    return x, y.astype(float), logit


def fitted(recipe, x, y, training, *, site=None, clinical=(), **plan):
    """The recipe's model fitted on the training rows of plain arrays; train without its reading and validation."""
    sites = None
    if site is not None:
        sites = Sites(tuple(Site(name=f"S{index}") for index in range(site.max() + 1)), site)
    sample = SimpleNamespace(sites=sites, groups=np.arange(len(y)), follow_up=None, table=None)
    data = StudyData(sample, [f"f{index}" for index in range(x.shape[1])], x, list(clinical), [], [], [])
    signature = SignaturePlan(tuple(range(x.shape[1])), recipe.steps) if x.shape[1] else None
    rows = Training(np.where(training, y, np.nan), training.astype(float))
    return Learner(data, recipe, 0).fit([ModelPlan(signature, screened=True, **plan)], rows)[0]


def probabilities(recipe, x, y, training, **options):
    return fitted(recipe, x, y, training, **options).predict().probability


def feature_frame(x, y, block="pre_tumour_t2w"):
    frame = pd.DataFrame(x, columns=[f"{block}_original_glcm_F{index}" for index in range(x.shape[1])])
    return pd.concat(
        [pd.DataFrame({"patient": [f"P{row:03}" for row in range(len(y))], "pcr": y.astype(int)}), frame], axis=1
    )


def clinic(patients=80, seed=0, features=12):
    """A table with a signal in its features and in cT, a skewed CEA, and two readers."""
    random = np.random.default_rng(seed + 1000)
    frame = feature_frame(*simulated("independent", patients, features, seed, strength=3))
    stage = np.clip(np.round(3.3 - 0.8 * frame["pcr"] + random.normal(0, 0.7, patients)), 2, 4).astype(int)
    frame["cT"] = [f"cT{value}" for value in stage]
    frame["cea"] = np.exp(random.normal(1.5, 1.2, patients)).round(1)
    frame["age"] = random.integers(35, 85, patients)
    frame["sex"] = random.choice(["F", "M"], patients)
    return frame


def saved(frame, folder, name="features.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def recipe_file(folder, text=QUICK):
    (folder / "recipe.yaml").write_text(text)
    return folder / "recipe.yaml"


def without_report(monkeypatch):
    """Drawing the report takes longer than a small study, and has its own tests."""
    monkeypatch.setattr("rectal_radiomics.verbs.study_files.write_report", lambda *given: None)


def with_quick_recipes(monkeypatch, folds):
    """Every recipe keeps its steps, with fewer folds and no repeats."""

    def quick(name):
        recipe = load_recipe(name)
        steps = tuple(clone(step) for step in recipe.steps)
        for step in steps:
            if step.step == "lasso":
                step.set_params(folds=3, repeats=1)
        validation = recipe.validation.model_copy(update={"folds": folds, "repeats": 1})
        return recipe.model_copy(update={"steps": steps, "validation": validation})

    monkeypatch.setattr("rectal_radiomics.verbs.train.load_recipe", quick)
