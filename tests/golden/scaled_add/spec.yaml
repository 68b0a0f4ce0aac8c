op: ScaledAdd
description: a + b * scale, with broadcasting.
soc: [ascend910b, ascend310b]
types:
  T: [float16, float32, bfloat16]
inputs:
  a: T
  b: T
outputs:
  y: T
attrs:
  scale: {type: float, default: 1.0}
compute: |
  y = a + b * scale
