op: BenchGcd
description: The greatest common divisor of two tensors, which broadcast.
types:
  T: [int16, int32, int64]
inputs:
  x1: T
  x2: T
outputs:
  y: T
compute: |
  y = gcd(x1, x2)
