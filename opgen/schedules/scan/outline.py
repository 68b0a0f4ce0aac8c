"""The skeleton of a scan: it goes along the first input."""

from __future__ import annotations

from opgen.schedules.strided.anchored_outline import AnchoredOutline


class ScanOutline(AnchoredOutline):
    name = "scan"

    def results(self) -> list[int]:
        return [self.nodes.anchor("cumsum", [self.take("operand")], self.attribute("int", "axis", "dim") or -1)]
