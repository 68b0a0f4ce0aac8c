op: BenchGelu
description: GELU, exact or by its tanh approximation.
types:
  T: [float16, float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
attrs:
  approximate: {type: str, default: none, choices: [none, tanh]}
compute: |
  exact = 0.5 * (1 + erf(x * sqrt(0.5)))
  quick = sigmoid(2 * sqrt(2 / pi) * (x + 0.044715 * x ** 3))
  y = x * (quick if approximate == "tanh" else exact)
