op: ConcatSkeleton
description: The shapes of a concatenation of any number of tensors.
types:
  T: [float16, int32]
inputs:
  x: {dtype: T, list: true}
outputs:
  y:
    dtype: T
    shape: concat(x, axis=axis)
attrs:
  axis: {type: int, default: 0}
