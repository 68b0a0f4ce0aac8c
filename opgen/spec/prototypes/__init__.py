"""Reads any file that describes operators: a YAML spec, a JSON prototype or a REG_OP header.

A prototype becomes the text of a spec, so nothing downstream knows the difference.
"""

from opgen.spec.prototypes.convert import Loaded
from opgen.spec.prototypes.prototype import Options
from opgen.spec.prototypes.sources import holds_opdefs, load_spec, read_operators

__all__ = ["Loaded", "Options", "holds_opdefs", "load_spec", "read_operators"]
