"""The reporting checklists, with where this run answers each item."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from rectal_radiomics.reports.manuscript.word import WordFile
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Report, Row, Table

FOR_THE_AUTHORS = "For the authors"


def checklists(report: Report, has_model_file: bool) -> list[Table]:
    places = _places(report)
    if has_model_file:
        places["model.json"] = "The file model.json"
    tables = []
    for checklist in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")):
        rows = [Row((str(number), topic, _where(wanted, places))) for number, topic, *wanted in checklist["items"]]
        note = f"Topics are abridged. For each item's wording, see {checklist['source']}."
        tables.append(Table(checklist["name"], checklist["name"], ("Item", "Topic", "Where"), rows, note))
    return tables


def write_checklists(tables: Sequence[Table], path: Path) -> None:
    document = WordFile("Reporting checklists")
    for table in tables:
        document.table(table)
    document.save(path)


def _places(report: Report) -> dict[str, str]:
    """What this report has, by the names in checklists.yaml."""
    places = {"Title": "Title", "Abstract": "Abstract"}
    for heading in ("Modelling and validation", "Statistical analysis"):
        places[heading] = f"Methods: {heading}"
    for section in report.sections:
        if section.supplementary:
            places[f"§{section.name}"] = f"Supplement: {section.title}"
        else:
            places[f"§{section.name}"] = f"Results: {section.title}"
        for part in section.parts:
            if isinstance(part, Table | Figure):
                places.setdefault(part.name, part.label)
            elif isinstance(part, Paragraph) and section.name == "extraction":
                places["Feature extraction"] = "Methods: Feature extraction"
    return places


def _where(wanted: Sequence[str], places: Mapping[str, str]) -> str:
    found = [places[name] for name in wanted if name in places]
    if not found:
        return FOR_THE_AUTHORS
    if "authors" in wanted:
        found.append("the rest is for the authors")
    return "; ".join(found)
