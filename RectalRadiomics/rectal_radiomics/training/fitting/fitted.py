"""A model as fitted on some rows of a study."""

from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.models.terms import SignatureTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.fitting.combining import SCORE
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.harmonisation import Combat
from rectal_radiomics.training.fitting.inputs import site_names
from rectal_radiomics.training.fitting.plans import ModelPlan
from rectal_radiomics.training.fitting.signature import LABEL, FittedSignature
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats

_SCORE_NAMES = ("rad_score", "radiomic_score", "signature_score")


@dataclass(frozen=True)
class FittedModel:
    """Arrays have an entry for every row of the study, held out or not."""

    data: StudyData
    plan: ModelPlan
    training: Training
    combat: Combat
    equation: Equation
    fitted_linear: Floats
    """The linear predictor that the equation was fitted on, from out-of-fold scores where there were any."""
    signature: FittedSignature | None = None
    """Also where it earned no place in the equation."""
    scores: Floats | None = None

    @property
    def uses_signature(self) -> bool:
        return any(predictor.term is SCORE for predictor in self.equation.predictors)

    @property
    def feature_columns(self) -> tuple[str, ...]:
        if self.signature is None or not self.uses_signature:
            return ()
        return tuple(self.data.columns[column] for column in self.signature.columns)

    @property
    def harmonised(self) -> bool:
        """Whether ComBat corrected the sites."""
        return bool(self.combat.sites)

    def predict(self) -> Predictions:
        return self.equation.predict(len(self.training.y))

    def harmonised_features(self) -> Floats:
        """Rows by all the study's features, as this fit takes them."""
        return self.combat.transform(self.data.x, site_names(self.data))

    def adapted(self) -> "FittedModel":
        """Adapted to each site that training lacked from that site's features, as tune does without outcomes."""
        sites = site_names(self.data)
        if sites is None or self.signature is None:
            return self
        new = ~np.isin(sites, sites[self.training.included])
        combat = self.combat.adapted(self.data.x[new], sites[new])
        signature = self.signature.harmonised_by(combat)
        scores = signature.score(self.data.x, sites)
        equation = self.equation
        if self.uses_signature:
            equation = replace(equation, predictors=(Predictor(SCORE, scores), *equation.predictors[1:]))
        return replace(self, combat=combat, equation=equation, signature=signature, scores=scores)

    def signature_term(self) -> SignatureTerm | None:
        """As a model file stores it, still without its coefficient; None where the model uses none."""
        if self.signature is None or not self.uses_signature:
            return None
        taken = {predictor.term.name.casefold() for predictor in self.data.clinical}
        return SignatureTerm(
            name=next(name for name in _SCORE_NAMES if name not in taken),
            label=LABEL,
            intercept=self.signature.intercept,
            features=self.signature.features(self.data.columns, self.harmonised_features()[self.training.included]),
        )
