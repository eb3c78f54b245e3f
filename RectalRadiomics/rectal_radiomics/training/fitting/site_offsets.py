"""Each site's own rate of the outcome, as a random intercept.

Harmonised features say nothing of a site's rate. Without an offset, every probability at a site where the outcome is
common would be too low.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.models.transforms import SiteNames
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.fitting.equation import SiteOffsets, fit_equation
from rectal_radiomics.training.fitting.training import Training

_INDICATOR = NumberTerm(name="", label="")
_PRIOR = 2.5  # only so that a site with one outcome stays finite
_LEVEL = 0.05


def fit_site_offsets(
    predictors: Sequence[Predictor], priors: Sequence[float], training: Training, sites: SiteNames
) -> SiteOffsets:
    """None unless the sites differ beyond chance and the predictors; then each is shrunk, the small ones most."""
    target = training.target
    names, position = np.unique(sites[target.rows], return_inverse=True)
    if len(names) < 2:
        return SiteOffsets()
    size = np.bincount(position, target.weights[target.rows])
    others = np.arange(len(names)) != size.argmax()
    indicators = [Predictor(_INDICATOR, (sites == name).astype(float)) for name in names[others]]
    fit = fit_equation([*predictors, *indicators], training, priors=[*priors, *[_PRIOR] * len(indicators)])
    effects = np.zeros(len(names))
    effects[others] = fit.coefficients[-len(indicators) :]

    if training.cox:
        each = np.average(target.y[target.rows], weights=target.weights[target.rows])
    else:
        probability = fit.predict(len(sites)).probability[target.rows]
        each = np.average(probability * (1 - probability), weights=target.weights[target.rows])
    information = size * each
    # Cochran's Q, and DerSimonian and Laird's variance between the sites.
    q = information @ np.square(effects - np.average(effects, weights=information))
    if chdtrc(len(names) - 1, q) >= _LEVEL:
        return SiteOffsets()
    variance = (q - len(names) + 1) / (information.sum() - information @ information / information.sum())
    trust = variance / (variance + 1 / information)
    offsets = trust * (effects - np.average(effects, weights=trust))

    by_site = dict(zip(names.tolist(), offsets.tolist(), strict=True))
    of_rows = np.array([by_site.get(site, 0.0) for site in sites.tolist()])
    return SiteOffsets(by_site, of_rows, float(variance), float(np.average(trust / information, weights=size)))
