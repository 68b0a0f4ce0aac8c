op: ReluCustom
description: Replaces negative values with zero.
soc: [ascend910b, ascend910_93, ascend310b]
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
compute: |
  y = relu(x)
