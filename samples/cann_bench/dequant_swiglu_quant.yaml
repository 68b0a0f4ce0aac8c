op: BenchDequantSwigluQuant
description: Scales its input, gates one half of each row by the other, and quantises each row to int8.
inputs:
  x: {dtype: [float16, bfloat16, int32], shape: [N, W]}
  weight_scale: {dtype: float32, shape: [1, W], optional: true}
  activation_scale: {dtype: float32, shape: [N], optional: true}
  quant_scale: {dtype: float32, shape: [1, W / 2], optional: true}
outputs:
  y: int8
  scale: float32
attrs:
  activate_left: {type: bool, default: false}
compute: |
  v = cast(x, float32)
  v = v * weight_scale if weight_scale is not None else v
  v = v * activation_scale[:, None] if activation_scale is not None else v
  a, b = split(v, 2, axis=-1)
  h = silu(a) * b if activate_left else silu(b) * a
  h = h * quant_scale if quant_scale is not None else h
  scale = maximum(max(abs(h), axis=-1) / 127, 1e-12)
  y = round(h / scale[:, None])
