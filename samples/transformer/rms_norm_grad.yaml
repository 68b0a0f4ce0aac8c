op: BlockRmsNormGrad
description: The gradients of RMS normalisation.
types:
  T: [float32, bfloat16]
inputs:
  dy: {dtype: T, shape: [..., C]}
  x: {dtype: T, shape: [..., C]}
  rstd: {dtype: float32, shape: [..., 1]}
  gamma: {dtype: T, shape: [C]}
outputs:
  dx: T
  dgamma: float32
compute: |
  n = x * rstd
  g = dy * gamma
  dx = rstd * (g - n * mean(g * n, axis=-1, keepdims=True))
  dgamma = sum(reshape(dy * n, [-1, C]), axis=0)
callers: pytorch
