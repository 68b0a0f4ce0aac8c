op: ReduceSumCustom
description: The sum over any set of axes.
soc: [ascend910b, ascend310b]
types:
  T: [float16, float32, int32]
inputs:
  x: T
outputs:
  y: T
attrs:
  axes: {type: list_int, default: []}
  keep_dims: {type: bool, default: false}
compute: |
  y = sum(x, axis=axes, keepdims=keep_dims)
