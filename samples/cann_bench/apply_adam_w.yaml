op: BenchApplyAdamW
description: The weights after one step of AdamW.
types:
  T: [float16, float32, bfloat16]
inputs:
  var: T
  grad: {dtype: T, shape: same(var)}
  m: {dtype: T, shape: same(var)}
  v: {dtype: T, shape: same(var)}
outputs:
  y: T
attrs:
  lr: float
  beta1: float
  beta2: float
  weight_decay: float
  epsilon: {type: float, default: 1e-8}
  step: {type: int, default: 1}
  maximize: {type: bool, default: false}
compute: |
  first = (beta1 * m + (1 - beta1) * grad) / (1 - beta1 ** step)
  second = (beta2 * v + (1 - beta2) * grad * grad) / (1 - beta2 ** step)
  direction = first / (sqrt(second) + epsilon)
  update = direction + var * weight_decay if weight_decay != 0 else direction
  y = var + (lr if maximize else -lr) * update
