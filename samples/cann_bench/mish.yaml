op: BenchMish
description: x times the tanh of its softplus.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
compute: |
  y = x * tanh(log1p(exp(x)))
