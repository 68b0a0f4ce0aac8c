op: MyGatherKernel
description: A skeleton whose maths gets the rows of a table that ids name, and a weight for each of them.
schedule: gather
types:
  T: [float16, float32]
inputs:
  table: {dtype: T, shape: [V, D]}
  ids: {dtype: int32, shape: [N], values: [0, V - 1]}
  weight: {dtype: float32, shape: [N]}
outputs:
  y: {dtype: T, shape: [N, D]}
