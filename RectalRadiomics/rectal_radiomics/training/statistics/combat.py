"""ComBat's estimates for one site (Johnson et al., doi:10.1093/biostatistics/kxj037), with parametric priors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from rectal_radiomics.training.statistics.arrays import Floats, Indices

_FEWEST_FOR_A_VARIANCE = 5
_FEWEST_FOR_A_PRIOR = 3
_CONVERGED = 1e-8
_MOST_STEPS = 200


@dataclass(frozen=True)
class Moments:
    """Of each column's known values. The mean of none is nil."""

    count: Floats
    mean: Floats
    squares: Floats
    """The sum of squares about the mean."""

    @classmethod
    def of(cls, x: Floats) -> "Moments":
        count = np.count_nonzero(~np.isnan(x), axis=0).astype(float)
        mean = np.nansum(x, axis=0) / np.maximum(count, 1)
        return cls(count, mean, np.nansum(np.square(x - mean), axis=0))


@dataclass(frozen=True)
class SiteEffects:
    """For each feature, in units of its SD within sites."""

    shift: Floats
    variance: Floats


def site_effects(standard: Floats) -> SiteEffects:
    """From a site's rows by features, standardised on all sites, with NaN for gaps."""
    seen = Moments.of(standard)
    known = seen.count > 0
    variances = seen.squares / np.maximum(seen.count - 1, 1)
    informative = seen.count >= _FEWEST_FOR_A_VARIANCE
    if known.sum() < _FEWEST_FOR_A_PRIOR:
        return SiteEffects(seen.mean, np.where(informative & (variances > 0), variances, 1))
    prior_mean, prior_variance = seen.mean[known].mean(), seen.mean[known].var(ddof=1)

    def shift_given(variance: Floats | float, between: float) -> Floats:
        return (between * seen.count * seen.mean + variance * prior_mean) / (between * seen.count + variance)

    if informative.sum() < _FEWEST_FOR_A_PRIOR or not variances[informative].any():
        # With so few patients, much of what looks like the site's effect is their own.
        between = max(prior_variance - np.mean(1 / seen.count[known]), 0)
        return SiteEffects(shift_given(1.0, between), np.ones(len(known)))

    # An inverse gamma prior with the mean and variance that the features' variances have.
    mean, spread = variances[informative].mean(), max(variances[informative].var(ddof=1), 1e-12)
    shape, scale = 2 + mean**2 / spread, mean + mean**3 / spread
    variance = np.where(variances > 0, variances, mean)
    for _ in range(_MOST_STEPS):
        shift = shift_given(variance, prior_variance)
        squares = seen.squares + seen.count * np.square(seen.mean - shift)
        before, variance = variance, (squares / 2 + scale) / (seen.count / 2 + shape - 1)
        if np.abs(variance / before - 1).max() < _CONVERGED:
            break
    return SiteEffects(shift, variance)


def sites_differ_p(x: Floats, site: Indices) -> float:
    """That no feature differs between the sites in mean or in spread: Simes's test over ANOVA and Levene's tests."""
    parts = [x[site == each] for each in np.unique(site)]
    spreads = [np.abs(part - Moments.of(part).mean) for part in parts if len(part) >= _FEWEST_FOR_A_VARIANCE]
    p = _anova_p(parts)
    if len(spreads) > 1:
        p = np.concatenate([p, _anova_p(spreads)])
    return float((np.sort(p) * len(p) / np.arange(1, len(p) + 1)).min(initial=1))


def _anova_p(parts: list[Floats]) -> Floats:
    """SciPy's f_oneway leaves out gaps only one column at a time."""
    moments = [Moments.of(part) for part in parts]
    counts, means = np.array([each.count for each in moments]), np.array([each.mean for each in moments])
    overall = (counts * means).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    between = (counts * np.square(means - overall)).sum(axis=0)
    within = sum(each.squares for each in moments)
    groups = np.count_nonzero(counts, axis=0)
    left = counts.sum(axis=0) - groups
    usable = (groups > 1) & (left > 0) & (between > np.square(1e-12 * overall) * counts.sum(axis=0))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = between / (groups - 1) / (within / left)
    return fdtrc(groups[usable] - 1, left[usable], ratio[usable])
