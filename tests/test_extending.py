"""A schedule and a layout that opgen does not have, each written as docs/how-to/extend.md says."""

import re

import numpy as np
import pytest
from support import SAMPLES

import opgen
from opgen.emit.templates import Overrides, Templates
from opgen.layouts.headers import shared_headers
from opgen.layouts.layout import HOST, HOST_LIB, KERNEL_LIB, TILING_DATA, Layout, Role
from opgen.layouts.msopgen.layout import Msopgen
from opgen.model.compiler import find_compiler
from opgen.model.runtime_files import INCLUDE
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.registry import choose_schedule
from opgen.schedules.sources import render_sources
from opgen.stages.stage import find_stage


def write(folder, rendered):
    for path, text in rendered.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


class OneCore(Flat):
    name = "one_core"


ONE_CORE = {
    "schedules/one_core/kernel.cpp.j2": "{% extends 'schedules/flat/kernel.cpp.j2' %}",
    "schedules/one_core/tiling_data.h.j2": "{% extends 'kernel/tiling_data.h.j2' %}",
    "schedules/one_core/tiling.j2": """{% extends 'schedules/flat/tiling.j2' %}
{% block cut %}
    tiling.totalLength = tiling.coreLength = static_cast<uint64_t>(length);
    const uint64_t room = (ubBytes - RESERVED_UB_BYTES) / elementBytes;
    tiling.tileLength = static_cast<uint32_t>(room / ALIGN_LENGTH * ALIGN_LENGTH);
{% endblock %}""",
}


def test_a_layout_takes_a_schedule_that_it_has_never_seen(tmp_path):
    op = opgen.load_spec(SAMPLES / "relu.yaml")
    write(tmp_path, Msopgen(Templates(Overrides(ONE_CORE))).render([OneCore.of(op, find_stage(op))]))
    x = np.linspace(-1, 1, 100_000, dtype=np.float32)
    result = opgen.run(tmp_path, {"x": x})
    assert result.block_dim == 1
    assert np.array_equal(result.outputs["y"], np.maximum(x, 0))


class TilingOnly(Layout):
    """The tiling function with what it needs, as a program that launches its kernel itself would have it."""

    name = "tiling_only"

    @classmethod
    def path(cls, role):
        own = {HOST: "op_host/tiling.cpp", TILING_DATA: "op_kernel/data.h"}
        return own.get(role.name) or role.name.replace(HOST_LIB, "op_host/lib/").replace(KERNEL_LIB, "op_kernel/lib/")

    def files(self, schedules):
        sources = render_sources(schedules[0], self.templates, "tiling.cpp")
        files = {Role(HOST): sources.host, Role(TILING_DATA): sources.tiling_data}
        for library, folder, included in (
            (HOST_LIB, "lib/op_host", sources.host_headers),
            (KERNEL_LIB, "lib/op_kernel", sources.kernel_headers),
        ):
            headers = shared_headers(self.templates, folder, included)
            files |= {Role(library + name): text for name, text in headers.items()}
        return files


TILING_ONLY = """
{% for header in ['algorithm', 'cmath', 'limits'] %}
#include <{{ header }}>
{% endfor %}
#include "../op_kernel/data.h"
#include "graph/types.h"
{% for header in ['tiling_utils.h'] + schedule.host_headers | list + attributes.headers %}
#include "lib/{{ header }}"
{% endfor %}
#include "tiling/platform/platform_ascendc.h"
using namespace op_utils;
constexpr char OP_NAME[] = "{{ op.name }}";
{% include 'host/dtype_rows.j2' %}
{% if attributes.lines %}{% include 'host/attributes.j2' %}{% endif %}
{% include tiling_template %}
"""


@pytest.mark.parametrize(
    "sample", ["gelu", "scaled_add", "reduce_sum", "cann_bench/swi_glu", "cann_bench/foreach_norm", "shape_concat"]
)
def test_every_schedules_tiling_compiles_without_the_toolkits_contexts(sample, tmp_path):
    schedule = choose_schedule(opgen.load_spec(SAMPLES / f"{sample}.yaml"))
    write(tmp_path, TilingOnly(Templates(Overrides({"tiling.cpp.j2": TILING_ONLY}))).render([schedule]))
    flags = ["-std=c++11", "-isystem", INCLUDE, tmp_path / "op_host/tiling.cpp"]
    compiled = find_compiler().run([*flags, "-c", "-o", tmp_path / "tiling.o"])
    assert compiled.returncode == 0, compiled.stderr
    text = find_compiler().run([*flags, "-E"]).stdout.decode()
    assert "ChooseTiling" in text
    assert not re.search(r"\bgert\b", text)
