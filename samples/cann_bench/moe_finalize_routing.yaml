op: BenchMoeFinalizeRouting
description: Adds up the rows that each token's experts gave, each with its bias and weight, and the shared experts' rows.
inputs:
  rows: {dtype: [float16, float32, bfloat16, bfloat16], shape: [..., H]}
  row_index: {dtype: int32, shape: [N]} # -1 for a row that was dropped
  skip1: {dtype: [float16, float32, bfloat16, bfloat16], shape: [T, H], optional: true}
  skip2: {dtype: [float16, float32, bfloat16, bfloat16], shape: [T, H], optional: true}
  bias: {dtype: [float16, float32, bfloat16, bfloat16], shape: [E, H], optional: true}
  scales: {dtype: [float16, float32, bfloat16, float32], shape: [T, K], optional: true}
  expert: {dtype: int32, shape: [T, K], optional: true}
outputs:
  y: [float16, float32, bfloat16, bfloat16]
attrs:
  drop_pad_mode: {type: int, default: 0, choices: [0, 1, 2, 3]} # from 2 on, a token's indices are neighbours
compute: |
  if scales is None:
      i = row_index[:, None]
  elif drop_pad_mode < 2:
      i = row_index.reshape(scales.shape[1], -1).T
  else:
      i = row_index.reshape(-1, scales.shape[1])
  term = where(i[..., None] == -1, 0, rows.reshape(-1, H)[i])
  term = term + bias[expert] if bias is not None and expert is not None else term
  term = term * scales[..., None] if scales is not None else term
  total = sum(term, axis=1)
  total = total + skip1 if skip1 is not None else total
  y = total + skip2 if skip2 is not None else total
