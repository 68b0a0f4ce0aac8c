op: LinearRelu
description: A linear layer and its activation, in one launch.
types:
  T: [float16, bfloat16, float32]
inputs:
  a: {dtype: T, shape: [..., K]}
  b: {dtype: T, shape: [K, N]}
  bias: {dtype: T, shape: [N]}
outputs:
  y: T
compute: |
  y = relu(a @ b + bias)
