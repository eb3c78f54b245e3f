"""``nnunet-dataset``: a cohort's approved contours, as a data set to train a site's own network on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.cohort.gate.passing import NamedVisit, work_on_visits
from rectal_radiomics.cohort.states import visit_state
from rectal_radiomics.cohort.table import Cohort, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import refuse_everyone
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.lists import split_names
from rectal_radiomics.names import REGIONS
from rectal_radiomics.nnunet.channels import chosen_sequences
from rectal_radiomics.nnunet.dataset import FOLDS, assign_folds, write_case, write_description, write_splits
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import TableSource, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Dataset(Result):
    """What ``nnunet_dataset`` wrote.

    Attributes:
        folder: It holds ``nnUNet_raw``, ``nnUNet_preprocessed`` and ``cases.csv``.
        number: The data set's number, by which nnU-Net's commands name it.
        cases: How many visits are in it.
        unapproved: How many visits were left out for want of approved contours.
    """

    folder: Path
    number: int
    cases: int
    unapproved: int

    @property
    def summary(self) -> str:
        lines = [f"Wrote {counted(self.cases, 'visit')} to {self.folder} as nnU-Net data set {self.number}."]
        if self.unapproved:
            lines.append(f"Left out {counted(self.unapproved, 'visit')} without approved contours.")
        lines.append("To train, point nnUNet_raw and nnUNet_preprocessed at its folders of those names, and run:")
        lines.append(f"  nnUNetv2_plan_and_preprocess -d {self.number} --verify_dataset_integrity")
        lines.append(f"  nnUNetv2_train {self.number} 3d_fullres 0")
        return "\n".join(lines)


def nnunet_dataset(
    cohort: TableSource,
    out: StrPath,
    *,
    sequences: str | Sequence[str] = "t2w",
    regions: str | Sequence[str] = ("tumour", "mesorectum"),
    number: int = 501,
    id: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Write every approved visit that passes the gate as an nnU-Net v2 case, with each patient's visits in one fold.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        out: The folder for the data set.
        sequences: The network's channels. Contours and other images are put on the first one's grid.
        regions: The labels to learn. A visit that lacks one is left out.
        number: The data set's number in nnU-Net.
        id: The patient column, where its name does not show it.
        jobs: How many visits to write at once; by default one for each core.
        progress: Called with a stage's name, the steps done and the steps in all.
    """
    if not 1 <= number <= 999:
        raise InputError(f"A data set's number cannot be {number}", "give 1 to 999.")
    sequences, regions = chosen_sequences(sequences), _chosen_regions(regions)
    table = read_cohort(cohort, id)
    cases = _approved_cases(table)
    _require_folds(cases, "have approved contours")
    name = f"Dataset{number:03d}_RectalRadiomics"
    with Outputs(out, "nnunet-dataset", names=["cases.csv"], inputs=[table.path]) as outputs:
        raw = outputs.staging.resolve() / "nnUNet_raw" / name
        work = partial(write_case, folder=raw, sequences=sequences, regions=regions)
        written, findings = work_on_visits(work, cases, jobs, "Writing the data set", progress)
        if not written:
            refuse_everyone(findings)
        _require_folds(written, "pass the checks")
        written.sort(key=lambda case: case.name)
        folds = assign_folds(written)
        write_description(raw, sequences, regions, len(written))
        write_splits(outputs.staging / "nnUNet_preprocessed" / name, folds)
        rows = [{"case": c.name, "patient": c.patient.id, "visit": c.visit, "fold": folds[c.name]} for c in written]
        write_sheet(outputs.staging / "cases.csv", list(rows[0]), rows)
    unapproved = sum(len(patient.visits) for patient in table.patients) - len(cases)
    return Dataset(Path(out), number, len(written), unapproved, findings=(*findings, *outputs.findings))


def _chosen_regions(names: str | Sequence[str]) -> list[str]:
    chosen = {region_named(name) for name in split_names(names)}
    if not chosen or None in chosen:
        raise InputError(f"'{', '.join(split_names(names))}' are not regions", f"choose from {', '.join(REGIONS)}.")
    return [region for region in REGIONS if region in chosen]


def _approved_cases(cohort: Cohort) -> list[NamedVisit]:
    """Under names that say nothing of the patient."""
    cases = []
    for position, patient in enumerate(cohort.patients, 1):
        for visit in patient.visits:
            if visit_state(patient, visit) == "approved":
                cases.append(NamedVisit(patient, visit, f"case{position:04d}{visit}"))
    return cases


def _require_folds(cases: Sequence[NamedVisit], meeting: str) -> None:
    patients = len({case.patient.id for case in cases})
    if patients < FOLDS:
        raise InputError(
            f"Too few patients {meeting} ({patients}) for nnU-Net's {FOLDS} folds",
            "run 'check', and contour more of them.",
        )
