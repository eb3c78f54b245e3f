"""The manuscript: a report's sentences, tables and figures in a paper's order, with gaps for what no run can know."""

from collections.abc import Sequence
from pathlib import Path

from rectal_radiomics.reports.manuscript.figure_files import figure_path, width_mm
from rectal_radiomics.reports.manuscript.word import WordFile
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Report, Table

SYNTHETIC = "Every patient in this study is synthetic. Its figures say nothing of clinical accuracy."
_NOT_FOR_PRINT = ("columns",)


def write_paper(report: Report, figures: Path, path: Path) -> None:
    paper = WordFile(report.title)
    if report.synthetic:
        paper.paragraph(SYNTHETIC, lead="Synthetic data.")
    paper.for_the_authors("names and affiliations. Add the population and the word radiomics to the title.")
    paper.heading("Abstract")
    paper.for_the_authors("a structured abstract and keywords. These are the study's main findings.")
    for verdict in report.verdicts:
        if verdict.answer != "Not tested":
            paper.paragraph(f"{verdict.answer}. {verdict.reason}", lead=verdict.question)
    paper.heading("Introduction")
    paper.for_the_authors("the clinical background, why radiomics, and the objectives.")
    _methods(paper, report)

    paper.heading("Results")
    for section in report.sections:
        if not section.supplementary and section.name != "methods":
            paper.heading(section.title, 2)
            _parts(paper, section.parts, figures)
    paper.heading("Discussion")
    paper.for_the_authors("the interpretation, earlier work, limitations, and what should come next.")
    paper.heading("Declarations")
    paper.for_the_authors("funding, conflicts of interest, registration, and where data, code and model are shared.")

    paper.heading("Supplementary material", new_page=True)
    for section in report.sections:
        parts = section.parts
        if section.name == "extraction":  # Its sentences stand in the methods.
            parts = [part for part in parts if not isinstance(part, Paragraph)]
        if section.supplementary and parts and section.name not in _NOT_FOR_PRINT:
            paper.heading(section.title, 2)
            _parts(paper, parts, figures)
    paper.save(path)


def _methods(paper: WordFile, report: Report) -> None:
    sections = {section.name: section.parts for section in report.sections}
    labels = {table.name: table.label for table in report.tables}
    paper.heading("Methods")
    paper.heading("Patients and outcome", 2)
    paper.for_the_authors(
        "the design, centres and dates; ethical approval and consent; eligibility; treatment; how the outcome and the "
        "clinical predictors were assessed, and by whom."
    )
    paper.heading("MRI acquisition", 2)
    if "acquisition" in labels:
        paper.paragraph(f"{labels['acquisition']} gives the acquisition, as the image files record it.")
        paper.for_the_authors("bowel preparation, coils, planes, contrast agent, and any parameter that it lacks.")
    else:
        paper.for_the_authors("scanners, sequences and their parameters, which the features table does not record.")
    paper.heading("Segmentation", 2)
    paper.for_the_authors("who drew the contours, with what experience and tools, and whether blind to the outcome.")
    if "icc" in labels:
        paper.paragraph(f"{labels['icc']} gives the features' agreement between repeated readings.")

    paper.heading("Feature extraction", 2)
    extraction = [part.text for part in sections.get("extraction", ()) if isinstance(part, Paragraph)]
    if extraction and "extraction" in labels:
        extraction[0] += f" {labels['extraction']} lists the features."
    for text in extraction:
        paper.paragraph(text)
    if not extraction:
        paper.for_the_authors("the software and settings behind any radiomic features, which the model lacks.")
        if "extraction" in labels:
            paper.paragraph(f"{labels['extraction']} gives the settings that the features table records.")

    *modelling, statistics = [part.text for part in sections["methods"] if isinstance(part, Paragraph)]
    paper.heading("Modelling and validation", 2)
    for text in modelling:
        paper.paragraph(text)
    paper.heading("Statistical analysis", 2)
    paper.paragraph(statistics)


def _parts(paper: WordFile, parts: Sequence[Part], figures: Path) -> None:
    """The opening paragraph cites the section's tables and figures. Lists of patients and advice stay out."""
    parts = [part for part in parts if not (isinstance(part, Paragraph) and part.advice)]
    cited = "; ".join(filter(None, (_citation(parts, Table), _citation(parts, Figure))))
    for position, part in enumerate(parts):
        if isinstance(part, Paragraph) and position == 0 and cited and part.text.endswith("."):
            paper.paragraph(f"{part.text[:-1]} ({cited}).")
        elif isinstance(part, Paragraph):
            paper.paragraph(part.text)
        elif isinstance(part, Table):
            paper.table(part)
        elif isinstance(part, Figure):
            paper.figure(part, figure_path(part, figures, ".png"), width_mm(part))


def _citation(parts: Sequence[Part], kind: type[Table] | type[Figure]) -> str:
    """As a range, where there are several."""
    labels = [part.label for part in parts if isinstance(part, kind)]
    if len(labels) < 2:
        return "".join(labels)
    return f"{labels[0].replace(' ', 's ')}–{labels[-1].split()[-1]}"
