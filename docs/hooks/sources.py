"""A MkDocs hook: publishes the files and folders of the repository that pages link to, and points the links there.

So a link such as `../../samples/relu.yaml` works both in the repository and on the site.
"""

from __future__ import annotations

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

LINK = re.compile(r"(?<=\]\()\.\./[^)#\s]+")
LANGUAGES = {".asc": "cpp", ".h": "cpp", ".txt": "cmake"}  # where Pygments does not go by the suffix


def linked_source(link: str, page: File, config: MkDocsConfig) -> Path | None:
    """What a link leads to, if that is in the repository and outside the manual. MkDocs checks any other link."""
    docs = Path(config.docs_dir).resolve()
    path = (docs / posixpath.normpath(posixpath.join(posixpath.dirname(page.src_uri), link))).resolve()
    return path if path.is_relative_to(docs.parent) and not path.is_relative_to(docs) and path.exists() else None


def name_of(path: Path, config: MkDocsConfig) -> str:
    return path.relative_to(Path(config.docs_dir).resolve().parent).as_posix()


def uri_of(path: Path, config: MkDocsConfig) -> str:
    return f"source/{name_of(path, config)}{'/index' * path.is_dir()}.md"


def publish(path: Path, files: Files, config: MkDocsConfig) -> None:
    uri = uri_of(path, config)
    if files.get_file_from_path(uri):
        return
    if path.is_dir():
        body = ""
        for entry in sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "__"))):
            publish(entry, files, config)
            link = posixpath.relpath(uri_of(entry, config), posixpath.dirname(uri))
            body += f"- [`{entry.name}{'/' * entry.is_dir()}`]({link})\n"
    else:
        text = path.read_text(encoding="utf-8", errors="replace").rstrip()
        body = f'``````{LANGUAGES.get(path.suffix, path.suffix[1:] or "text")} linenums="1"\n{text}\n``````\n'
    content = f"---\nhide: [navigation, toc]\nsearch: {{exclude: true}}\n---\n# `{name_of(path, config)}`\n\n{body}"
    files.append(File.generated(config, uri, content=content, inclusion=InclusionLevel.NOT_IN_NAV))


def on_files(files: Files, config: MkDocsConfig) -> None:
    for page in files.documentation_pages():
        for link in LINK.findall(page.content_string):
            if path := linked_source(link, page, config):
                publish(path, files, config)


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, **_: object) -> str:
    def published(link: re.Match[str]) -> str:
        path = linked_source(link[0], page.file, config)
        return posixpath.relpath(uri_of(path, config), posixpath.dirname(page.file.src_uri)) if path else link[0]

    return LINK.sub(published, markdown)
