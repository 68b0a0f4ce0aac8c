op: MyRowKernel
description: A skeleton whose maths gets whole rows of x, with gamma beside them, and gives a row and a value for each.
types:
  T: [float16, float32]
inputs:
  x: {dtype: T, shape: [..., C]}
  gamma: {dtype: T, shape: [C]}
outputs:
  y: T
  scale: {dtype: float32, shape: [..., 1]}
attrs:
  epsilon: {type: float, default: 1e-6}
