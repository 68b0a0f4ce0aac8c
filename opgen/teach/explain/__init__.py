"""Walks through one launch of an operator, from the records that the generator reads."""

from opgen.teach.explain.explanation import Explanation
from opgen.teach.explain.launch import plan_launch

__all__ = ["Explanation", "plan_launch"]
