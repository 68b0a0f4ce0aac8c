"""`generate` and `gen` go around typer and pydantic for plain input, and must then do just what those would."""

import copy
import inspect
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import snapshot

import opgen
from opgen.base.resources import shipped
from opgen.cli.direct import OPTIONS, read_plain_command
from opgen.spec.document import read_yaml
from opgen.spec.models import AttrModel, SpecModel, TensorModel, keys_of, spec_adapter
from opgen.spec.written import NotPlainError, read_plain

SAMPLES = shipped("samples")
SPECS = sorted(SAMPLES.rglob("*.yaml"))
DOCUMENTS = [
    read_yaml(path.read_text(encoding="utf-8"), "", []).plain() for path in SPECS if ".opgen" not in path.parts
]
REQUIRED = {"generate": ["a.yaml", "-o", "out"], "gen": ["-i", "a.json", "-c", "unit"]}


def start(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([sys.executable, *map(str, words)], text=True, check=False, **options)


@pytest.mark.parametrize(
    "words",
    [
        ["generate", SAMPLES / "softmax.yaml", "-o", "p"],
        ["gen", "-i", SAMPLES / "leaky_relu.json", "-f", "tf", "-c", "ai_core-Ascend910B2", "-lan", "cpp", "-out", "p"],
        ["generate", "missing.yaml", "-o", "p"],
    ],
    ids=["generate", "gen", "error"],
)
def test_a_plain_command_loads_no_heavy_library_and_ends_as_with_typer(cli, tmp_path, monkeypatch, words):
    direct = start("-X", "importtime", "-m", "opgen", *words)
    lines = direct.stderr.splitlines(keepends=True)
    loaded = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}
    assert "jinja2" in loaded
    assert not loaded & {"typer", "pydantic", "pydantic_core", "numpy", "rich"}
    written = snapshot(tmp_path)
    (tmp_path / "again").mkdir()
    monkeypatch.chdir("again")
    result = cli(*words)
    said = "".join(line for line in lines if not line.startswith("import time:"))
    assert (direct.returncode, direct.stdout, said) == (result.exit_code, result.stdout, result.stderr)
    assert snapshot(Path()) == written


@pytest.mark.parametrize(("command", "option"), [(name, option) for name in OPTIONS for option in OPTIONS[name]])
def test_an_option_means_what_it_means_to_typer(cli, monkeypatch, command, option):
    real, calls = getattr(opgen, command), []

    def record(*arguments, **options):
        bound = inspect.signature(real).bind(*arguments, **options)
        bound.apply_defaults()
        calls.append({name: str(value) for name, value in bound.arguments.items()})
        raise opgen.InputError("recorded")

    monkeypatch.setattr(opgen, command, record)
    words = [command, *REQUIRED[command], option, "some/value/"]
    assert "recorded" in cli(*words).stderr
    with pytest.raises(opgen.InputError):
        record(**read_plain_command(words))
    through_typer, direct = calls
    assert direct == through_typer


@pytest.mark.parametrize(
    "line",
    [
        "",
        "verify p",
        "generate a.yaml",
        "generate -o p",
        "generate a.yaml -o",
        "generate a.yaml -o ''",
        "generate a.yaml -o --check",
        "generate a.yaml -o p --check",
        "generate a.yaml -o p -h",
        "generate a.yaml --output=p",
        "generate -o p -- a.yaml",
        "gen -i a.json",
        "gen -i a.json -c unit stray",
    ],
)
def test_any_other_command_line_is_left_to_typer(line):
    assert read_plain_command(shlex.split(line)) is None


def mappings(data):
    if isinstance(data, dict):
        yield data
        for value in data.values():
            yield from mappings(value)


def test_what_is_read_without_pydantic_is_what_pydantic_gives():
    keys = [key for model in (SpecModel, TensorModel, AttrModel) for key in keys_of(model)] + ["is_list", "other"]
    values = [None, "", "true", "false", "no", "Keep", "int", [], ["ND"], [["a"]], [None], {}, {"a": "b"}]
    values += [{"dtype": "float16", "list": "true"}, {"type": "int", "choices": "1"}]
    rng, read, doubted = random.Random(0), 0, 0
    for document in DOCUMENTS:
        assert read_plain(SpecModel, document) == spec_adapter().validate_python(document)
        for _ in range(100):
            data = copy.deepcopy(document)
            mapping = rng.choice(list(mappings(data)))
            key = rng.choice([*keys, *mapping, *mapping])
            mapping.pop(key, None) if rng.random() < 0.1 else mapping.update({key: rng.choice(values)})
            try:
                model = read_plain(SpecModel, data)
            except NotPlainError:
                doubted += 1
            else:
                read += 1
                assert model == spec_adapter().validate_python(data)
    assert min(read, doubted) > 500
