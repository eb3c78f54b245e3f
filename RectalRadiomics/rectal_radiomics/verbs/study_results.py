"""What train, tune and validate return. Reading one loads no training library."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rectal_radiomics.reports.study.verdicts import UNPROVEN, worded
from rectal_radiomics.tables.declaration import Declaration, understood_lines
from rectal_radiomics.training.data.records import Exclusion
from rectal_radiomics.training.evaluation.verdicts import Verdict
from rectal_radiomics.verbs.result import Result

if TYPE_CHECKING:
    import pandas as pd

MODEL, METRICS, REPORT, PREDICTIONS = "model.json", "metrics.json", "report.html", "predictions.csv"
COMPARISON = "comparison.csv"
MANUSCRIPT = Path("manuscript", "manuscript.docx")


@dataclass(frozen=True)
class Study(Result):
    """What a validation found.

    Attributes:
        report_path: The report's page.
        metrics: The content of metrics.json.
        verdicts: The answer to each of the report's questions, with the figures behind it.
        exclusions: The patients who were left out, by reason.
        notes: What else is worth knowing, such as a dropped column.
        declarations: How the columns in use were read.
    """

    report_path: Path
    metrics: dict[str, Any]
    verdicts: tuple[Verdict, ...]
    exclusions: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    declarations: tuple[Declaration, ...]

    @property
    def manuscript_path(self) -> Path:
        """The Word file. The figures, tables and checklists are beside it."""
        return self.report_path.parent / MANUSCRIPT

    @property
    def frame(self) -> pd.DataFrame:
        """Each patient's outcome and probability, as in predictions.csv."""
        from rectal_radiomics.tables.frames import read_frame

        return read_frame(self.report_path.with_name(PREDICTIONS))

    @property
    def comparison(self) -> pd.DataFrame:
        """A row for each compared model, the final one first."""
        import pandas as pd

        models = pd.DataFrame(self.metrics["models"])
        models[["auc_low", "auc_high"]] = models["auc_interval"].tolist()
        models["outcome"] = self.metrics["outcome"]
        figures = ["auc", "auc_low", "auc_high", "brier", "apparent_auc", "split_auc"]
        return models.reindex(columns=["outcome", "name", "features", *figures]).astype(dict.fromkeys(figures, float))

    @property
    def summary(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> list[str]:
        lines = understood_lines(self.declarations)
        lines += [str(worded(verdict)) for verdict in self.verdicts if verdict.answer != "Not tested"]
        lines += [group.sentence for group in self.exclusions]
        return [*lines, *self.notes, f"Report: {self.report_path}", f"Manuscript: {self.manuscript_path}"]


@dataclass(frozen=True)
class Trained(Study):
    """A new model, and what its validation found.

    Attributes:
        model_path: The model's file.
        others: With several outcomes, the other fields are the first one's and these are the rest.
    """

    model_path: Path
    others: tuple[Trained, ...] = ()

    @property
    def status(self) -> str:
        """``ready``; ``unproven`` where validation did not beat chance; or ``demonstration``."""
        return self.metrics["status"]

    @property
    def comparison(self) -> pd.DataFrame:
        """A row for each compared model of each outcome."""
        import pandas as pd

        return pd.concat([super().comparison, *(other.comparison for other in self.others)], ignore_index=True)

    @property
    def summary(self) -> str:
        if not self.others:
            return super().summary
        studies = (self, *self.others)
        parts = ["\n".join([f"{study.metrics['outcome']}:", *study._lines()]) for study in studies]
        count = sum(len(study.metrics["models"]) for study in studies)
        return "\n\n".join([*parts, f"All {count} models: {self.report_path.parents[1] / COMPARISON}"])

    def _lines(self) -> list[str]:
        lines = [*super()._lines(), f"Model ({self.status}): {self.model_path}"]
        if self.status == "unproven":
            lines.append(UNPROVEN)
        return lines
