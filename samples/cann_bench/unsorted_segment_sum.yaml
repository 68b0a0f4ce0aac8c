op: BenchUnsortedSegmentSum
description: Sums the rows that have the same id.
types:
  T: [float16, float32, bfloat16, int32, int64]
  I: [int32, int64]
inputs:
  data: T
  segment_ids: I
outputs:
  y: T
attrs:
  num_segments: int
compute: |
  y = segment_sum(data, segment_ids, num_segments)
