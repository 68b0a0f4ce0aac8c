op: BroadcastSkeleton
description: The shapes of an operator whose three inputs broadcast, with the dtype that two of them promote to.
types:
  A: [float16, int32]
  B: [float16, float32]
inputs:
  condition: bool
  a: A
  b: B
outputs:
  y:
    dtype: promote(a, b)
    shape: broadcast(condition, a, b)
unknown_dims: resolve
