# What `opgen explain` says about a stage that scatters.
purpose:
  en: It scatters. Elementwise work gives the target, the updates and the indices, and takes the result.
  zh: 它做 scatter。前后的逐元素计算分别给出目标、更新值和索引，并处理结果。
side-target: {en: "The target:", zh: 目标：}
side-updates: {en: "The updates:", zh: 更新值：}
side-indices: {en: "The indices:", zh: 索引：}
side-result: {en: "The result:", zh: 结果：}
owners:
  en: >-
    One core owns each tile of the target. It goes through the indices beside the tile in order, in {chunks:,} chunks, and
    applies those that hit it. There are no atomics, so a run repeats exactly.
  zh: 目标的每个 tile 只属于一个核。这个核分 {chunks:,} 块按顺序查看对应的索引，只应用落在该 tile 里的更新。不用原子操作，所以每次运行结果完全相同。
by-rows:
  en: One index serves a whole row, so only the rows that hit are copied in, and each takes one vector call.
  zh: 一个索引对应一整行，所以只搬入命中的行，每行用一条向量指令。
by-elements:
  en: Each element has an index of its own. A2 has no vector call for that, so scalar code applies the hits one by one.
  zh: 每个元素有自己的索引。A2 没有对应的向量指令，所以由标量代码逐个应用。
ranges:
  en: The axis is cut into {ranges:,} tiles, and each of them reads all those indices.
  zh: 这个轴切成 {ranges:,} 个 tile，每个都要把这些索引读一遍。
why-cores:
  en: The target's tiles go to {cores}.
  zh: 目标的 tile 分给 {cores}。
do-find: {en: find the indices that hit this tile, zh: 找出落在这个 tile 里的索引}
do-apply: {en: apply their updates, zh: 应用对应的更新}
role-hits: {en: the indices that hit, zh: 命中的索引}
