"""The layouts, and the choice among them."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.emit.templates import Overrides, Templates
from opgen.layouts.layout import RELEASED, Layout, Rendered
from opgen.layouts.msopgen.layout import Msopgen
from opgen.schedules.schedule import Schedule

LAYOUTS: dict[str, type[Layout]] = {layout.name: layout for layout in (Msopgen,)}
DEFAULT_LAYOUT = Msopgen.name


def open_layout(name: str, overrides: Overrides | None = None, language: str = "en") -> Layout:
    """With overrides the default layout checks what they write, and those of the released sources give that form."""
    if name == RELEASED or (name == DEFAULT_LAYOUT and overrides):
        from opgen.layouts.released.layout import adapted_layout

        return adapted_layout(overrides or Overrides(), language, released_form=name == RELEASED)
    return LAYOUTS[name](Templates(overrides, language))


def render_project(schedules: Sequence[Schedule], layout: str = DEFAULT_LAYOUT) -> Rendered:
    """With the stock templates."""
    return open_layout(layout).render(schedules)
