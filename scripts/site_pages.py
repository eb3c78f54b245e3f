"""A MkDocs hook: the README is the site's first page, and the changelog its last."""

import posixpath
import re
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


def on_page_markdown(markdown: str, page: Any, **others: Any) -> str:
    """The site holds no source files, so a link to one becomes plain text."""

    def on_the_site(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page.file.src_uri), link["target"]))
        name = target.removeprefix("../")
        if name == target:
            return link[0]
        if name in PAGES:
            return f"[{link['text']}]({posixpath.relpath(PAGES[name], posixpath.dirname(page.file.src_uri) or '.')})"
        return link["text"]

    return re.sub(r"\[(?P<text>[^]]*)\]\((?P<target>\.\./[^)#]*)[^)]*\)", on_the_site, markdown)
