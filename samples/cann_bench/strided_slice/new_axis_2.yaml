op: BenchStridedSliceNewAxis2
description: TensorFlow's strided slice with new_axis_mask 2.
task: strided_slice(new_axis_mask=2)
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
  y = x[begin[0]:end[0]:strides[0], None]
