op: RowSoftmax
description: Softmax along the last axis.
soc: [ascend910b]
inputs:
  x: float32
outputs:
  y: float32
compute: |
  e = exp(x - max(x, axis=-1, keepdims=True))
  y = e / sum(e, axis=-1, keepdims=True)
