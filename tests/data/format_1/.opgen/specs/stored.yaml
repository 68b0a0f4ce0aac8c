op: Stored
types:
  T: [float16, float32]
inputs:
  x: T
outputs:
  y: T
attrs:
  slope: {type: float, default: 0.1}
compute: |
  y = where(x > 0, x, x * slope)
