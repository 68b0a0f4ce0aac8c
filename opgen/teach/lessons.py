"""The lessons in order, with their texts and the files of their projects.

Each has a folder in `templates/lessons`: `lesson.yaml` holds its texts, and `project.jinja` the blocks in which its
project differs from the ReLU in `common`. One that starts from a sample has its solution and a reference instead.
"""

from __future__ import annotations

import difflib
from dataclasses import dataclass

import jinja2

from opgen.base.language import Texts, sayer
from opgen.base.resources import shipped
from opgen.emit.templates import JINJA_OPTIONS
from opgen.hardware import DTYPES, snake_case
from opgen.layouts.layout import HOST, KERNEL, TILING_DATA, Role
from opgen.layouts.msopgen.layout import Msopgen

_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(shipped("templates") / "lessons"), **JINJA_OPTIONS)


@dataclass(frozen=True)
class Lesson:
    number: int
    name: str
    op: str = "ReluCustom"
    inputs: tuple[str, ...] = ("x",)
    dtypes: tuple[str, ...] = ("float32",)
    has_kernel: bool = True
    sample: str = ""  # from which its project is generated

    @property
    def folder(self) -> str:
        return f"{self.number:02}-{self.name}"

    def texts(self, language: str) -> Texts:
        """Its `title`, `page`, `hint` and `answer`."""
        return Texts(f"lessons/{self.name}/lesson", language)

    def heading(self, language: str) -> str:
        return Texts("texts/course", language)("heading", number=self.number, title=self.texts(language)("title"))

    def page(self, language: str) -> str:
        return f"# {self.heading(language)}\n\n{self.texts(language)('page')}\n"

    def sources(self, language: str, *, solved: bool = False) -> dict[str, str]:
        """The project's files, by path."""
        if self.sample:
            from opgen.teach.generated_lesson import generated_project  # only now, since it brings the generator

            maths, reference = (
                _TEMPLATES.get_template(f"{self.name}/{name}.jinja").render(say=sayer(language))
                for name in ("maths.cpp", "reference.py")
            )
            return generated_project(self.sample, language, maths * solved) | {"reference.py": reference}
        files = {HOST: "host.cpp"}
        if self.has_kernel:
            files |= {KERNEL: "kernel.cpp", TILING_DATA: "tiling.h"}
        context = vars(self) | {
            "snake": snake_case(self.op),
            "dtypes": [f"ge::{DTYPES[dtype].enum}" for dtype in self.dtypes],
            "solved": solved,
            "say": sayer(language),
        }
        template = _TEMPLATES.get_template(f"{self.name}/project.jinja")
        return {
            Msopgen.path(Role(role, self.op)): template.render(context, file=f"common/{name}.jinja")
            for role, name in files.items()
        }

    def solution(self, language: str) -> str:
        """A diff from the exercise to one right answer."""
        solved = self.sources(language, solved=True)
        return "".join(
            line
            for path, text in self.sources(language).items()
            for line in difflib.unified_diff(text.splitlines(True), solved[path].splitlines(True), path, path)
        )


LESSONS = (
    Lesson(1, "first-relu"),
    Lesson(2, "many-cores"),
    Lesson(3, "tails"),
    Lesson(4, "ub-budget"),
    Lesson(5, "dynamic-shapes"),
    Lesson(6, "tiles-2d"),
    Lesson(7, "scratch", "LeakyReluCustom"),
    Lesson(8, "infer-shape", "AddCustom", ("a", "b"), has_kernel=False),
    Lesson(9, "reduction", "RowMaxCustom"),
    Lesson(10, "dtypes", "SoftAbsCustom", dtypes=("float16", "bfloat16")),
    Lesson(11, "skeleton", "Rotary", ("x", "position", "cache"), sample="rotary"),
    Lesson(12, "cube-tiles", "MatmulCustom", ("x", "w"), ("float16",)),
)
