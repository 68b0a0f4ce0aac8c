op: LeadingSkeleton
description: Joins the heads of each token, under any leading dims. The scale has the same leading dims.
inputs:
  x: {dtype: float16, shape: [..., H, D]}
  scale: {dtype: float32, shape: [..., 1]}
outputs:
  y: {dtype: float16, shape: [..., H * D]}
