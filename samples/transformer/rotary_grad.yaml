op: BlockRotaryGrad
description: The gradient of rotary position embedding, which turns the other way.
types:
  T: [float32, bfloat16]
inputs:
  dy: {dtype: T, shape: [..., S, H, 2 * R]}
  cos: {dtype: T, shape: [S, 1, R]}
  sin: {dtype: T, shape: [S, 1, R]}
outputs:
  dx: {dtype: T, shape: same(dy)}
compute: |
  a, b = split(dy, 2, axis=-1)
  dx = concat([a * cos + b * sin, b * cos - a * sin], axis=-1)
callers: pytorch
