op: BenchGroupNorm
description: Normalises each group of a sample's channels, then scales and shifts each channel.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
  gamma: {dtype: T, shape: [C]}
  beta: {dtype: T, shape: [C]}
outputs:
  y: T
attrs:
  num_groups: int
  epsilon: {type: float, default: 1e-5}
compute: |
  g = x.reshape(len(x), num_groups, -1)
  n = (g - mean(g, axis=-1, keepdims=True)) * rsqrt(var(g, axis=-1, keepdims=True) + epsilon)
  y = (n.reshape(len(x), C, -1) * gamma[:, None] + beta[:, None]).reshape(x.shape)
