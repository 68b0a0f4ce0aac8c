"""Runs the program of a direct-launch project, which alone goes through the project's own `<<<>>>`."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path

from opgen.hardware import Chip
from opgen.layouts.registry import open_layout
from opgen.model import FaultError
from opgen.model.direct import Program
from opgen.model.estimate import Timing
from opgen.model.sources import HOST_FOLDER
from opgen.verify.report import Failure, Stage
from opgen.verify.subject import Subject

_SECONDS = 120  # of CPU time for each launch


def check_program(subject: Subject, chips: Sequence[Chip]) -> list[Stage]:
    """Empty where the layout has no program, or none for these chips."""
    layout = open_layout(subject.layout)
    sources = layout.program(subject.schedule)
    chip = next((chip for chip in chips if layout.builds_for(chip.family)), None)
    if not (chip and sources and all((subject.root / source).is_file() for source in sources)):
        return []
    subject.progress(f"Running {sources[0]}")
    command = shlex.join(["opgen", "run", *(str(subject.root / source) for source in sources), "--soc", chip.name])
    try:
        result = Program(subject.project.builder, list(map(Path, sources)), chip).run(
            (), _SECONDS, False, None, Timing()
        )
    except FaultError as error:
        return [Stage.of("launch", f"{sources[0]} does not build", 1, [Failure(str(error), command)])]
    problems = [*map(str, result.faults), *map(str, result.warnings if subject.strict else ())]
    wrong = [line for line in result.printed.splitlines() if line.startswith("FAILED")]
    # The kernel's values have just passed a finer test than the program's, so only an edited launch explains these.
    if any(source in subject.edits.paths for source in sources if not source.startswith(HOST_FOLDER)):
        problems += wrong
    elif wrong and not problems:
        advice = "Its reference may be out of date, or the formula too sensitive for its plain tolerance"
        subject.remarks.notes.append(f"{sources[0]} prints `{' '.join(wrong[0].split())}`. {advice}")
    if result.status and not (problems or wrong):
        problems.append(f"it ends with the status {result.status}: {result.printed.strip()}")
    launches = sum(result.launches.values())
    summary = f"{sources[0]} starts the kernel with <<<>>> on {chip.name}"
    return [Stage.of("launch", summary, launches, [Failure(problem, command) for problem in problems])]
