"""The layouts, and the choice among them."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.emit.templates import Overrides, Templates
from opgen.layouts.layout import RELEASED, Layout, Rendered
from opgen.layouts.msopgen.layout import Msopgen
from opgen.layouts.released.names import was_released
from opgen.schedules.schedule import Schedule

LAYOUTS: dict[str, type[Layout]] = {layout.name: layout for layout in (Msopgen,)}
DEFAULT_LAYOUT = Msopgen.name


def open_layout(name: str, overrides: Overrides | None = None, language: str = "en") -> Layout:
    """Overrides of the released sources give the released form in place of the default layout."""
    if name == RELEASED or (name == DEFAULT_LAYOUT and overrides and any(map(was_released, overrides.texts))):
        from opgen.layouts.released.layout import adapted_layout

        return adapted_layout(overrides or Overrides(), language, released_form=name == RELEASED)
    return LAYOUTS[name](Templates(overrides, language))


def render_project(schedules: Sequence[Schedule], layout: str = DEFAULT_LAYOUT) -> Rendered:
    """With the stock templates."""
    return open_layout(layout).render(schedules)
