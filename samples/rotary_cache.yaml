op: RotaryCacheCustom
description: Rotary position embedding. Each token's cos and sin are looked up in a cache.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, shape: [N, H, 2 * R]} # tokens, heads, and the size of a head
  positions: {dtype: int64, shape: [N], values: [0, P - 1]}
  cos_cache: {dtype: T, shape: [P, R]}
  sin_cache: {dtype: T, shape: [P, R]}
outputs:
  y: T
compute: |
  a, b = split(x, 2, axis=-1)
  c = cos_cache[positions][:, None]
  s = sin_cache[positions][:, None]
  y = concat([a * c - b * s, b * c + a * s], axis=-1)
