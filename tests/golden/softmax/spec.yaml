op: SoftmaxCustom
description: Softmax along any axis, at any row length.
soc: [ascend910b, ascend310b]
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
attrs:
  dim: {type: int, default: -1}
compute: |
  e = exp(x - max(x, axis=dim, keepdims=True))
  y = e / sum(e, axis=dim, keepdims=True)
