# Why an operator without a formula has the skeleton that it has. `generate` and `explain` say it.
why-named:
  en: The kernel is a skeleton, and the spec asks for the schedule {name}.
  zh: 核函数是骨架，描述文件指定了 {name} 调度。
why-kept:
  en: The kernel is a skeleton, and stays on the schedule {name}, which it was generated with.
  zh: 核函数是骨架，沿用生成时的 {name} 调度。
why-flat:
  en: >-
    The kernel is a skeleton of the schedule flat, since nothing says that its tensors differ in shape. Tiling
    refuses inputs that do. For maths along an axis, write `schedule: rows` or `columns`.
  zh: "核函数是 flat 调度的骨架，因为描述文件没有说各张量的形状不同；形状不同的输入会被 Tiling 拒绝。如果要沿某个轴计算，请写 `schedule: rows` 或 `columns`。"
why-lengths:
  en: >-
    The kernel is a skeleton that walks each tensor as a flat array, since the shape rules show no rows or columns that
    they share. To have the work cut by the outputs' rows, write `schedule: rows`.
  zh: "核函数是把每个张量当作一维数组处理的骨架，因为从形状规则看不出它们共有的行或列。如果想按输出的行切分，请写 `schedule: rows`。"
why-members:
  en: >-
    The kernel is a skeleton that walks each tensor as a flat array, and each member of {names} in turn.
  zh: 核函数是把每个张量当作一维数组处理的骨架，并依次处理 {names} 的每个成员。
why-members-alike:
  en: >-
    The kernel is a skeleton that walks each member of {names} in turn. InferShape gives all members of an output the
    shape of the first. For a shape of its own for each, write `schedule: lists`.
  zh: "核函数是依次处理 {names} 每个成员的骨架。InferShape 让输出的所有成员都取第一个成员的形状；如果要各取各的形状，请写 `schedule: lists`。"
why-broadcast:
  en: >-
    The kernel is a skeleton of the schedule broadcast, since that rule gives the shape of {names}. The maths gets every
    input lined up in UB.
  zh: 核函数是 broadcast 调度的骨架，因为 {names} 的形状由广播得到。计算时每个输入都已在 UB 里对齐。
why-rows:
  en: The kernel is a skeleton of the schedule rows, since the work can be cut by the leading dims of {names}.
  zh: 核函数是 rows 调度的骨架，因为计算可以按 {names} 的前导维度切分。
why-row-results:
  en: The kernel is a skeleton of the schedule rows, since each row gives one value of {names}.
  zh: 核函数是 rows 调度的骨架，因为每一行得到 {names} 的一个值。
why-columns:
  en: >-
    The kernel is a skeleton of the schedule columns, since each column gives one value of {names}. If the maths also
    needs whole rows, write `schedule: rows`.
  zh: "核函数是 columns 调度的骨架，因为每一列得到 {names} 的一个值。如果计算还需要整行数据，请写 `schedule: rows`。"
views-from-shapes:
  en: >-
    Its views and look-ups follow from the spec's shapes, and tiling turns each into an offset and strides. The maths
    gets every input lined up in UB.
  zh: 视图和查表都由描述文件里的形状得出，Tiling 把它们换算成偏移和步长。计算时每个输入都已在 UB 里对齐。
