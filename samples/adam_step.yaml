op: AdamStep
description: One step of the Adam optimiser, with the bias corrections computed once on the host.
types:
  T: [float32, float16, bfloat16]
inputs:
  var: T
  grad: {dtype: T, shape: same(var)}
  m: {dtype: float32, shape: same(var)}
  v: {dtype: float32, shape: same(var)}
outputs:
  var_out: T
  m_out: float32
  v_out: float32
attrs:
  lr: {type: float, default: 1e-3}
  beta1: {type: float, default: 0.9}
  beta2: {type: float, default: 0.999}
  eps: {type: float, default: 1e-8}
  step: {type: int, default: 1}
compute: |
  m_out = beta1 * m + (1 - beta1) * grad
  v_out = beta2 * v + (1 - beta2) * grad ** 2
  step_size = lr / (1 - beta1 ** step)
  v_scale = 1 / (1 - beta2 ** step)
  var_out = var - step_size * m_out / (sqrt(v_out * v_scale) + eps)
