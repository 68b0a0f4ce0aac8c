op: BenchCrossEntropyLoss
description: The cross entropy of scores, whose classes lie along axis 1, with the class of each sample.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
  target: int64
outputs:
  loss: T
attrs:
  reduction: {type: str, default: mean, choices: [none, sum, mean]}
  ignore_index: {type: int, default: -100}
compute: |
  counted = target != ignore_index
  each = where(counted, -take_along_axis(log_softmax(x, axis=1), target[:, None], axis=1)[:, 0], 0)
  loss = each if reduction == "none" else sum(each) if reduction == "sum" else sum(each) / sum(counted)
