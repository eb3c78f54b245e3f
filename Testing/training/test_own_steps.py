"""A step defined outside the package is honoured in fitting, validation and the stored model, or refused by name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import yaml

from rectal_radiomics import InputError, predict, train
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.transforms import Curve, Linear
from rectal_radiomics.training.fitting.recipe import load_recipe
from rectal_radiomics.training.fitting.signature import fit_signature
from rectal_radiomics.training.steps import Context, Logistic, Step, Transformer
from support.study_tables import clinic, saved, without_report


@dataclass(eq=False, repr=False)
class Quartiles(Transformer):
    step: str = "quartiles"
    title = "Clipping"

    def learn(self, x, y, context):
        self.limits_ = np.quantile(x, [0.25, 0.75], axis=0)

    def stored(self, column):
        low, high = self.limits_[:, column]
        return [Curve(points=[(low, low), (high, high)])]


@dataclass(eq=False, repr=False)
class Bare(Step):
    step: str = "bare"


@dataclass(eq=False, repr=False)
class TwoFaced(Transformer):
    step: str = "two-faced"

    def stored(self, column):
        return [Linear(centre=0, scale=1)]

    def transform(self, x):
        return np.square(x)


@dataclass(eq=False, repr=False)
class Bent(Logistic):
    step: str = "bent"

    def decision_function(self, x):
        return np.square(x) @ self.coef_


class Undecorated(Transformer):
    step = "undecorated"


def test_a_new_step_reaches_the_stored_model(tmp_path, monkeypatch):
    without_report(monkeypatch)
    frame = clinic(features=4)
    steps = [{"step": "quartiles"}, {"step": "scale", "method": "rank"}, {"step": "logistic"}]
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(yaml.safe_dump({"steps": steps, "validation": {"folds": 3, "repeats": 1}}))
    model = train(saved(frame, tmp_path), tmp_path / "model", outcome="pcr", recipe=recipe).model_path
    columns = list(load_model(model).feature_columns)
    clipped = frame.copy()
    clipped[columns] = frame[columns].clip(*frame[columns].quantile([0.25, 0.75]).to_numpy(), axis=1)
    predict(saved(clipped, tmp_path), model, tmp_path / "clipped", pages=False)
    again = pd.read_csv(tmp_path / "clipped" / "predictions.csv").probability
    first = pd.read_csv(tmp_path / "model" / "predictions.csv").probability
    assert again.tolist() == pytest.approx(first.tolist(), abs=1e-5)
    assert first.nunique() > 20


@pytest.mark.parametrize("name", ["bare", "bent", "undecorated"])
def test_a_step_that_no_model_can_store_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"the step '{name}'"):
        load_recipe({"steps": [{"step": name}, {"step": "logistic"}]})


def test_a_step_that_stores_one_thing_and_does_another_is_refused_by_name():
    x = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(InputError, match="'two-faced'"):
        fit_signature([TwoFaced(), Logistic()], x, 1.0 * (x[:, 0] > 0), np.zeros(2), Context.plain(30), hold_out=False)
