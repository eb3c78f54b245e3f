"""Harmonising features across sites with ComBat, which never looks at an outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.models.transforms import Harmonisation, SiteNames
from rectal_radiomics.tables.sites import Site
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.combat import Moments, site_effects, sites_differ_p

When = Literal["auto", "combat", "none"]

FEWEST_TO_ADAPT = 20

_LEVEL = 0.05


@dataclass(frozen=True)
class Correction:
    """One site's, for each feature."""

    shift: Floats
    """In the feature's unit."""
    stretch: Floats


@dataclass(frozen=True)
class Combat:
    """Each feature's common scale, and the correction of each site that has one."""

    mean: Floats
    sd: Floats
    sites: Mapping[str, Correction] = field(default_factory=dict)

    @classmethod
    def fit(cls, x: Floats, sites: SiteNames | None, when: When = "combat") -> Self:
        """From rows by features, with NaN for gaps. ``auto`` corrects the sites only if their features differ."""
        overall = Moments.of(x)
        plain = cls(overall.mean, _sd(overall.squares, overall))
        if sites is None or when == "none":
            return plain
        names, position = np.unique(sites, return_inverse=True)
        if not 1 < len(names) < len(x) or (when == "auto" and sites_differ_p(x, position) >= _LEVEL):
            return plain
        within = np.sum([Moments.of(x[sites == name]).squares for name in names], axis=0)
        return cls(overall.mean, _sd(within, overall)).adapted(x, sites)

    def adapted(self, x: Floats, sites: SiteNames) -> Self:
        """With a correction for each of these rows' sites, to the same common scale."""
        corrections = {name: self._correction(x[sites == name]) for name in np.unique(sites).tolist()}
        return replace(self, sites={**self.sites, **corrections})

    def transform(self, x: Floats, sites: SiteNames | None) -> Floats:
        """All features at once, as ``stored`` does for one."""
        if sites is None or not self.sites:
            return x
        harmonised = x.copy()
        for name, correction in self.sites.items():
            rows = sites == name
            harmonised[rows] = self.mean + (x[rows] - self.mean - correction.shift) / correction.stretch
        return harmonised

    def stored(self, column: int) -> Harmonisation:
        sites = {name: (each.shift[column], each.stretch[column]) for name, each in self.sites.items()}
        return Harmonisation(mean=self.mean[column], sd=self.sd[column], sites=sites)

    def _correction(self, x: Floats) -> Correction:
        varying = self.sd > 0
        effects = site_effects((x[:, varying] - self.mean[varying]) / self.sd[varying])
        # A feature that is constant within every site is all site effect.
        shift, stretch = Moments.of(x - self.mean).mean, np.ones(len(self.sd))
        shift[varying], stretch[varying] = effects.shift * self.sd[varying], np.sqrt(effects.variance)
        return Correction(shift, stretch)


def _sd(squares: Floats, overall: Moments) -> Floats:
    sd = np.sqrt(squares / np.maximum(overall.count, 1))
    return np.where(sd > 1e-12 * np.abs(overall.mean), sd, 0)


def adapted_model(model: Model, site: Site, raw: Floats, columns: Sequence[str]) -> Model:
    """The model with a correction for one more site, from that site's rows by ``columns``. No outcome is needed.

    Every feature must hold its spread. It takes the site's patients to be like the training patients, and
    gives them the average site's rate.
    """
    scales = {feature.column: feature.harmonisation for feature in model.features if feature.harmonisation}
    common = Combat(np.array([each.mean for each in scales.values()]), np.array([each.sd for each in scales.values()]))
    x = raw[:, [list(columns).index(column) for column in scales]]
    combat = common.adapted(x, np.full(len(x), site.name))
    found = {column: combat.stored(position) for position, column in enumerate(scales)}

    def adapted(feature: SignatureFeature) -> SignatureFeature:
        new = found[feature.column]
        sites = {**scales[feature.column].sites, **new.sites}
        return feature.model_copy(update={"harmonisation": new.model_copy(update={"sites": sites})})

    terms = list(model.terms)
    for position, term in enumerate(terms):
        if isinstance(term, SignatureTerm):
            terms[position] = term.model_copy(update={"features": tuple(map(adapted, term.features))})
    others = tuple(known for known in model.sites if known.name != site.name)
    return model.model_copy(update={"terms": tuple(terms), "sites": (*others, site)})
