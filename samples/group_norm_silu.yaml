op: GroupNormSiluCustom
description: Normalises each group of a sample's channels, and applies SiLU.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, shape: [N, C, H, W]}
outputs:
  y: T
attrs:
  groups: {type: int, default: 32}
  eps: {type: float, default: 1e-5}
compute: |
  g = x.reshape(N, groups, -1)
  y = silu(((g - g.mean(-1, keepdims=True)) * rsqrt(g.var(-1, keepdims=True) + eps)).reshape(x.shape))
