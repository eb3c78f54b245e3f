"""The files and the summary that train, tune and validate share."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.models.store import save_model
from rectal_radiomics.progress import Progress
from rectal_radiomics.reports.study import verdict, write_report
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.evaluation.metrics import study_metrics
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.wording import counted

MODEL, METRICS, REPORT, PREDICTIONS = "model.json", "metrics.json", "report.html", "predictions.csv"


@dataclass(frozen=True)
class Study:
    summary: str
    problems: tuple[str, ...]
    report_path: Path
    metrics: dict[str, Any]
    """The content of metrics.json."""


@dataclass(frozen=True)
class Trained(Study):
    model_path: Path
    others: tuple["Trained", ...] = ()
    """With several outcomes, the fields above are the first one's and these are the rest."""


def output_folder(out: StrPath, *inputs: StrPath | None) -> Path:
    """Made before the long work, so that a bad path costs nothing."""
    folder = Path(out)
    written = {(folder / name).resolve() for name in (MODEL, METRICS, REPORT, PREDICTIONS)}
    for given in filter(None, inputs):
        if {Path(given).resolve(), Path(given, MODEL).resolve()} & written and Path(given).exists():
            raise InputError(f"Writing to {folder} would replace {given} or its report; give another --out.")
    if folder.is_file():
        raise InputError(f"{folder} is a file; give a folder as --out.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_study(result: StudyResult, out: Path, progress: Progress) -> Study:
    progress("Writing the report", 0, 1)
    metrics, final = study_metrics(result), result.final
    write_text(out / METRICS, json.dumps(metrics, indent=1, allow_nan=False) + "\n")
    columns = {"patient": result.patients, "outcome": result.outcome.astype(int).tolist()}
    columns["probability"] = (final.apparent or final.held_out).probability.ravel().tolist()
    if final.apparent:
        columns["held_out_probability"] = final.held_out.probability.mean(axis=0).tolist()
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    write_sheet(out / PREDICTIONS, list(columns), rows)
    write_report(result, out)
    progress("Writing the report", 1, 1)

    lines = [
        *verdict(result),
        *(
            f"{counted(len(group.patients), 'patient')} {group.reason}: {listed(group.patients)}."
            for group in result.exclusions
        ),
        *result.notes,
        f"Report: {out / REPORT}",
    ]
    return Study("\n".join(lines), (), out / REPORT, metrics)


def write_model_and_study(result: StudyResult, out: Path, progress: Progress) -> Trained:
    (out / REPORT).unlink(missing_ok=True)  # if this run stops, an earlier report must not describe its model
    save_model(result.model, out / MODEL)
    study = write_study(result, out, progress)
    summary = f"{study.summary}\nModel ({result.model.status}): {out / MODEL}"
    return Trained(summary, (), study.report_path, study.metrics, out / MODEL)
