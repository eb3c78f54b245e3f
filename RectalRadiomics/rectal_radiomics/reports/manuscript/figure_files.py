"""Each figure as a PDF and a 300 dpi PNG, at the width of one column or two."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
from matplotlib.backends.backend_pdf import PdfPages

from rectal_radiomics.reports.study.figures.canvas import house_style
from rectal_radiomics.reports.study.parts import Figure

DPI = 300
_POINTS_PER_MM = 72 / 25.4


def width_mm(figure: Figure) -> float:
    if figure.wide:
        return 175
    return 85


def figure_path(figure: Figure, folder: Path, suffix: str) -> Path:
    return folder / f"{figure.label.replace(' ', '-')}-{figure.name}{suffix}"


def write_figures(figures: Sequence[Figure], folder: Path) -> None:
    """Matplotlib draws each once, into one PDF, since embedding a font costs more than a figure does."""
    folder.mkdir(parents=True)
    drawn = io.BytesIO()
    with house_style(), PdfPages(drawn) as pages:
        for figure in figures:
            pages.savefig(figure.drawing)
    with pypdfium2.PdfDocument(drawn.getvalue()) as source, ThreadPoolExecutor(1) as encoder:
        saving = []
        for number, figure in enumerate(figures):
            with pypdfium2.PdfDocument.new() as single:
                page = _scaled_copy(source, number, single, width_mm(figure) * _POINTS_PER_MM)
                single.save(figure_path(figure, folder, ".pdf"))
                pixels = page.render(scale=DPI / 72, rev_byteorder=True).to_pil().convert("RGB")
            path = figure_path(figure, folder, ".png")
            saving.append(encoder.submit(pixels.save, path, dpi=(DPI, DPI), compress_level=3))
        for saved in saving:
            saved.result()


def _scaled_copy(
    source: pypdfium2.PdfDocument, number: int, target: pypdfium2.PdfDocument, width: float
) -> pypdfium2.PdfPage:
    across, up = source.get_page_size(number)
    scale = width / across
    content = source.page_as_xobject(number, target).as_pageobject()
    content.transform(pypdfium2.PdfMatrix().scale(scale, scale))
    page = target.new_page(width, up * scale)
    page.insert_obj(content)
    page.gen_content()
    return page
