op: BlockSwigluGrad
description: The gradient of SwiGLU.
types:
  T: [float32, bfloat16]
inputs:
  dy: {dtype: T, shape: [..., C]}
  x: {dtype: T, shape: [..., 2 * C]}
outputs:
  dx: {dtype: T, shape: same(x)}
compute: |
  gate, up = split(x, 2, axis=-1)
  s = sigmoid(gate)
  dx = concat([dy * up * s * (1 + gate * (1 - s)), dy * gate * s], axis=-1)
callers: pytorch
