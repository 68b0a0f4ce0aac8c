op: BenchMaskedScale
description: Multiplies by a mask of any dtype, and by a scale.
types:
  T: [float16, float32, bfloat16]
  M: [float16, float32, bfloat16, int8, uint8]
inputs:
  x: T
  mask: {dtype: M, shape: same(x)}
outputs:
  y: T
attrs:
  scale: {type: float, default: 1.0}
compute: |
  y = x * mask * scale
