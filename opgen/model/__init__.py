"""The CPU model: compiles a project's own C++ against our headers and runs it under strict checks.

It knows nothing of specs, plans or templates, so it judges hand-written projects and generated ones alike.
"""

from opgen.model.findings import FaultError, Finding
from opgen.model.host import Call, TensorDesc, Tiling
from opgen.model.kernel import RunResult
from opgen.model.opdef import OpDef
from opgen.model.options import Includes, read_options
from opgen.model.project import Project
from opgen.model.unmodelled import NotModelledError

__all__ = [
    "Call",
    "FaultError",
    "Finding",
    "Includes",
    "NotModelledError",
    "OpDef",
    "Project",
    "RunResult",
    "TensorDesc",
    "Tiling",
    "read_options",
]
