"""Bytes to text, for specs and templates and for the files of a project."""

import codecs
import subprocess
import sys
from types import SimpleNamespace

import bs4.dammit
import pytest

import opgen
from opgen.base.text import decode
from opgen.project.textfile import read_text

CHINESE = "op: A # 取反\n"
DECLARATION = '<?xml version="1.0" encoding="koi8-r"?>\n'
UNICODE_FORMS = ["utf-8", "utf-16-le", "utf-16-be", "gb18030"]


@pytest.fixture(autouse=True)
def no_guessing(monkeypatch):
    """As if chardet were installed."""
    guesser = SimpleNamespace(detect=lambda data: pytest.fail("chardet was asked"))
    monkeypatch.setattr(bs4.dammit, "chardet_module", guesser)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding", "mark"),
    [
        *((text, encoding, "") for text in ("op: A\n", CHINESE, DECLARATION + CHINESE) for encoding in UNICODE_FORMS),
        *((CHINESE, encoding, "\ufeff") for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")),
        ("op: A # café €\n", "cp1252", ""),
        ("", "utf-8", ""),
        ("", "utf-8", "\ufeff"),
    ],
)
def test_text_reads_the_same_however_it_is_saved(text, encoding, mark, newline):
    assert decode((mark + text.replace("\n", newline)).encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b"op: A\n\x81\xff", 2),
        (DECLARATION.encode() + b"\n\x81\xff", 3),
        (codecs.BOM_UTF8 + b"op: A\n# \xe9\n", 2),
        ("op: A\n".encode("utf-16")[:-1], 1),
    ],
    ids=["binary", "declared", "a BOM that lies", "cut short"],
)
def test_a_spec_that_is_not_text_is_refused(tmp_path, data, line):
    (tmp_path / "s.yaml").write_bytes(data)
    with pytest.raises(opgen.InputError, match=f"s.yaml:{line}: error: this is not text in UTF-8"):
        opgen.load_spec(tmp_path / "s.yaml")


@pytest.mark.parametrize("encoding", UNICODE_FORMS)
def test_new_text_takes_the_encoding_of_a_users_file(encoding):
    file = read_text(CHINESE.encode(encoding), like=CHINESE)
    assert (file.text, file.encode("正切")) == (CHINESE, "正切".encode(encoding))


@pytest.mark.parametrize(
    "data",
    [
        b"// caf\xe9\r\n",
        CHINESE.encode() + "// 我的\n".encode("gbk"),
        codecs.BOM_UTF8 + "// 我的\n".encode("gbk"),
        DECLARATION.encode() + bytes(range(256)),
    ],
    ids=["windows-1252", "mixed", "mixed with a BOM", "binary"],
)
def test_bytes_of_any_other_encoding_stay_and_new_text_is_utf8(data):
    file = read_text(data, like=CHINESE)
    assert file.encode(file.text + "正切") == data + "正切".encode()


def test_an_empty_file_draws_no_words_from_the_library(tmp_path):
    (tmp_path / "s.yaml").touch()
    command = [sys.executable, "-m", "opgen", "generate", "s.yaml", "-o", "p"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.stderr == "s.yaml:1:1: error: the spec is empty. `opgen new NAME` writes a starter\n"
