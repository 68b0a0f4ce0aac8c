op: BenchGather
description: Takes one element along an axis for each index, as torch.gather does.
types:
  T: [float16, float32, bfloat16, int8, int32, int64]
  I: [int32, int64]
inputs:
  x: T
  index: I
outputs:
  y: T
attrs:
  dim: {type: int, default: 0}
compute: |
  y = gather(x, index, axis=dim)
