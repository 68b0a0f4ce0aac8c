# Try: opgen infer samples/check_support.yaml --support --shape x=4,20
op: ScaleRows
description: x * scale, for rows of whole blocks. A graph sends any other call elsewhere.
inputs:
  x: float16
outputs:
  y: float16
attrs:
  scale: {type: float, default: 2.0}
support:
  - 1 <= rank(x) <= 4
  - require: x.shape[-1] % 16 == 0
    reason: the last dim of x must be a multiple of 16
  - scale != 0
compute: |
  y = x * scale
