op: BenchRmsNorm
description: Scales each row by the inverse of its root mean square, and by gamma.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, shape: [..., D]}
  gamma: {dtype: T, shape: [D]}
outputs:
  y: T
attrs:
  epsilon: {type: float, default: 1e-6}
compute: |
  y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon) * gamma
