"""A MkDocs hook: generates each sample, gives it a page with its spec beside its kernel, and lists those pages."""

from __future__ import annotations

import json
import posixpath
import tempfile
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

import opgen
from opgen.ir.operator import ANCHORED_NAMES
from opgen.schedules.staged import Staged

INDEX = "reference/gallery.md"

# The groups of formulas, in order. A schedule that is not here follows under its own name, and the skeletons come last.
HEADINGS = {
    "flat": "Elementwise: `flat`",
    "rows": "Row by row: `rows`",
    "rows+columns": "Along any one axis: `rows+columns`",
    "rows+broadcast": "Any broadcast: `rows+broadcast`",
    "rows+columns+general": "Over any axes: `rows+columns+general`",
    "general": "Equal splits: `general`",
    "lists": "Tensor lists: `lists`",
    "strided": "Views, indices and stages: `strided`",
    "scan": "Running totals: `scan`",
    "sort": "Sorts and top-k: `sort`",
    "scatter": "Writes by indices: `scatter`",
    "matmul": "Matrix products: `matmul`",
}

PAGE = """\
---
title: {name}
hide: [navigation, toc]
---
# {name}

{description}

`samples/{name}.yaml` gets the `{schedule}` {kind}. [Back to the gallery]({index}).

<div class="side-by-side" markdown>
<div markdown>

```yaml title="The spec"
{spec}
```

</div>
<div markdown data-search-exclude>

```cpp title="{kernel_path}"
{kernel}
```

</div>
</div>
"""


@dataclass(frozen=True)
class Sample:
    name: str  # its path in `samples`, without the suffix
    description: str
    schedule: str
    kind: str  # "schedule" or "skeleton"
    spec: str
    kernel_path: str
    kernel: str

    @property
    def uri(self) -> str:
        return f"{INDEX.removesuffix('.md')}/{self.name}.md"

    @property
    def group(self) -> tuple[int, str]:
        """Its group's place in the order, and its heading."""
        if self.kind == "skeleton":
            return len(HEADINGS) + 1, "Skeletons, for maths by hand"
        if self.schedule in HEADINGS:
            return list(HEADINGS).index(self.schedule), HEADINGS[self.schedule]
        return len(HEADINGS), f"`{self.schedule}`"


def generate_sample(path: Path, folder: Path) -> Sample:
    op = opgen.load_spec(path)
    with tempfile.TemporaryDirectory() as scratch:
        project = opgen.generate(op, scratch, lang="en").directory
        state = json.loads((project / ".opgen/state.json").read_text(encoding="utf-8"))
        anchored = (name for name in ANCHORED_NAMES if op.maths is not None and Staged.has(op, name))
        (kernel,) = project.glob("op_kernel/*.cpp")
        return Sample(
            name=path.relative_to(folder).with_suffix("").as_posix(),
            description=" ".join(op.description.split()),
            schedule=next(anchored, state["operators"][op.name]["schedule"]),
            kind="skeleton" if op.maths is None else "schedule",
            spec=path.read_text(encoding="utf-8").rstrip(),
            kernel_path=kernel.relative_to(project).as_posix(),
            kernel=kernel.read_text(encoding="utf-8").rstrip(),
        )


def as_text(description: str) -> str:
    """Keeps Markdown from reading the `*`, `_`, `[` and `|` of a description."""
    return "".join(f"&#{ord(character)};" if character in "*_[|<" else character for character in description)


def link(target: str, page: str) -> str:
    return posixpath.relpath(target, posixpath.dirname(page))


samples: list[Sample] = []


def on_files(files: Files, config: MkDocsConfig) -> None:
    folder = Path(config.docs_dir).parent / "samples"
    specs = [path for path in folder.rglob("*.yaml") if ".opgen" not in path.parts]
    samples[:] = [generate_sample(path, folder) for path in specs]
    for sample in samples:
        fields = {**vars(sample), "description": as_text(sample.description), "index": link(INDEX, sample.uri)}
        content = PAGE.format(**fields)
        files.append(File.generated(config, sample.uri, content=content, inclusion=InclusionLevel.NOT_IN_NAV))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri != INDEX:
        return markdown
    lines = [markdown]
    ordered = sorted(samples, key=lambda sample: (sample.group, sample.name.count("/"), sample.name))
    for (_place, heading), members in groupby(ordered, key=lambda sample: sample.group):
        lines += ["", f"## {heading}", "", "| Sample | Computes | Lines |", "| --- | --- | --: |"]
        for each in members:
            length = len(each.kernel.splitlines())
            lines.append(f"| [{each.name}]({link(each.uri, INDEX)}) | {as_text(each.description)} | {length} |")
    return "\n".join(lines)
