"""A model's figures site by site, and whether it holds at sites that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from rectal_radiomics.training.evaluation.results import StudyResult, StudySites
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.evaluation.verdicts import Answer, HoldsElsewhere
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.training.statistics.discrimination import CHANCE, binormal_variance

SMALL_SITE = 15
_MOST_LISTED = 20
_TOLERATED_LOSS = 0.05
FEWEST_TO_JUDGE_A_SITE = 20
TOLERATED_BIAS = 0.1
"""Between a site's mean probability and its share of the outcome."""


def listed_sites(sites: StudySites) -> dict[str, Flags]:
    """Each site's patients. Small sites share one entry, in which patients are still compared within a site."""
    sizes = np.bincount(sites.index, minlength=len(sites.names))
    largest = np.argsort(-sizes, kind="stable")[:_MOST_LISTED]
    present = np.flatnonzero(sizes)
    apart = np.intersect1d(largest, np.flatnonzero(sizes >= SMALL_SITE))
    if len(present) - len(apart) < 2:
        apart = present
    groups = {sites.names[site]: sites.index == site for site in apart}
    if len(apart) < len(present):
        groups[f"{len(present) - len(apart)} smaller sites"] = ~np.isin(sites.index, apart)
    return groups


def heterogeneity_p(sites: Sequence[Scored], common_auc: float) -> float | None:
    """Cochran's Q. Each site's variance is that at the common AUC, as a small site's own is too uncertain."""
    usable = [site for site in sites if not math.isnan(site.auc.value)]
    if len(usable) < 2 or not 0 < common_auc < 1:
        return None
    areas = np.array([site.auc.value for site in usable])
    precision = np.array([1 / binormal_variance(common_auc, s.events, s.patients - s.events) for s in usable])
    q = precision @ (areas - np.average(areas, weights=precision)) ** 2
    return float(chdtrc(len(usable) - 1, q))


def holds_elsewhere(result: StudyResult) -> HoldsElsewhere:
    sites = result.sites
    if sites is None or sites.unseen is None:
        return HoldsElsewhere(answer="Not tested")
    tested = ~np.isnan(sites.unseen.probability.ravel())
    if not tested.any():
        return HoldsElsewhere(answer="Not shown")
    everyone = result.of_one_fit(sites.unseen)
    auc = everyone.among(tested).auc
    groups = {name: members & tested for name, members in listed_sites(sites).items()}
    parts = {name: everyone.among(members) for name, members in groups.items() if members.any()}
    in_turn = result.kind == "train"
    untested = tuple(name for name in groups if name not in parts and in_turn)
    verdict = HoldsElsewhere(
        answer="Not shown",
        sites=len(set(sites.index[tested])),
        auc=auc,
        in_turn=in_turn,
        untested_sites=untested,
        biased_sites=tuple(name for name, site in parts.items() if _is_biased(site, beyond_chance=in_turn)),
        heterogeneity_p=heterogeneity_p(list(parts.values()), auc.value),
    )
    if sites.adapted:
        verdict = replace(verdict, adapted_auc=result.of_one_fit(sites.adapted).among(tested).auc)
    if not in_turn:
        small = tuple(name for name, site in parts.items() if site.patients < FEWEST_TO_JUDGE_A_SITE)
        verdict = replace(verdict, auc_at_home=result.model.origin.auc, unjudged_sites=small)
        return replace(verdict, answer=_answer(verdict))
    at_home = result.held_out(result.final).among(tested).auc
    verdict = replace(verdict, auc_at_home=at_home.value)
    if at_home.low > CHANCE:  # or else there is nothing that could hold
        verdict = replace(verdict, answer=_answer(verdict))
    return verdict


def _is_biased(site: Scored, *, beyond_chance: bool) -> bool:
    """A scanner that shifts every probability leaves the AUC as it was. Among many sites, some are off by chance."""
    if site.patients < FEWEST_TO_JUDGE_A_SITE or abs(site.mean_probability - site.prevalence) <= TOLERATED_BIAS:
        return False
    intercept = site.calibration.intercept
    return not (beyond_chance and intercept.low < 0 < intercept.high)


def _answer(verdict: HoldsElsewhere) -> Answer:
    at_home = verdict.auc_at_home or CHANCE
    uneven = verdict.heterogeneity_p is not None and verdict.heterogeneity_p < 0.05
    doubts = verdict.biased_sites or verdict.unjudged_sites or verdict.untested_sites
    if verdict.auc.low > CHANCE:
        if uneven or doubts or verdict.auc.value < at_home - _TOLERATED_LOSS:
            return "In part"
        return "Yes"
    if verdict.adapted_auc and verdict.adapted_auc.low > CHANCE:
        return "In part"
    if verdict.auc.high < at_home:
        return "No"
    return "Not shown"
