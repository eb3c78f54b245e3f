"""The papers' ways of weighing features."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.lasso.choice import Rule, cross_validated_lasso
from rectal_radiomics.training.statistics.lasso.path import Loss
from rectal_radiomics.training.statistics.logistic import fit_logistic
from rectal_radiomics.training.steps.base import Regression
from rectal_radiomics.training.steps.context import Context

_RULES = {
    "minimum": "the lambda with the least {error}",
    "one_se": "the largest lambda within one standard error of the least {error}",
    "auc": "the lambda with the highest AUC",
}


@dataclass(eq=False, repr=False)
class Lasso(Regression):
    step: Literal["lasso"] = "lasso"
    folds: Annotated[int, Field(ge=2, le=20)] = 10
    repeats: Annotated[int, Field(ge=1, le=200)] = 1
    rule: Rule = "minimum"
    loss: Loss = "logistic"
    patients_per_feature: Annotated[int, Field(ge=1)] | None = None

    title = "LASSO"

    @property
    def gives_logits(self) -> bool:
        return self.loss == "logistic" and self.rule == "minimum"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        most = len(set(context.groups)) // self.patients_per_feature if self.patients_per_feature else None
        folds = context.folds(y, self.folds, self.repeats)
        fit = cross_validated_lasso(x, y, folds, context.weights, loss=self.loss, rule=self.rule, most_features=most)
        self.coef_, self.intercept_, self.path_ = fit.coefficients, fit.intercept, fit.path

    def describe(self) -> str:
        kind, error = ("logistic", "deviance") if self.loss == "logistic" else ("least-squares", "squared error")
        repeated = f" repeated {self.repeats} times" if self.repeats > 1 else ""
        cap = (
            f", with at most one feature for {self.patients_per_feature} patients" if self.patients_per_feature else ""
        )
        rule = _RULES[self.rule].format(error=error)
        return f"A {kind} LASSO was fitted at {rule} in {self.folds}-fold cross-validation{repeated}{cap}."


@dataclass(eq=False, repr=False)
class Logistic(Regression):
    step: Literal["logistic"] = "logistic"

    title = "Logistic regression"

    @property
    def gives_logits(self) -> bool:
        return True

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        coefficients = fit_logistic(x, y, weights=context.weights).coefficients
        self.coef_, self.intercept_ = coefficients[1:], float(coefficients[0])

    def describe(self) -> str:
        return (
            "The remaining features were weighed by logistic regression, penalised only if they separated the outcomes."
        )
