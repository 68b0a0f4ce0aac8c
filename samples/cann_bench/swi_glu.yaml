op: BenchSwiGlu
description: The SiLU of the first half along an axis, times the second half.
types:
  T: [float16, float32, bfloat16]
inputs:
  input: T
outputs:
  output: T
attrs:
  dim: {type: int, default: -1}
compute: |
  gate, up = split(input, 2, axis=dim)
  output = gate * sigmoid(gate) * up
