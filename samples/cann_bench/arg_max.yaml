op: BenchArgMax
description: The index of the first maximum along an axis.
types:
  T: [float16, float32, bfloat16, int32, int64]
inputs:
  x: T
outputs:
  indices: int64
attrs:
  dim: int
  keepdim: {type: bool, default: false}
compute: |
  indices = argmax(x, axis=dim, keepdims=keepdim)
