op: BlockRotary
description: Rotary position embedding, which turns the two halves of each head by an angle of its token's.
types:
  T: [float32, bfloat16]
inputs:
  x: {dtype: T, shape: [..., S, H, 2 * R]} # tokens, heads, and the size of a head
  cos: {dtype: T, shape: [S, 1, R]}
  sin: {dtype: T, shape: [S, 1, R]}
outputs:
  y: {dtype: T, shape: same(x)}
compute: |
  a, b = split(x, 2, axis=-1)
  y = concat([a * cos - b * sin, b * cos + a * sin], axis=-1)
callers: pytorch
gradient: BlockRotaryGrad
