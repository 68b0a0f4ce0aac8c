# An opgen spec. `opgen schema` prints a JSON Schema that gives your editor completion for it.
op: Starter
description: a + b * scale, element by element.

# The chips to build for: ascend910b, ascend910_93, ascend310b, ascend310p, ascend950.
soc: [ascend910b]

# A type variable stands for each of its dtypes in turn. Several give every combination.
# A formula takes float16, float32, bfloat16, int8, uint8, int16, int32, int64 and bool.
types:
  T: [float16, float32, bfloat16]

# Tensors, in the order that callers pass them: `name: dtype`, or `name: {dtype, format, shape}`.
# Inputs broadcast. `shape: same(a)` forbids that, and `shape: [..., C]` says how. Both make the kernel shorter.
inputs:
  a: T
  b: {dtype: T, shape: same(a)}
outputs:
  y: T

# Scalars that the caller sets. One without a default is required.
attrs:
  scale: {type: float, default: 1.0}

# Lines of `name = expression`, with NumPy's meaning: + - * / **, comparisons, where, clip, exp, log, tanh and so on.
# There are reductions too, as in `sum(a, axis=-1, keepdims=True)`, and slices, reshape, concat and `table[ids]`.
# A formula may also have `cumsum`, `topk`, `sort`, `scatter`, `segment_sum` and `a @ b`.
# Methods, and the prefixes np., torch. and F., are read as those libraries mean them.
# Leave this out to get a skeleton, and write the maths by hand. The shapes choose its kind, or `schedule: rows` does.
compute: |
  y = a + b * scale
