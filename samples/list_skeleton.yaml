op: MyListKernel
description: A skeleton whose maths goes through each member of a list, element by element.
schedule: lists
inputs:
  x: {dtype: float32, list: true}
outputs:
  y: {dtype: float32, list: true}
