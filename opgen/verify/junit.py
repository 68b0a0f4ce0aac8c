"""A report as JUnit XML, which CI systems read: a suite for each operator, and a test case for each stage."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opgen.base.advice import with_advice
from opgen.base.errors import InputError, OpgenError
from opgen.base.writing import write_all
from opgen.cases.effort import FULL
from opgen.verify.report import OperatorReport, Report, Stage

_USUAL_STAGES = ("opdef", "shapes", "tiling", "values", "large")
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}
# XML 1.0 cannot hold most of these even as references, and the rest would not show.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def with_junit(verify: Callable[[], Report], file: Path, subject: str) -> Report:
    """The file is first written as if the run had been killed, so that an earlier run's verdict never stands for it."""
    if file.exists() and not file.is_file():
        raise InputError(
            f"{file} is {'a folder' if file.is_dir() else 'no ordinary file'}",
            "--junit names a file, such as report.xml",
        )
    write_all(file.parent, {file.name: _error_xml(subject, "verify did not finish")})
    try:
        report = verify()
    except (OpgenError, OSError) as error:
        write_all(file.parent, {file.name: _error_xml(subject, str(error))})
        raise
    write_all(file.parent, {file.name: report_xml(report)})
    return report


def report_xml(report: Report) -> bytes:
    return _document([_suite(operator, report.effort) for operator in report.operators])


def _error_xml(subject: str, error: str) -> bytes:
    """For a `verify` that has come to no report."""
    suite = Element("testsuite", name=subject)
    outcome = SubElement(_case(suite, "verify"), "error", message=error.partition("\n")[0], type="error")
    outcome.text = with_advice(error)
    return _document([suite])


def _suite(operator: OperatorReport, effort: str) -> Element:
    suite = Element("testsuite", name=operator.op)
    SubElement(SubElement(suite, "properties"), "property", name="effort", value=effort)
    for stage in operator.stages:
        _add_stage(_case(suite, stage.name), stage)
    for name, reason in _skipped(operator, effort):
        SubElement(_case(suite, name), "skipped", message=reason)
    if remarks := [*operator.warnings, *(f"note: {note}" for note in operator.notes)]:
        SubElement(suite, "system-out").text = with_advice("\n".join(remarks))
    return suite


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time="0")


def _add_stage(case: Element, stage: Stage) -> None:
    """Most readers show only one failure of a test case, so that one holds them all."""
    if stage.failed:
        first = next((line for failure in stage.failures for line in failure.lines()), stage.summary)
        share = f"{stage.failed:,} of {stage.cases:,} cases: " if stage.cases > 1 else ""
        text = "\n\n".join("\n".join(failure.lines()) for failure in stage.failures)
        SubElement(case, "failure", message=share + first, type=stage.name).text = with_advice(text)
    SubElement(case, "system-out").text = stage.summary


def _skipped(operator: OperatorReport, effort: str) -> Iterator[tuple[str, str]]:
    """In a project without a spec, one stage does everything, and checks values only with a reference."""
    ran = [stage.name for stage in operator.stages]
    expected = _USUAL_STAGES if "hunt" not in ran else () if operator.values_checked else ("values",)
    failed = next((stage.name for stage in reversed(operator.stages) if stage.failed), None)
    for name in (name for name in expected if name not in ran):
        if failed:
            yield name, f"the stage {failed} failed"
        elif name == "values" and {"kernel", "hunt"} & set(ran):
            yield name, "nothing gives the expected values: pass --reference"
        elif name == "large" and effort != FULL.name:
            yield name, f"a {effort} effort has no large launches"
        else:
            yield name, "it has no case to run"


def _document(suites: Sequence[Element]) -> bytes:
    root = Element("testsuites", name="opgen verify")
    root.extend(suites)
    for group in (root, *suites):
        group.attrib |= dict(_counts(group))
    del root.attrib["skipped"]  # the schemas have it on suites alone
    indent(root)
    text = _UNWRITABLE.sub(lambda found: ascii(found[0])[1:-1], tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _counts(group: Element) -> Iterable[tuple[str, str]]:
    yield "tests", str(len(group.findall(".//testcase")))
    yield from ((key, str(len(group.findall(f".//{tag}")))) for key, tag in _COUNTED.items())
    yield "time", "0"
