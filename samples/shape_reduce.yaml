op: ReduceSkeleton
description: The shapes of a reduction whose axes are a constant input, and whose dtype an attribute chooses.
inputs:
  x: float16
  axes: int64
outputs:
  y:
    dtype: attr(dst_type)
    shape: reduce(x, axes, keep_dims)
attrs:
  keep_dims: {type: bool, default: false}
  dst_type: {type: int, default: float16, choices: [float16, float32]}
empty_axes: none
