op: BenchMish
description: x times the tanh of its softplus.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
compute: |
  # tanh(log(1 + e)) is n / (n + 2), which takes a quarter of the calls.
  e = exp(minimum(x, 20))
  n = e * (e + 2)
  y = x * (n / (n + 2))
