op: BenchApplyRotaryPosEmb
description: Rotates pairs of a query's and a key's features by the angle of their position.
types:
  T: [float16, float32, bfloat16]
inputs:
  query: {dtype: T, shape: [B, -1, -1, 2 * R]}
  key: {dtype: T, shape: [B, -1, -1, 2 * R]}
  cos: {dtype: T, shape: [S, R]}
  sin: {dtype: T, shape: [S, R]}
outputs:
  query_out: T
  key_out: T
attrs:
  layout: {type: int, default: 0, choices: [0, 1]} # BSND or BNSD
  rotaryMode: {type: str, default: half, choices: [half, interleaved]}
compute: |
  c = cos[:, None] if layout == 0 else cos
  s = sin[:, None] if layout == 0 else sin
  if rotaryMode == "half":
      a, b = split(query, 2, axis=-1)
      query_out = concat([a * c - b * s, b * c + a * s], axis=-1)
      a, b = split(key, 2, axis=-1)
      key_out = concat([a * c - b * s, b * c + a * s], axis=-1)
  else:
      a, b = query[..., 0::2], query[..., 1::2]
      query_out = stack([a * c - b * s, b * c + a * s], axis=-1).reshape(query.shape)
      a, b = key[..., 0::2], key[..., 1::2]
      key_out = stack([a * c - b * s, b * c + a * s], axis=-1).reshape(key.shape)
