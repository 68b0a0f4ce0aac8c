op: Rotary
description: Rotary position embedding. Each token's cos and sin are looked up in a cache.
types:
  T: [float16, float32]
inputs:
  x: {dtype: T, shape: [N, H, D]} # tokens, heads, and the size of a head
  position: {dtype: int32, shape: [N], values: [0, P - 1]}
  cache: {dtype: T, shape: [P, D]} # for each position D / 2 cosines, then D / 2 sines
outputs:
  y: T
support:
  - require: x.shape[-1] % 16 == 0
    reason: each half of a head must start on a block of 32 bytes
