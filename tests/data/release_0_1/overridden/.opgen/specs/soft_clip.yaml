op: SoftClip
description: limit * tanh(x / limit).
soc: [ascend910b]
inputs:
  x: float32
outputs:
  y: float32
attrs:
  limit: {type: float, default: 4.0}
compute: |
  y = tanh(x / limit) * limit
