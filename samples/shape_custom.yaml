op: CustomSkeleton
description: One output follows an input, and the other has a marked place in InferShape for a rule by hand.
inputs:
  x: float32
  weight: float32
outputs:
  y:
    dtype: float32
    shape: custom
  saved:
    dtype: float32
    shape: same(weight)
