# `legacy` adds op_proto/, with a REG_OP and an IMPLEMT_INFERFUNC that has the same shape rule.
op: AddLegacy
description: x1 + x2, with broadcasting.
inputs:
  x1: float32
  x2: float32
outputs:
  y: float32
legacy: typed
compute: |
  y = x1 + x2
