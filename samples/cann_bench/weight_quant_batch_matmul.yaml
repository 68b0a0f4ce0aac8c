op: BenchWeightQuantBatchMatmul
description: Multiplies by an int8 weight that is first scaled back to the input's dtype.
inputs:
  x: {dtype: [float16, bfloat16], shape: [M, K]}
  weight: {dtype: int8, shape: [K, N]}
  antiquantScale: {dtype: [float16, bfloat16], shape: [N]}
  antiquantOffset: {dtype: [float16, bfloat16], shape: [N], optional: true}
  bias: {dtype: [float16, float32], shape: [N], optional: true}
outputs:
  y: {dtype: [float16, bfloat16]}
compute: |
  w = weight + antiquantOffset if antiquantOffset is not None else weight
  product = x @ (w * antiquantScale)
  y = product + bias if bias is not None else product
