op: LayerNormGradCustom
description: The gradients of layer normalisation, from the mean and the inverse deviation that its forward pass kept.
types:
  T: [float16, float32, bfloat16]
inputs:
  dy: {dtype: T, shape: [N, C]}
  x: {dtype: T, shape: [N, C]}
  mu: {dtype: float32, shape: [N, 1]}
  rstd: {dtype: float32, shape: [N, 1]}
  gamma: {dtype: T, shape: [C]}
outputs:
  dx: T
  dgamma: float32
compute: |
  n = (x - mu) * rstd
  g = dy * gamma
  dx = rstd * (g - mean(g, axis=-1, keepdims=True) - n * mean(g * n, axis=-1, keepdims=True))
  dgamma = sum(dy * n, axis=0)
