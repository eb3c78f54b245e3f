"""Adapting a model to new scanners from their scans alone."""

from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.models.later_scanners import with_later_scanners
from rectal_radiomics.models.model import Model
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.sites import NOT_RECORDED, Sites
from rectal_radiomics.training.data.describing import site_declarations, sites_of
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.records import Exclusion
from rectal_radiomics.training.fitting.harmonisation import FEWEST_TO_ADAPT, adapted_model
from rectal_radiomics.training.statistics.arrays import Indices
from rectal_radiomics.training.updating.cohort import require_comparable, require_features
from rectal_radiomics.wording import counted, listed


@dataclass(frozen=True)
class Adaptation:
    """A model with a correction for each new site that had enough patients.

    Attributes:
        model: That model.
        adapted: The patients behind each site's correction.
        too_small: The new sites that had too few, and how many.
        exclusions: The patients whose scans were not used, by reason.
        declarations: How the table's columns were read.
    """

    model: Model
    adapted: dict[str, int]
    too_small: dict[str, int]
    exclusions: tuple[Exclusion, ...] = ()
    declarations: tuple[Declaration, ...] = ()

    @property
    def method(self) -> str:
        return (
            f"The features of {listed(self.adapted)} were brought to the training patients' scale by ComBat, "
            "from those sites' own features and without their outcomes."
        )


def can_be_adapted(model: Model) -> bool:
    return bool(model.features) and all(feature.harmonisation for feature in model.features)


def adapt_to_sites(model: Model, table: FeatureTable, rows: Indices, sites: Sites | None) -> Adaptation:
    """``sites`` has an entry for each of these ``rows`` of the table."""
    if sites is None or not can_be_adapted(model):
        return Adaptation(model, {}, {})
    raw = table.numbers(model.feature_columns)[rows]
    is_first = np.isin(np.arange(len(rows)), np.unique(np.array(table.patients)[rows], return_index=True)[1])
    seen = {site.name for site in model.sites}
    adapted, too_small = {}, {}
    for position, site in enumerate(sites.known):
        members = (sites.index == position) & is_first
        # Scans that name no site could be from any number of scanners.
        if site.name in seen or site.name == NOT_RECORDED:
            continue
        if members.sum() < FEWEST_TO_ADAPT:
            too_small[site.name] = int(members.sum())
        else:
            model = adapted_model(model, site, raw[members], model.feature_columns)
            theirs = [table.sheet.rows[row] for row in rows[members]]
            model = with_later_scanners(model, theirs, [site.name] * len(theirs))
            adapted[site.name] = int(members.sum())
    return Adaptation(model, adapted, too_small)


def adapt_model(model: Model, source: Source, name: str | None) -> Adaptation:
    """What ``tune`` does where there are no outcomes. The coefficients, evidence and status stay as they are."""
    _require_adaptable(model)
    joined = read_source(source, [])
    require_features(model, joined.table)
    table = joined.table.respelt(model.feature_columns)
    require_comparable(model, table, list(range(len(table.patients))))
    lacking = table.absent(model.feature_columns).any(axis=1)
    lacking |= np.isnan(table.numbers(model.feature_columns)).all(axis=1)
    rows = np.flatnonzero(~lacking)
    adaptation = adapt_to_sites(model, table, rows, sites_of(table, rows, model.sites))
    if not adaptation.adapted:
        raise _nothing_to_adapt(model, table, adaptation)

    scans = listed(f"{site} on {counted(count, 'scan')}" for site, count in adaptation.adapted.items())
    origin = model.origin.model_copy(update={"summary": f"{model.origin.summary} Adapted without outcomes to {scans}."})
    changes = {"name": name or f"{model.name}-adapted", "origin": origin}
    if any(table.synthetic_rows):
        changes["status"] = "demonstration"
    exclusions = []
    if lacking.any():
        exclusions.append(Exclusion("lacked the model's features", tuple(np.array(table.patients)[lacking].tolist())))
    return replace(
        adaptation,
        model=adaptation.model.model_copy(update=changes),
        exclusions=tuple(exclusions),
        declarations=(*table.sheet.understood, *site_declarations(table.sheet)),
    )


def _require_adaptable(model: Model) -> None:
    remedy = "tune it on patients with outcomes, by giving --outcome."
    if model.status == "needs tuning":
        raise InputError(f"'{model.name}' was not published in full, and scans alone cannot complete it", remedy)
    if not model.signatures:
        raise InputError(f"'{model.name}' uses no radiomic feature, so no scanner changes it", remedy)
    if not can_be_adapted(model):
        raise InputError(f"'{model.name}' does not hold the spread of its features, so it cannot be adapted", remedy)


def _nothing_to_adapt(model: Model, table: FeatureTable, adaptation: Adaptation) -> InputError:
    if adaptation.too_small:
        sizes = listed(f"{site} has {count}" for site, count in adaptation.too_small.items())
        return InputError(f"Adapting takes {FEWEST_TO_ADAPT} patients from a scanner, and {sizes}", "add more scans.")
    return InputError(
        f"{table.sheet.path} names no scanner or centre that is new to '{model.name}'",
        "name it in a column 'scanner' or 'centre'; or, to tune on outcomes, give --outcome.",
    )
