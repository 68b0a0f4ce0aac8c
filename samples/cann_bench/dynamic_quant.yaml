op: BenchDynamicQuant
description: Quantises each row to int8, by a scale of its own.
types:
  T: [float16, bfloat16]
inputs:
  x: T
outputs:
  y: int8
  scale: float32
compute: |
  step = maximum(max(abs(x), axis=-1, keepdims=True), 1e-12) / 127
  y = round(x / step)
  scale = maximum(max(abs(x), axis=-1), 1e-12) / 127
