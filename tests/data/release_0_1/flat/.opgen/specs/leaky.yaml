op: Leaky
description: Leaky ReLU.
soc: [ascend910b]
inputs:
  x: float32
outputs:
  y: float32
attrs:
  slope: {type: float, default: 0.25}
compute: |
  y = maximum(x, x * slope)
