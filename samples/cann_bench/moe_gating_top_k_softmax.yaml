op: BenchMoeGatingTopKSoftmax
description: Gives each token its k likeliest experts. A finished token gets the expert E, which does not exist.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, shape: [..., E]}
  finished: {dtype: bool, shape: [...], optional: true}
outputs:
  y: T
  expert_idx: int32
  row_idx: int32
attrs:
  k: {type: int, default: 1}
compute: |
  y, best = topk(softmax(x, axis=-1), k)
  expert_idx = where(finished[..., None], E, best) if finished is not None else best
  tokens = prod(x.shape[:-1])
  row_idx = arange(tokens).reshape(*x.shape[:-1], 1) + arange(k) * tokens
