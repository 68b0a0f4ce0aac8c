op: BenchForeachAddcdivScalar
description: x1 + x2 / x3 * scalar, for each member of three lists.
types:
  T: [float16, float32, bfloat16]
inputs:
  x1: {dtype: T, list: true}
  x2: {dtype: T, list: true}
  x3: {dtype: T, list: true}
outputs:
  y: {dtype: T, list: true}
attrs:
  scalar: float
compute: |
  y = x1 + x2 / x3 * scalar
