"""The layouts, and the choice among them."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.emit.templates import Overrides, Templates
from opgen.layouts.cann_bench.layout import CannBench
from opgen.layouts.direct.layout import Direct
from opgen.layouts.layout import RELEASED, Layout, Rendered
from opgen.layouts.msopgen.layout import Msopgen
from opgen.layouts.ops_repo.layout import OpsRepo
from opgen.layouts.vllm_ascend.layout import VllmAscend
from opgen.schedules.schedule import Schedule

LAYOUTS: dict[str, type[Layout]] = {layout.name: layout for layout in (Msopgen, OpsRepo, VllmAscend, Direct, CannBench)}
DEFAULT_LAYOUT = Msopgen.name


def open_layout(name: str, overrides: Overrides | None = None, language: str = "en") -> Layout:
    """With overrides the default layout checks what they write, and those of the released sources give that form."""
    if name != RELEASED and not overrides:
        return LAYOUTS[name](Templates(overrides, language))
    from opgen.layouts.released.layout import adapted_layout
    from opgen.layouts.released.names import locate

    adapted = adapted_layout(overrides or Overrides(), language, released_form=name == RELEASED)
    return adapted if adapted.name in (name, RELEASED) else LAYOUTS[name](Templates(overrides, language, locate))


def render_project(schedules: Sequence[Schedule], layout: str = DEFAULT_LAYOUT) -> Rendered:
    """With the stock templates."""
    return open_layout(layout).render(schedules)
