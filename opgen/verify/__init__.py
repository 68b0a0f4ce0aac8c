"""Holds a project's compiled C++ against the Python references."""

from opgen.verify.report import Failure, OperatorReport, Report, Stage
from opgen.verify.runner import verify_project

__all__ = ["Failure", "OperatorReport", "Report", "Stage", "verify_project"]
