"""The model at each site, at sites that it has not seen, and how the sites' scans differ."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from rectal_radiomics.reports.study.figures.forest import ForestRow, forest_plot
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.subgroups import patients_cell
from rectal_radiomics.reports.study.wording import (
    NOT_DEFINED,
    decimal,
    in_sentence,
    measurement,
    validation_name,
    whole_percent,
    with_interval,
    with_unit,
)
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult, StudySites
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.evaluation.site_results import listed_sites
from rectal_radiomics.wording import capitalised, listed

_ALL = "All, within sites"
_MOST_SITE_COLUMNS = 4
_TRACE_OF_SITE = 0.6


def parts(result: StudyResult) -> Iterator[Part]:
    sites = result.sites
    if sites is None or result.site_index is None:
        return
    groups = listed_sites(sites)
    yield Paragraph(_summary(result, sites))
    scored, caption = result.held_out(result.final), f"The {validation_name(result.folds)} AUC at each site."
    if result.kind == "train" and sites.unseen and not np.isnan(sites.unseen.probability).any():
        scored = result.of_one_fit(sites.unseen)
        caption = "Each site held out in turn: the AUC of a model trained on the other sites, and applied as it is."
    rows = [ForestRow(name, scored.among(members)) for name, members in groups.items()]
    rows.append(ForestRow(_ALL, scored, summary=True))
    yield Figure("forest", partial(forest_plot, rows), caption, wide=True)
    yield _by_site(result, sites, {**groups, _ALL: np.ones(len(result.outcome), dtype=bool)})


def acquisition(result: StudyResult) -> Iterator[Part]:
    if result.sites and result.sites.acquisition:
        yield _acquisition_table(result.sites)


def _summary(result: StudyResult, sites: StudySites) -> str:
    final = result.held_out(result.final)
    text = f"Sites were told apart by {sites.source}, and patients were compared only within a site. Across sites, the "
    text += f"AUC would be {decimal(final.across_sites().auc.value)}"
    rival = result.comparator("acquisition")
    if rival:
        text += f", and site and acquisition alone would reach {in_sentence(result.held_out(rival).across_sites().auc)}"
    text += "."
    if sites.detection:
        text += f" The features told the sites apart with an AUC of {decimal(sites.detection.raw)}"
        if sites.detection.harmonised is not None:
            text += f" before harmonisation, and {decimal(sites.detection.harmonised)} after it"
        text += "."
    if sites.detection and (sites.detection.harmonised or 0) > _TRACE_OF_SITE:
        text += (
            " Harmonisation aligns only each feature's mean and spread, so its shape and correlations can still give "
            "the site away. That cannot raise an AUC within sites; whether the model travels is shown by the sites "
            "held out."
        )
    return text


def _by_site(result: StudyResult, sites: StudySites, groups: Mapping[str, np.ndarray]) -> Table:
    final = result.held_out(result.final)
    columns: dict[str, Scored] = {f"{validation_name(result.folds).capitalize()} AUC": final}
    note = "In brackets are 95% intervals. A site with one outcome only has no AUC."
    if result.censored:
        note += " The shares are weighted for censoring."
    if result.kind == "train" and sites.unseen:
        columns["Site held out"] = result.of_one_fit(sites.unseen)
        note += " Held out, a site is scored by a model trained on the other sites."
    if sites.adapted:
        columns["Adapted"] = result.of_one_fit(sites.adapted)
        note += " Adapted, that model was first harmonised to the site from its features, without outcomes."
    rows = []
    for name, members in groups.items():
        here = final.among(members)
        areas = [_auc_among(scored, members) for scored in columns.values()]
        rows.append(
            Row(
                (
                    name,
                    patients_cell(here),
                    f"{whole_percent(here.prevalence)} / {whole_percent(here.mean_probability)}",
                    *areas,
                )
            )
        )
    headers = ("Site", "Patients (positive)", "Observed / predicted", *columns)
    return Table("sites", f"“{result.final.name}” by site", headers, rows, note)


def _auc_among(scored: Scored, members: np.ndarray) -> str:
    tested = members & ~np.isnan(np.atleast_2d(scored.probability)).any(axis=0)
    if not tested.any():
        return NOT_DEFINED
    return with_interval(scored.among(tested).auc)


def _acquisition_table(sites: StudySites) -> Table:
    cells = pd.DataFrame(index=[capitalised(with_unit(each.name, each.unit)) for each in sites.acquisition])
    for name, members in listed_sites(sites).items():
        cells[f"{name} (n = {members.sum():,})"] = [_values(variable, members) for variable in sites.acquisition]
    corner = "Parameter"
    if len(cells.columns) > _MOST_SITE_COLUMNS and len(cells.columns) > len(cells):
        cells, corner = cells.T, "Site"
    rows = [Row(row) for row in cells.itertuples(name=None)]
    note = "Where a number varies, its median and range are given."
    return Table("acquisition", "Acquisition by scanner", (corner, *cells.columns), rows, note)


def _values(variable: Variable, members: np.ndarray) -> str:
    values = variable.values[members & ~np.isnan(variable.values)]
    if not len(values):
        return NOT_DEFINED
    if variable.levels:
        return listed([variable.levels[int(level)] for level in np.unique(values)], 3)
    low, median, high = map(measurement, np.quantile(values, [0, 0.5, 1]))
    if low == high:
        return median
    return f"{median} ({low} to {high})"
