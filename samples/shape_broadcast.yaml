op: BroadcastSkeleton
description: The shapes of an operator whose three inputs broadcast, with the dtype that two of them promote to.
types:
  T: [int32, float32]
inputs:
  condition: bool
  a: T
  b: float16
outputs:
  y:
    dtype: promote(a, b)
    shape: broadcast(condition, a, b)
unknown_dims: resolve
