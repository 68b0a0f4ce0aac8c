"""From plans to the text of a project's files. Python decides, and the templates lay out."""

from opgen.emit.files import render_project

__all__ = ["render_project"]
