# Try: opgen infer samples/select_format.yaml --select --shape x=9,4 --shape y=9,4
op: AddSelect
description: x + y. A small batch may be of any of three dtypes, and a larger one is int32.
types:
  T: [float16, float32, int32]
inputs:
  x: T
  y: {dtype: T, shape: same(x)}
outputs:
  z: T
select:
  - when: x.shape[0] <= 8
    dtypes: {T: [float16, float32, int32]}
  - dtypes: {T: int32}
compute: |
  z = x + y
