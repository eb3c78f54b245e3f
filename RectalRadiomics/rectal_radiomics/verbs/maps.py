"""``maps``: where in each region a model's or a protocol's features are high."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.passing import work_on_patients
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.table import Cohort, Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import block_columns, blocks, refusing_for, region_mask
from rectal_radiomics.features.maps.mapping import MapOutcome, map_region
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL, Protocol
from rectal_radiomics.features.settings import MapSettings
from rectal_radiomics.files import StrPath, safe_name
from rectal_radiomics.findings import Finding, refuse_everyone, stops
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.lists import split_names
from rectal_radiomics.models.store import load_model, protocol_of
from rectal_radiomics.names import feature_column
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.finding_text import finding_lines
from rectal_radiomics.tables.sheet import TableSource, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

MAX_MAPS = 1000
"""For one patient."""

_INDEX = "maps.csv"


@dataclass(frozen=True)
class FeatureMap:
    """One NRRD file.

    Attributes:
        patient: The patient's ID.
        column: The feature, as a features table names it.
        path: The file.
        low: The 2nd percentile within the region, for a colour scale.
        high: The 98th.
    """

    patient: str
    column: str
    path: Path
    low: float
    high: float


@dataclass(frozen=True)
class Mapped(Result):
    """What ``maps`` wrote.

    Attributes:
        path: The table that lists the maps.
        maps: Patient by patient; a model's weightiest features first.
    """

    path: Path
    maps: tuple[FeatureMap, ...]

    @property
    def summary(self) -> str:
        patients = counted(len({each.patient for each in self.maps}), "patient")
        line = f"Wrote {counted(len(self.maps), 'feature map')} of {patients}, listed in {self.path}."
        return "\n".join([line, *finding_lines(self.findings)])


@dataclass(frozen=True)
class _Job:
    protocol: Protocol
    scope: Scope
    patterns: tuple[str, ...]
    folder: Path


@dataclass(frozen=True)
class _Made:
    maps: tuple[FeatureMap, ...]
    notes: list[Finding]


def maps(
    cohort: TableSource,
    out: StrPath,
    *,
    model: StrPath | None = None,
    protocol: StrPath | None = None,
    features: str | Sequence[str] = "*",
    patients: str | Sequence[str] = (),
    radius: int | None = None,
    jobs: int | None = None,
    accept: str | Sequence[str] = (),
    id: str | None = None,
    progress: Progress = silent,
) -> Mapped:
    """Write a map of each feature, in which a voxel has the feature of the kernel around it.

    Every patient passes the gate first. A rate of change is mapped at both of its visits.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        out: The folder for maps.csv and the maps.
        model: Map the features that this model uses.
        protocol: Or those of a shipped protocol, a protocol file or a pyradiomics parameter file.
        features: Only the columns that match one of these patterns, such as ``*tumour_t2w*glcm*``.
        patients: Only those with these IDs.
        radius: The kernel's radius in voxels; by default the protocol's, which is usually 1.
        jobs: How many patients to compute at once; by default one for each core.
        accept: Findings to accept besides those in the table, each as PATIENT=KEY, or as KEY for a lone patient.
        id: The patient column, where its name does not show it.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The maps, and the findings, of which the errors stopped a patient.
    """
    if model and protocol:
        raise InputError("A model brings its own protocol", "give --model or --protocol, not both.")
    table = read_cohort(cohort, id).accepting(accept)
    chosen = protocol_of(model or protocol or DEFAULT_PROTOCOL)
    wanted = _chosen_patients(table, split_names(patients, whole=table.ids))
    if radius is not None:
        options = MapSettings.parse(dict(chosen.maps) | {"kernelRadius": radius}, "--radius")
        chosen = chosen.model_copy(update={"maps": options})
    scope = Scope(chosen.extraction, _columns_of(model), table.ids)

    with Outputs(out, "maps", names=[_INDEX, "*/*.nrrd"], inputs=[table.path]) as outputs:
        work = partial(_map_patient, job=_Job(chosen, scope, tuple(split_names(features)), outputs.staging.resolve()))
        findings: list[Finding] = []
        written: list[FeatureMap] = []
        for each in work_on_patients(work, wanted, scope, jobs, "Mapping features", progress):
            findings += each.findings
            if each.made and not stops(each.findings):
                written += each.made.maps
                findings += each.made.notes
        if not written:
            refuse_everyone(findings)
        _keep_only(written, outputs.staging)
    final = tuple(replace(each, path=Path(out) / each.path) for each in written)
    return Mapped(Path(out) / _INDEX, final, findings=(*findings, *outputs.findings))


def _chosen_patients(table: Cohort, ids: Sequence[str]) -> list[Patient]:
    for unknown in sorted(set(ids) - table.ids):
        raise InputError(f"{table.path} has no patient '{unknown}'", "check the ID.")
    return [patient for patient in table.patients if not ids or patient.id in ids]


def _columns_of(model: StrPath | None) -> tuple[str, ...] | None:
    """The model's radiomic features at their real visits, the weightiest first."""
    if model is None:
        return None
    columns: list[str] = []
    for feature in sorted(load_model(model).features, key=lambda feature: -abs(feature.weight)):
        column = feature_column(feature.column)
        if column:
            columns += [str(column._replace(visit=visit)) for visit in column.visits]
    return tuple(dict.fromkeys(columns))


def _keep_only(written: Sequence[FeatureMap], folder: Path) -> None:
    """List these, and drop those of patients who were stopped after their maps were made."""
    for path in set(folder.glob("*/*.nrrd")) - {folder / each.path for each in written}:
        path.unlink()
    rows = [{"patient": each.patient, "feature": each.column, "file": each.path.as_posix()} for each in written]
    write_sheet(folder / _INDEX, ["patient", "feature", "file"], rows)


def _map_patient(patient: Patient, scans: Mapping[str, Scan], _: Inspection, job: _Job) -> _Made:
    columns = _columns(scans, job)
    written, reasons = {}, defaultdict(list)
    for column, outcome in _outcomes(scans, columns, job.protocol):
        if isinstance(outcome, str):
            reasons[outcome].append(column)
            continue
        path = Path(safe_name(patient.id), f"{column}.nrrd")
        write_volume(outcome.volume.with_array(outcome.volume.array.astype(np.float32)), job.folder / path)
        written[column] = FeatureMap(patient.id, column, path, *np.percentile(outcome.values, [2, 98]).tolist())
    if not written:
        raise InputError(f"There is nothing to map: {list(reasons)[-1]}", "choose other features.", kind="missing")
    notes = []
    for reason, own in reasons.items():
        cause = f"No map of {counted(len(own), 'feature')}, such as {own[0]}: {reason}."
        notes.append(Finding("no map", "note", cause, patient=patient.id))
    ordered = tuple(written[column] for column in columns if column in written)
    return _Made(ordered, notes)


def _columns(scans: Mapping[str, Scan], job: _Job) -> list[str]:
    """Those that are wanted, and that the patient has the images for."""
    extraction = job.protocol.extraction.model_copy(update={"changes": False})
    columns = list(chain.from_iterable(block_columns(extraction, block) for block in blocks(extraction, scans)))
    if job.scope.only is not None:
        columns = list(filter(set(columns).__contains__, job.scope.only))
    columns = [column for column in columns if any(map(partial(fnmatchcase, column), job.patterns))]
    if not columns:
        cause = f"None of the features that these images give matches '{','.join(job.patterns)}'"
        raise InputError(cause, "check the pattern, and the images that the model or protocol needs.", kind="missing")
    if len(columns) > MAX_MAPS:
        raise InputError(f"There would be {len(columns):,} maps, above the limit of {MAX_MAPS:,}", "give --features.")
    return columns


def _outcomes(scans: Mapping[str, Scan], columns: list[str], protocol: Protocol) -> Iterator[tuple[str, MapOutcome]]:
    extraction = protocol.extraction
    by_block = defaultdict(set)
    for column in filter(None, map(feature_column, columns)):
        by_block[column.visit, column.region, column.sequence].add(column.feature)
    for (visit, region, sequence), names in by_block.items():
        source = Source(scans[visit].image(sequence, extraction.phase_times), extraction.axes == "patient")
        mask = region_mask(scans[visit], extraction, region, sequence)
        with refusing_for(f"the {region} on {sequence} at the {visit} visit"):
            for name, outcome in map_region(source, mask, sequence, extraction, names, protocol.maps):
                yield f"{visit}_{region}_{sequence}_{name}", outcome
