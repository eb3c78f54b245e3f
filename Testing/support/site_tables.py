"""Cohorts from several sites, simulated so that what the site alone explains is known."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit


def site_cohort(seed, each, rates, *, effect, shift, features=40):
    """``each`` patients for each site's rate of the outcome. A site moves and scales every feature by about ``shift``.

    Features come in correlated fives, and the first of each of four has ``effect`` on the log odds. The patients are
    the same whatever the shift.
    """
    random = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(rates)), each)
    families = np.repeat(random.normal(size=(len(site), features // 5)), 5, axis=1)
    x = (families + random.normal(size=families.shape)) / np.sqrt(2)
    outcome = random.binomial(1, expit(logit(rates)[site] + effect * x[:, :20:5].sum(axis=1)))
    offsets, stretches = shift * random.normal(size=(2, len(rates), features))
    x = x * np.exp(0.15 * stretches[site]) + offsets[site]
    frame = pd.DataFrame(x, columns=[f"pre_tumour_t2w_original_glcm_F{number}" for number in range(features)])
    patients = [f"P{seed}-{row:04}" for row in range(len(site))]
    return frame.assign(patient=patients, pcr=outcome, centre=[f"Site {number + 1}" for number in site])
