op: BenchForeachNorm
description: The norm of each member of a list. `scalar` is its order.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, list: true}
outputs:
  y: {dtype: T, list: true}
attrs:
  scalar: float
compute: |
  size = abs(x)
  power = size if scalar == 1 else x * x if scalar == 2 else exp(log(size) * scalar)
  total = sum(cast(x != 0, float32) if scalar == 0 else power)
  finite = total if scalar == 0 or scalar == 1 else total ** (1 / scalar)
  y = max(size) if scalar == inf else min(size) if scalar == -inf else finite
