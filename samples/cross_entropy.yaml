op: CrossEntropyCustom
description: The cross entropy of each row of scores with its class. A row whose class is `ignore` gives 0.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, shape: [N, V]}
  t: {dtype: int64, shape: [N], values: [0, V - 1]}
outputs:
  loss: float32
attrs:
  ignore: {type: int, default: -100}
compute: |
  loss = where(t == ignore, 0, logsumexp(x, axis=-1) - take_along_axis(x, t[:, None], axis=-1)[:, 0])
