op: MyMoveKernel
description: A skeleton whose maths gets x with its heads moved before its tokens, and each head's bias beside it.
schedule: move
types:
  T: [float16, float32]
inputs:
  x: {dtype: T, shape: [B, S, H, D]}
  bias: {dtype: T, shape: [H, D]}
outputs:
  y:
    dtype: T
    shape: transpose(x, [0, 2, 1, 3])
attrs:
  scale: {type: float, default: 1.0}
