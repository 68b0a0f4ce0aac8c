op: BenchTranspose
description: Puts the axes in the order that `perm` gives.
types:
  T: [float16, float32, bfloat16, int8, int16, int32, int64]
inputs:
  x: T
outputs:
  y: T
attrs:
  perm: list_int
compute: |
  y = transpose(x, perm)
