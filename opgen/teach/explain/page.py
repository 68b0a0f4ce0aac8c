"""An explanation as one HTML file that needs no other."""

from __future__ import annotations

import jinja2

from opgen.base.resources import shipped
from opgen.emit.templates import JINJA_OPTIONS
from opgen.schedules.explaining import Figure, Table
from opgen.teach.explain.cube_picture import draw_cube
from opgen.teach.explain.drawing import WIDTH, Picture
from opgen.teach.explain.pictures import draw_timelines, draw_ub
from opgen.teach.explain.story import Story
from opgen.teach.explain.tile_picture import draw_tiles
from opgen.teach.explain.timing import Timed


def as_page(story: Story) -> str:
    def draw(figure: Figure) -> Picture:
        facts = story.facts.stages.get(figure.stage, story.facts)
        if figure.name == "tiles":
            return draw_tiles(facts.account.walk, story.say)
        if figure.name == "ub":
            return draw_ub(facts, story.say)
        if figure.name == "cube":
            return draw_cube(facts.account.memories, story.say)
        assert isinstance(story.timed, Timed)
        return draw_timelines(story.timed, story.say)

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("templates") / "explain"),
        autoescape=True,
        finalize=lambda value: f"{round(value, 1):g}" if isinstance(value, float) else value,
        **JINJA_OPTIONS,
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    return environment.get_template("page.html.jinja").render(story=story, draw=draw, width=WIDTH)
