"""The command that gives the course."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import opgen
from opgen.base.errors import InputError
from opgen.cli.console import progress
from opgen.cli.options import Lang

if TYPE_CHECKING:
    from opgen.api.learning import Course


def learn(
    action: Annotated[
        str | None, typer.Argument(metavar="ACTION", help="start, check, hint or solution. Without it, list lessons.")
    ] = None,
    lesson: Annotated[
        str | None, typer.Argument(metavar="LESSON", help="A number or a name. Default: the one you are on.")
    ] = None,
    directory: Annotated[
        Path | None, typer.Option("--dir", metavar="DIR", help="Where your lessons are kept. Default: opgen-course.")
    ] = None,
    lang: Lang = None,
) -> None:
    """Learn Ascend C by mending small projects, which the CPU model checks."""
    course = opgen.Course(directory, lang=lang)
    if action is None:
        _list(course)
    elif action == "start" or (action.isdecimal() and lesson is None):
        _start(course, lesson if action == "start" else action)
    elif action == "check":
        _check(course, lesson)
    elif action == "hint":
        print(course.lesson(lesson).heading(course.language), course.hint(lesson), sep="\n")
    elif action == "solution":
        heading = course.lesson(lesson).heading(course.language)
        print(heading, course.texts("solution"), "", course.solution(lesson), sep="\n")
    else:
        raise InputError(course.texts("no-action", name=action))


def _list(course: "Course") -> None:
    print(course.texts("intro"), end="\n\n")
    for lesson in course.lessons:
        title = lesson.texts(course.language)("title")
        print(f"{lesson.number:>3}  {lesson.name:<15} {title}{course.texts(f'status-{course.status(lesson)}')}")
    print()
    _point_onward(course)


def _point_onward(course: "Course") -> None:
    lesson = course.upcoming()
    if lesson is None:
        print(course.texts("finished"))
        return
    command = course.command("check" if course.status(lesson) == "started" else "start", lesson)
    if opgen.Course(course.directory).language != course.language:  # the folder has not recorded it yet
        command += f" --lang {course.language}"
    print(course.texts("next", command=command))


def _start(course: "Course", which: str | None) -> None:
    lesson = course.lesson(course.upcoming() if which is None else which)
    resumed = course.folder(lesson).exists()
    course.start(lesson)
    print(lesson.page(course.language))
    print(course.texts("kept" if resumed else "written", folder=course.folder(lesson)), end="\n\n")
    commands = {action: course.command(action, lesson) for action in ("check", "hint", "solution")}
    print(textwrap.indent(course.texts("commands", **commands), "  "))


def _check(course: "Course", which: str | None) -> None:
    lesson = course.lesson(which)
    with progress() as show:
        if course.folder(lesson).is_dir():
            show(course.texts("compiling"))
        grade = course.check(lesson)
    print(lesson.heading(course.language), grade, sep="\n")
    if not grade.passed:
        print(course.texts("failed", folder=course.folder(lesson), command=course.command("hint", lesson)))
        raise typer.Exit(1)
    print(course.texts("passed", number=lesson.number))
    _point_onward(course)
