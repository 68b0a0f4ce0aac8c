op: BiasAddCustom
description: Adds one value to each column.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, shape: [..., C]}
  bias: {dtype: T, shape: [C]}
outputs:
  y: T
compute: |
  y = x + bias
