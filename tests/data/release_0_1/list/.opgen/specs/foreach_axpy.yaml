op: ForeachAxpy
description: Adds a multiple of each member of one list to the same member of another.
soc: [ascend910b]
inputs:
  x: {dtype: float32, list: true}
  g: {dtype: float32, list: true}
outputs:
  y: {dtype: float32, list: true}
attrs:
  alpha: {type: float, default: 0.5}
compute: |
  y = x + g * alpha
