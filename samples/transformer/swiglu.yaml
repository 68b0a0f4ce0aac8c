op: BlockSwiglu
description: The SiLU of the first half of each row, times the second half.
types:
  T: [float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
compute: |
  gate, up = split(x, 2, axis=-1)
  y = silu(gate) * up
callers: pytorch
gradient: BlockSwigluGrad
