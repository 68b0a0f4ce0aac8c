op: ReshapeSkeleton
description: The shapes of a reshape to the dims in a constant input, of which one may be -1.
inputs:
  x: float32
  dims: int64
outputs:
  y:
    dtype: float32
    shape: reshape(x, dims)
