op: GatedPoolSkeleton
description: The shapes of a pooling with a window and a stride, in which one half of the channels gates the other.
inputs:
  x:
    dtype: float16
    shape: [N, C, L]
  bias:
    dtype: float16
    shape: [C / 2]
outputs:
  y:
    dtype: float16
    shape: [N, C / 2, (L - window) // stride + 1]
attrs:
  window: {type: int, default: 2}
  stride: {type: int, default: 2}
