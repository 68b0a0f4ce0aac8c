op: BenchQuantMatmul
description: Multiplies int8 matrices, and scales the sums to 16-bit floats. An int32 bias comes before the scale.
types:
  S: [float32, bfloat16]
  B: [int32, bfloat16, float16, float32]
inputs:
  x1: {dtype: int8, shape: [..., M, K]}
  x2: {dtype: int8, shape: [..., K, N]}
  scale: S
  offset: {dtype: float32, optional: true}
  pertoken_scale: {dtype: float32, shape: [M], optional: true}
  bias: {dtype: B, optional: true}
outputs:
  out: {dtype: attr(output_dtype)}
attrs:
  output_dtype: {type: str, default: float16, choices: [float16, bfloat16]}
compute: |
  sums = x1 @ x2
  if bias is not None and bias.dtype == int32:
    sums = sums + bias
  y = sums * scale
  y = y + offset if offset is not None else y
  y = y * pertoken_scale[:, None] if pertoken_scale is not None else y
  out = y + bias if bias is not None and bias.dtype != int32 else y
