"""The papers' ways of giving each feature a weight."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.lasso.choice import Rule, cross_validated_lasso
from rectal_radiomics.training.statistics.lasso.losses import LossName
from rectal_radiomics.training.statistics.logistic import fit_logistic
from rectal_radiomics.training.steps.base import Regression
from rectal_radiomics.training.steps.context import Context

_RULES = {
    "minimum": "the lambda with the least {error}",
    "one_se": "the largest lambda within one standard error of the least {error}",
    "auc": "the lambda with the highest AUC",
}
_KINDS = {"logistic": "logistic", "squared": "least-squares", "cox": "Cox"}
_ERRORS = {"logistic": "deviance", "squared": "squared error", "cox": "partial likelihood deviance"}
_INNER_REPEATS = 3


@dataclass(eq=False, repr=False)
class Lasso(Regression):
    """The LASSO, with glmnet's objective and lambdas.

    Args:
        folds: Of the cross-validation that chooses lambda.
        repeats: How often that cross-validation is drawn again.
        rule: ``minimum`` error, the largest lambda within ``one_se`` of it, or the best ``auc``.
        loss: ``logistic``, ``squared`` or, for a Cox model, ``cox``.
        patients_per_feature: Keep at most one feature for this many patients.
    """

    step: Literal["lasso"] = "lasso"
    folds: Annotated[int, Field(ge=2, le=20)] = 10
    repeats: Annotated[int, Field(ge=1, le=200)] = 1
    rule: Rule = "minimum"
    loss: LossName = "logistic"
    patients_per_feature: Annotated[int, Field(ge=1)] | None = None

    title = "LASSO"

    @property
    def gives_logits(self) -> bool:
        return self.loss != "squared" and self.rule == "minimum"

    def suits(self, *, cox: bool) -> bool:
        return cox == (self.loss == "cox") and not (cox and self.rule == "auc")

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        most, repeats = None, self.repeats
        if self.patients_per_feature:
            most = len(set(context.groups)) // self.patients_per_feature
        if context.inner:
            repeats = min(repeats, _INNER_REPEATS)
        folds = context.folds(y, self.folds, repeats)
        fit = cross_validated_lasso(
            x, y, folds, context.weights, loss=self.loss, rule=self.rule, most_features=most, years=context.years
        )
        self.coef_, self.intercept_, self.path_ = fit.coefficients, fit.intercept, fit.path

    def describe(self) -> str:
        rule = _RULES[self.rule].format(error=_ERRORS[self.loss])
        text = f"A {_KINDS[self.loss]} LASSO was fitted at {rule} in {self.folds}-fold cross-validation"
        if self.repeats > 1:
            text += f" repeated {self.repeats} times"
        if self.patients_per_feature:
            text += f", with at most one feature for {self.patients_per_feature} patients"
        return f"{text}."


@dataclass(eq=False, repr=False)
class Logistic(Regression):
    """Logistic regression without a penalty, unless the features separate the outcomes."""

    step: Literal["logistic"] = "logistic"

    title = "Logistic regression"

    @property
    def gives_logits(self) -> bool:
        return True

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        coefficients = fit_logistic(x, y, weights=context.weights).coefficients
        self.coef_, self.intercept_ = coefficients[1:], float(coefficients[0])

    def describe(self) -> str:
        return "Logistic regression weighted the remaining features, penalised only if they separated the outcomes."
