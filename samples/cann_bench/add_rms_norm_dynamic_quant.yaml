op: BenchAddRmsNormDynamicQuant
description: Adds, normalises each row, and quantises it to int8.
types:
  T: [float16, bfloat16]
inputs:
  x1: {dtype: T, shape: [..., D]}
  x2: {dtype: T, shape: same(x1)}
  gamma: {dtype: T, shape: [D]}
outputs:
  y: int8
  x_out: T
  scale: float32
attrs:
  epsilon: {type: float, default: 1e-6}
compute: |
  x_out = x1 + x2
  normed = x_out / sqrt(mean(x_out * x_out, axis=-1, keepdims=True) + epsilon) * gamma
  step = maximum(max(abs(normed), axis=-1, keepdims=True), 1e-12) / 127
  y = round(normed / step)
  scale = maximum(max(abs(normed), axis=-1), 1e-12) / 127
