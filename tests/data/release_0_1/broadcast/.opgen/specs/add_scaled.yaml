op: AddScaled
description: a + b * scale, with broadcasting.
soc: [ascend910b]
inputs:
  a: float16
  b: float16
outputs:
  y: float16
attrs:
  scale: {type: float, default: 1.0}
compute: |
  y = a + b * scale
