op: BenchSigmoid
description: The logistic function.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
compute: |
  y = sigmoid(x)
