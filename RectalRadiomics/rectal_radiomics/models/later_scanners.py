"""The scanners of a patient's later visits. A site is the first visit's, and a restaging may be done elsewhere."""

from collections.abc import Sequence

from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.models.cells import Row
from rectal_radiomics.models.model import Model
from rectal_radiomics.names import VISITS, feature_column
from rectal_radiomics.tables.site_columns import provenance
from rectal_radiomics.tables.values import is_blank, spelling


def later_scanners(model: Model, row: Row) -> list[str]:
    """Those of the visits that the model's features need, where they differ from the first visit's."""
    named = {visit: str(row.get(f"{visit}_{SCANNER_COLUMN}", "")).strip() for visit in VISITS[1:]}
    named = {visit: scanner for visit, scanner in named.items() if not is_blank(scanner)}
    if not named:
        return []
    needed: set[str] = set()
    for column in filter(None, map(feature_column, model.feature_columns)):
        needed.update(column.visits)
    first = spelling(provenance(row).labels.get(SCANNER_COLUMN, ""))
    return [scanner for visit, scanner in named.items() if visit in needed and spelling(scanner) != first]


def unseen_later_scanners(model: Model, row: Row, site: str) -> list[str]:
    """A harmonised model corrects all of a patient's scans as for the site, so it must have seen that pairing."""
    seen = list(model.later_scanners.get(site, ()))
    if not model.harmonised:
        seen += [known.labels.get(SCANNER_COLUMN, "") for known in model.sites]
        seen += sum(model.later_scanners.values(), ())
    return [scanner for scanner in later_scanners(model, row) if spelling(scanner) not in map(spelling, seen)]


def with_later_scanners(model: Model, rows: Sequence[Row], sites: Sequence[str]) -> Model:
    """The model, having seen these patients' later scanners too."""
    seen = {site: set(scanners) for site, scanners in model.later_scanners.items()}
    for row, site in zip(rows, sites, strict=True):
        for scanner in later_scanners(model, row):
            seen.setdefault(site, set()).add(scanner)
    return model.model_copy(update={"later_scanners": {site: tuple(sorted(seen[site])) for site in sorted(seen)}})
