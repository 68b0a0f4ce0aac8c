op: SquaredGap
description: The squared difference of two tensors.
soc: [ascend910b]
inputs:
  x: {dtype: float32, shape: [M, N]}
  z: {dtype: float32, shape: [M, N]}
outputs:
  y: {dtype: float32, shape: [M, N]}
