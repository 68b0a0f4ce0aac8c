"""The work of `generate` grows in step with the operators. It is counted in Python calls, never timed."""

import cProfile
import pstats

import pytest
from support import spec_text

import opgen


def count_calls(count, folder, extra):
    text = spec_text("y = x + 1", {"x": "float32"}, {"y": "float32"}, **extra)
    specs = [opgen.parse_spec(text.replace("Sample", f"Sample{number:03}")) for number in range(count)]
    with cProfile.Profile() as profile:
        opgen.generate(specs, folder)
        opgen.generate(specs[0], folder)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("extra", [{}, {"callers": ["tensorflow", "onnx", "pytorch"], "legacy": True}])
def test_each_further_operator_costs_the_same(tmp_path, extra):
    _warming, few, more, most = (count_calls(count, tmp_path / f"{count:02}", extra) for count in (1, 2, 14, 26))
    assert most - more == pytest.approx(more - few, rel=0.02)
