"""From the text of a spec to a checked `Operator`."""

from opgen.ir.operator import Operator, Tensor
from opgen.spec.load import parse_spec
from opgen.spec.models import json_schema

__all__ = ["Operator", "Tensor", "json_schema", "parse_spec"]
