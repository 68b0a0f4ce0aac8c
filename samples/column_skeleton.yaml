op: MyColumnKernel
description: A skeleton whose maths goes down the columns of x, and gives a value for each.
types:
  T: [float16, float32]
inputs:
  x: {dtype: T, shape: [N, C]}
outputs:
  y:
    dtype: T
    shape: reduce(x, 0)
