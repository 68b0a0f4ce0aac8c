"""From an operator to its kernel's vector calls and UB buffers."""

from opgen.plan.planner import Plan, plan_operator

__all__ = ["Plan", "plan_operator"]
