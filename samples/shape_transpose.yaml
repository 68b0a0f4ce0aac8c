op: TransposeSkeleton
description: The shapes of a transposition by an attribute.
inputs:
  x: float32
outputs:
  y:
    dtype: float32
    shape: transpose(x, perm)
attrs:
  perm: list_int
