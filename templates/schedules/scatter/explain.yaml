# What `opgen explain` says about a stage that scatters.
noun: {en: a scatter, zh: 按索引写入（scatter）}
purpose:
  en: It writes updates into a target, at the places that the indices name.
  zh: 它把更新值写到目标里由索引指定的位置。
about-sides:
  en: >-
    The stage has four sides, each with tiles and elementwise work of its own. Offsets and strides count elements, and a
    stride of 0 is a broadcast.
  zh: 这个阶段有四侧，各有自己的 tile 和逐元素计算。偏移和步长以元素计，步长为 0 表示广播。
side-target: {en: target, zh: 目标}
side-updates: {en: updates, zh: 更新值}
side-indices: {en: indices, zh: 索引}
side-result: {en: result, zh: 结果}
chunk: {en: "{n} chunk", zh: "{n} 批"}
chunks: {en: "{n:,} chunks", zh: "{n:,} 批"}
owners:
  en: >-
    One core owns each tile of the target. It reads the indices that could hit the tile, in {chunks}, and applies the
    updates of those that do, in order. There are no atomics, so a run repeats exactly.
  zh: 目标的每个 tile 只属于一个核。这个核分 {chunks}读入可能落在该 tile 里的索引，再按顺序应用命中的更新。不用原子操作，所以每次运行结果完全相同。
by-rows:
  en: One index serves a whole row, so only the rows that hit are copied in, and each takes one vector call.
  zh: 一个索引对应一整行，所以只搬入命中的行，每行用一条向量指令。
by-elements:
  en: Each element has an index of its own. A2 has no vector call for that, so scalar code applies the hits one by one.
  zh: 每个元素有自己的索引。A2 没有对应的向量指令，所以由标量代码逐个应用。
ranges:
  en: The axis is cut into {ranges:,} tiles, and each of them reads all those indices.
  zh: 这个轴切成 {ranges:,} 个 tile，每个都要把这些索引读一遍。
helpers:
  en: >-
    The target is small beside its indices, so {members} cores share the chunks of each tile. All but the owner start from
    a blank tile and hand it over in the workspace. After a SyncAll, the owner takes those in, always in the same order.
  zh: >-
    相对于索引，目标很小，所以每个 tile 的各批索引由 {members} 个核分担。除了拥有该 tile 的核，其余各核从空白 tile
    开始，再经 workspace 交出结果。一次 SyncAll 之后，拥有者按固定顺序把它们合并。
why-these-cores:
  en: The target's tiles go to {cores}.
  zh: 目标的 tile 分给 {cores}。
do-find: {en: find the indices that hit this tile, zh: 找出落在这个 tile 里的索引}
do-apply: {en: apply their updates, zh: 应用对应的更新}
role-hits: {en: the indices that hit, zh: 命中的索引}
