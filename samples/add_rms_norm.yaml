op: AddRmsNormCustom
description: Adds a residual, and scales each row of the sum by the inverse of its root mean square.
types:
  T: [float16, float32, bfloat16]
inputs:
  x1: {dtype: T, shape: [..., C]}
  x2: {dtype: T, shape: [..., C]}
  gamma: {dtype: T, shape: [C]}
  beta: {dtype: T, shape: [C], optional: true}
outputs:
  y: T
  x: T # the sum, which is the next layer's residual
attrs:
  eps: {type: float, default: 1e-6}
compute: |
  x = x1 + x2
  y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + eps) * gamma
  y = y + beta if beta is not None else y
