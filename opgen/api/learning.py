"""`learn`: a learner's folder of lessons, and how far they have come."""

from __future__ import annotations

import json
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from opgen.base.errors import InputError, Position, problem
from opgen.base.language import LANGUAGES, Texts, choose_language
from opgen.base.text import decode
from opgen.base.writing import write_all
from opgen.teach.lessons import LESSONS, Lesson

if TYPE_CHECKING:
    from opgen.teach.grading import Grade

DEFAULT_FOLDER = "opgen-course"
_RECORD = ".opgen-course.json"

Which = int | str | Lesson | None


class Course:
    """The course in a folder: by default the one that holds the working directory, or else `opgen-course` in it.

    A lesson is given by number or name. Without one, it is the lesson whose folder holds the working directory, or
    else the one last started or checked. The language is `lang`, else that of `OPGEN_LANG`, else the one last used.
    """

    lessons = LESSONS

    def __init__(self, directory: str | os.PathLike[str] | None = None, *, lang: str | None = None) -> None:
        self.directory = _default_folder() if directory is None else Path(directory)
        self._language, self._current = "en", LESSONS[0].name
        self._passed: set[str] = set()
        self._read_record(choose_language(lang))
        self.texts = Texts("texts/course", choose_language(lang, self._language))

    @property
    def language(self) -> str:
        return self.texts.language

    def lesson(self, which: Which = None) -> Lesson:
        if isinstance(which, Lesson):
            return which
        if which is None:
            inside = (lesson for lesson in LESSONS if Path.cwd().is_relative_to(self.folder(lesson).resolve()))
            return next(inside, None) or self.lesson(self._current)
        name = Path(str(which)).name.lower()
        for lesson in LESSONS:
            if name in (lesson.name, lesson.folder) or name.lstrip("0") == str(lesson.number):
                return lesson
        raise InputError(self.texts("no-lesson", name=which, count=len(LESSONS)))

    def folder(self, which: Which = None) -> Path:
        return self.directory / self.lesson(which).folder

    def status(self, which: Which = None) -> Literal["new", "started", "passed"]:
        lesson = self.lesson(which)
        return "passed" if lesson.name in self._passed else "started" if self.folder(lesson).is_dir() else "new"

    def upcoming(self) -> Lesson | None:
        """The first lesson not yet passed, looking on from the current one."""
        at = self.lesson(self._current).number - 1
        return next((lesson for lesson in LESSONS[at:] + LESSONS[:at] if lesson.name not in self._passed), None)

    def command(self, action: str, which: Which = None) -> str:
        """The command line for an action, as it must be typed from the working directory."""
        words = ["opgen", "learn", action, str(self.lesson(which).number)]
        if self.directory.resolve() != _default_folder().resolve():
            words += ["--dir", str(self.directory)]
        return shlex.join(words)

    def start(self, which: Which = None) -> list[str]:
        """Writes those of a lesson's files that are missing, and gives their paths. It changes no other."""
        lesson = self.lesson(which)
        files = {"README.md": "", **lesson.sources(self.language)}
        files["README.md"] = "\n".join(filter(None, [lesson.page(self.language), files["README.md"]]))
        missing = [path for path in files if not os.path.lexists(self.folder(lesson) / path)]
        for path in missing:
            target = self.folder(lesson) / path
            write_all(target.parent, {target.name: files[path].encode()})
        self._write_record(lesson)
        return missing

    def check(self, which: Which = None) -> Grade:
        """Runs the learner's project on the CPU model, and records whether it passed."""
        from opgen.teach.grading import grade  # only now, since it brings NumPy

        lesson = self.lesson(which)
        if not self.folder(lesson).is_dir():
            raise InputError(
                self.texts("not-started", folder=self.folder(lesson), command=self.command("start", lesson))
            )
        result = grade(lesson, self.folder(lesson), self.language)
        self._passed = self._passed | {lesson.name} if result.passed else self._passed - {lesson.name}
        self._write_record(lesson)
        return result

    def hint(self, which: Which = None) -> str:
        return self.lesson(which).texts(self.language)("hint")

    def solution(self, which: Which = None) -> str:
        """One right answer as a diff, and why it is right."""
        lesson = self.lesson(which)
        return f"{lesson.solution(self.language)}\n{lesson.texts(self.language)('answer')}"

    def _read_record(self, language: str) -> None:
        file = self.directory / _RECORD
        if not file.exists():
            return
        try:
            record = json.loads(decode(file.read_bytes()))
            self._language, self._current, self._passed = record["lang"], record["current"], set(record["passed"])
            if self._language not in LANGUAGES or not {self._current, *self._passed} <= {it.name for it in LESSONS}:
                raise ValueError
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            place = Position(str(file), getattr(error, "lineno", 0))
            raise problem(place, Texts("texts/course", language)("damaged")) from None

    def _write_record(self, current: Lesson) -> None:
        self._current = current.name
        record = {"lang": self.language, "current": self._current, "passed": sorted(self._passed)}
        write_all(self.directory, {_RECORD: json.dumps(record, indent=2).encode() + b"\n"})


def _default_folder() -> Path:
    here = Path.cwd()
    found = next((folder for folder in (here, *here.parents) if (folder / _RECORD).is_file()), None)
    return found or Path(DEFAULT_FOLDER)
