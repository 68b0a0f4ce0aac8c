op: BlockRmsNorm
description: RMS normalisation. It also gives the scale of each row, which its gradient uses.
types:
  T: [float32, bfloat16]
inputs:
  x: {dtype: T, shape: [..., C]}
  gamma: {dtype: T, shape: [C]}
outputs:
  y: T
  rstd: float32
attrs:
  epsilon: {type: float, default: 1e-6}
compute: |
  rstd = rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon)
  y = x * rstd * gamma
callers: pytorch
gradient: BlockRmsNormGrad
