"""The files that train, tune and validate share."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.models.store import save_model
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress
from rectal_radiomics.reports.manuscript.pack import write_pack
from rectal_radiomics.reports.study.contents import build_report
from rectal_radiomics.reports.study.page import write_page
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.training.evaluation.judging import judge
from rectal_radiomics.training.evaluation.metrics import patient_table, study_metrics
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.verdicts import Verdict
from rectal_radiomics.verbs.study_results import MANUSCRIPT, METRICS, MODEL, PREDICTIONS, REPORT, Study, Trained


def study_outputs(out: StrPath, verb: str, inputs: Iterable[object], folders: Sequence[str] = ("",)) -> Outputs:
    """Enter it before the long work, so that a bad ``out`` costs nothing. Inputs that are not paths are passed over."""
    written = [MODEL, REPORT, METRICS, PREDICTIONS, "figures/*.svg"]
    names: list[str] = []
    for folder in folders:
        names += [Path(folder, name).as_posix() for name in written]
    files = [Path(given) for given in inputs if isinstance(given, str | os.PathLike)]
    return Outputs(out, verb, names=names, inputs=[*files, *(file / MODEL for file in files if file.is_dir())])


def write_study(result: StudyResult, outputs: Outputs, progress: Progress, folder: str = "") -> Study:
    progress("Writing the report", 0, 1)
    out, verdicts = outputs.staging / folder, judge(result)
    metrics = study_metrics(result, verdicts)
    write_text(out / METRICS, json.dumps(metrics, indent=1, allow_nan=False) + "\n")
    write_frame(out / PREDICTIONS, patient_table(result))
    write_report(result, verdicts, out)
    progress("Writing the report", 1, 1)
    return Study(outputs.final(out / REPORT), metrics, verdicts, result.exclusions, result.notes, result.declarations)


def write_model_and_study(result: StudyResult, outputs: Outputs, progress: Progress, folder: str = "") -> Trained:
    path = outputs.staging / folder / MODEL
    save_model(result.model, path)
    study = write_study(result, outputs, progress, folder)
    return Trained(**vars(study), model_path=outputs.final(path))


def write_report(result: StudyResult, verdicts: Sequence[Verdict], out: Path) -> None:
    report = build_report(result, verdicts)
    write_page(report, out)
    write_pack(report, out / MANUSCRIPT.parent, has_model_file=result.kind != "validate")


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_sheet(path, list(frame.columns), frame.to_dict("records"))
