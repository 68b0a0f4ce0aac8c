"""`verify --junit`."""

from xml.etree import ElementTree

import pytest
from support import edit, make_project

import opgen
from opgen.verify import Failure, OperatorReport, Report, Stage
from opgen.verify.junit import report_xml

ONE_CASE = ["--shape", "x=99", "--effort", "quick", "--junit", "reports/out.xml"]


def outcomes(root):
    """Also holds each count against the elements."""
    for group in (root, *root):
        counted = {"tests": "testcase", "failures": "failure", "errors": "error"}
        for key, tag in (counted | ({} if group is root else {"skipped": "skipped"})).items():
            assert int(group.get(key)) == len(group.findall(f".//{tag}"))
    return {
        f"{case.get('classname')}.{case.get('name')}": next((c.tag for c in case if c.tag != "system-out"), "ok")
        for case in root.iter("testcase")
    }


def written():
    return ElementTree.parse("reports/out.xml").getroot()


def test_any_text_makes_valid_xml():
    text = "".join(map(chr, range(0x100))) + "]]> &amp; <![CDATA[ \udcff \ufffe 核 \U0001f600"
    stages = (Stage("values", text, 9, (Failure(f'first \x1b[31m"\n{text}'), Failure("second", printed=text)), 4),)
    root = ElementTree.fromstring(report_xml(Report((OperatorReport("Op", stages, True, (text,), (text,)),))))
    failure = root.find(".//failure")
    assert failure.get("message") == '4 of 9 cases: first \\x1b[31m"'
    assert "\\x00\\x01" in failure.text and "second" in failure.text
    assert "]]> &amp; <![CDATA[ \\udcff \\ufffe 核 \U0001f600" in failure.text


def test_stages_that_did_not_run_are_skipped():
    def operator(name, *stages, checked=False):
        return OperatorReport(name, tuple(Stage(stage, "", 1) for stage in stages), checked)

    skeleton = operator("Skeleton", "opdef", "shapes", "tiling", "kernel", "large")
    report = Report((skeleton, operator("Blind", "hunt"), operator("Seen", "hunt", checked=True)))
    root = ElementTree.fromstring(report_xml(report))
    assert [name for name, outcome in outcomes(root).items() if outcome != "ok"] == ["Skeleton.values", "Blind.values"]
    assert all("--reference" in each.get("message") for each in root.iter("skipped"))


@pytest.mark.slow
def test_a_pass_a_failure_and_a_compile_error(cli, tmp_path):
    kernel = make_project(tmp_path / "p", "y = relu(x)") / "op_kernel/sample.cpp"
    passing = {f"Sample.{name}": "ok" for name in ("opdef", "shapes", "tiling", "values")} | {"Sample.large": "skipped"}
    assert cli("verify", "p", *ONE_CASE).exit_code == 0
    assert outcomes(written()) == passing

    edit(kernel, "Relu(y, x, count);", 'printf("a\\x01<b>\\n"); Abs(y, x, count);')
    assert cli("verify", "p", *ONE_CASE).exit_code == 1
    assert outcomes(written()) == passing | {"Sample.values": "failure"}
    assert "a\\x01<b>" in written().find(".//failure").text

    edit(kernel, "Abs(y, x, count);", "Abs(y, x, count)")
    assert cli("verify", "p", *ONE_CASE).exit_code == 1
    assert outcomes(written()) == passing | {"Sample.kernel": "failure", "Sample.values": "skipped"}
    assert "op_kernel/sample.cpp:" in written().find(".//failure").get("message")
    assert [path.name for path in (tmp_path / "reports").iterdir()] == ["out.xml"]


@pytest.mark.parametrize(
    ("words", "cause"), [(["--reference", "missing.py"], "missing.py"), (["--attr", "scale"], "NAME=VALUE")]
)
def test_an_error_is_written_too(cli, tmp_path, words, cause):
    make_project(tmp_path / "p", "y = relu(x)")
    assert cli("verify", "p", *ONE_CASE, *words).exit_code == 2
    assert outcomes(written()) == {"p.verify": "error"}
    assert cause in written().find(".//error").get("message")


def test_a_run_that_is_cut_short_leaves_no_earlier_verdict(cli, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/out.xml").write_text("<testsuites/>")
    with pytest.raises(KeyboardInterrupt):
        opgen.verify_project(make_project(tmp_path / "p", "y = relu(x)"), junit="reports/out.xml", progress=interrupt)
    assert written().find(".//error").get("message") == "verify did not finish"


@pytest.mark.parametrize(("file", "words"), [("p", "is a folder"), ("p/build.sh/out.xml", "cannot write")])
def test_a_file_that_cannot_be_written_stops_it_at_once(cli, tmp_path, file, words):
    make_project(tmp_path / "p", "y = relu(x)")
    result = cli("verify", "p", "--junit", file)
    assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr
