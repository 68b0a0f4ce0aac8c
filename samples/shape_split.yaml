op: SplitSkeleton
description: The shapes of two halves along an attribute's axis.
inputs:
  x: float32
outputs:
  first:
    dtype: float32
    shape: split(x, 2, axis)
  second:
    dtype: float32
    shape: split(x, 2, axis)
attrs:
  axis: {type: int, default: -1}
