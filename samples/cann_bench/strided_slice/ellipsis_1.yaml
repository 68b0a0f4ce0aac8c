op: BenchStridedSliceEllipsis1
description: TensorFlow's strided slice with ellipsis_mask 1.
task: strided_slice(ellipsis_mask=1)
types:
  T: [float16, float32, bfloat16, int32, int64]
inputs:
  x: T
outputs:
  y: T
attrs:
  begin: list_int
  end: list_int
  strides: list_int
compute: |
  y = x[..., begin[1]:end[1]:strides[1], begin[2]:end[2]:strides[2], begin[3]:end[3]:strides[3]]
