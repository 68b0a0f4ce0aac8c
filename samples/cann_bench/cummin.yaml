op: BenchCummin
description: The smallest element so far along an axis, and where it stands.
types:
  T: [float16, float32, bfloat16, int32]
inputs:
  x: T
outputs:
  values: T
  indices: int64
attrs:
  dim: int
compute: |
  values, indices = cummin(x, axis=dim)
