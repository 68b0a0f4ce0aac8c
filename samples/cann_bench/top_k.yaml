op: BenchTopK
description: The k largest or smallest elements along an axis, and where they stand.
types:
  T: [float16, float32, bfloat16, int8, uint8, int32, int64]
inputs:
  x: T
outputs:
  y: T
  idx: int64
attrs:
  k: int
  dim: int
  largest: {type: bool, default: true}
compute: |
  y, idx = topk(x, k, axis=dim, largest=largest)
