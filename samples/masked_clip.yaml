op: MaskedClip
description: Clips the selected elements to a range, and tells which ones changed.
soc: [ascend910b, ascend310b]
types:
  T: [float16, float32, int32]
inputs:
  x: T
  selected: {dtype: bool, shape: same(x)}
outputs:
  y: T
  changed: bool
attrs:
  lo: {type: int, default: -1}
  hi: {type: int, default: 1}
compute: |
  changed = selected & ((x < lo) | (x > hi))
  y = where(changed, clip(x, lo, hi), x)
