op: MyKernel
description: Without `compute`, the kernel is a copy pipeline with one marked place for the maths.
types:
  T: [float16, float32, int8]
inputs:
  x: T
outputs:
  y: T
attrs:
  alpha: {type: float, default: 1.0}
