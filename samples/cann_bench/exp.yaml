op: BenchExp
description: base to the power of scale * x + shift, where a base of 0 or less means e.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
attrs:
  base: {type: float, default: -1.0}
  scale: {type: float, default: 1.0}
  shift: {type: float, default: 0.0}
compute: |
  y = exp((scale * x + shift) * (log(base) if base > 0 else 1))
