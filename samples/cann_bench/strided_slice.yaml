op: BenchStridedSlice
description: TensorFlow's strided slice of up to three axes, without masks. The folder of this name has those with masks.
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
  first = x[begin[0]:end[0]:strides[0]]
  second = first[:, begin[1]:end[1]:strides[1]] if len(begin) > 1 else first
  y = second[:, :, begin[2]:end[2]:strides[2]] if len(begin) > 2 else second
