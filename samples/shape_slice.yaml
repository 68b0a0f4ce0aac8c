op: SliceSkeleton
description: The shapes of a slice, which takes every step-th of `size` elements from `begin` on, along each axis.
soc: [ascend910b, ascend310b]
inputs:
  x: float16
  begin: int64
  size: {dtype: int64, shape: same(begin)}
outputs:
  y:
    dtype: same(x)
    shape: slice(x, begin, size, step)
attrs:
  step: {type: list_int, default: []}
