"""All of a protocol's features of the patient on screen."""

from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cohort.feature_table import BOOKKEEPING, read_feature_table
from rectal_radiomics.cohort.record import beside
from rectal_radiomics.tables.sheet import read_sheet
from rectal_radiomics.tables.site_columns import describes_acquisition
from RectalRadiomicsLib.scene.images.export import exportPatient
from RectalRadiomicsLib.scene.prediction.gating import gated, require
from RectalRadiomicsLib.scene.prediction.table import fillTable
from RectalRadiomicsLib.scene.state.patient import State
from RectalRadiomicsLib.scene.work.jobs import Steps


@dataclass(frozen=True)
class Features:
    values: dict[str, float]
    notes: tuple[str, ...]


def extracting(state: State, protocol: str, folder: Path) -> Steps[Features]:
    """Compute all of a protocol's features into the table node."""
    require(state, None)
    out = folder / "out" / "features.csv"
    options = ["--protocol", protocol, "--engine", state.engine, "--retest", 0, "--jobs", 1]
    yield from gated(state, ["extract", exportPatient(state, folder), "--out", out, *options], folder)
    values = _values(out)
    fillTable(state, values, Path(protocol).stem)
    return Features(values, _notes(out))


def _notes(table: Path) -> tuple[str, ...]:
    """Such as which DCE phases were taken, and why a feature is empty."""
    path = beside(table, "notes.csv")
    if not path.exists() or len(path.read_bytes().splitlines()) < 2:
        return ()
    return tuple(row["note"] for row in read_sheet(path).rows)


def _values(path: Path) -> dict[str, float]:
    """The computed values, without the columns whose image or region was absent."""
    row = read_feature_table(path).row(0)
    names = [name for name in row if name not in ("patient", *BOOKKEEPING) and not describes_acquisition(name)]
    return {name: float(row[name] or "nan") for name in names}
