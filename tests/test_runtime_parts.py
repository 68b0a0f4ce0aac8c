"""The model's runtime is built in parts, and only those that a program calls."""

import pytest
from model_bench import Bench, Snippet

from opgen.model.build import Builder
from opgen.model.compiler import find_compiler
from opgen.model.runtime_files import INCLUDE, RUNTIME


@pytest.mark.slow
@pytest.mark.parametrize("part", sorted(path.name for path in RUNTIME.iterdir() if len(list(path.glob("*.cpp"))) > 1))
def test_any_sources_of_a_part_can_share_a_bundle(part):
    *others, last = sorted((RUNTIME / part).glob("*.cpp"))
    included = [word for source in others for word in ("-include", source)]
    result = find_compiler().type_check(["-std=c++17", f"-I{INCLUDE}", *included, last], RUNTIME)
    assert result.returncode == 0, result.stderr.decode()


def test_a_plain_kernel_needs_no_optional_part(tmp_path, monkeypatch):
    parts, build = set(), Builder._runtime_object

    def noted(builder, sources):
        parts.add(sources[0].parent.name)
        return build(builder, sources)

    monkeypatch.setattr(Builder, "_runtime_object", noted)
    monkeypatch.setattr("opgen.model.build._runtime_digest", lambda: str(tmp_path))  # so that it is linked anew
    snippet = Snippet("Adds(c, a, 1.0f, 1024); Out(c);")
    Bench(tmp_path, [snippet]).run(snippet)
    assert {"kernel", "job"} <= parts <= {"kernel", "job", "host", "platform", "runtime"}
