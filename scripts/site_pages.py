"""A MkDocs hook: the README is the site's first page, and the changelog its last."""

from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "LICENSE": "LICENSE.txt"}


def on_files(files: Files, config: Any) -> Files:
    for source, page in PAGES.items():
        text = (ROOT / source).read_text(encoding="utf-8").replace("](docs/", "](")
        for target, moved in PAGES.items():
            text = text.replace(f"]({target}", f"]({moved}")
        files.append(File.generated(config, page, content=text))
    return files
