op: BenchMaximum
description: The larger of two tensors, with broadcasting.
types:
  T: [float16, float32, bfloat16, int32, int8, int64]
inputs:
  x1: T
  x2: T
outputs:
  y: T
compute: |
  y = maximum(x1, x2)
