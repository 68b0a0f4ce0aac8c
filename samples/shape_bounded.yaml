op: NonZeroSkeleton
description: The shapes of the indices of nonzero elements. Only the kernel can tell how many there are.
inputs:
  x: float32
outputs:
  indices:
    dtype: int64
    shape: [at_most(size(x)), rank(x)]
