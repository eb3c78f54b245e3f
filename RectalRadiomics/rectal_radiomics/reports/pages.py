"""Self-contained HTML pages, in which users' text is always escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rectal_radiomics import __version__
from rectal_radiomics.names import DISCLAIMER


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"disclaimer": DISCLAIMER, "version": __version__}
    return environment


def render_page(template_name: str, **values: Any) -> str:
    return _environment().get_template(template_name).render(**values)
