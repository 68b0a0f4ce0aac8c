op: BenchScatter
description: Writes updates into a copy of the data, at one index each along an axis.
types:
  T: [float16, float32, bfloat16, int32, int64]
  I: [int32, int64]
inputs:
  data: T
  indices: I
  updates: T
outputs:
  y: T
attrs:
  dim: int
  reduce: {type: str, default: update, choices: [update, add, multiply, amax, amin]}
compute: |
  y = scatter(data, indices, updates, axis=dim, reduce=reduce)
