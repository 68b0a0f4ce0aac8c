# What `opgen explain` says about boxes.
group: {en: "{n} group", zh: "{n} 组"}
groups: {en: "{n:,} groups", zh: "{n:,} 组"}
name-box-rows: {en: box-rows, zh: 分块按行归约}
name-box-columns: {en: box-columns, zh: 分块按列归约}
name-pieces: {en: pieces, zh: 等分切片}
merged:
  en: Tiling drops the dims of size 1, and merges neighbours that every tensor treats alike. That leaves the space {dims}.
  zh: Tiling 先去掉大小为 1 的维度，再把在所有张量里表现一致的相邻维度合并，得到迭代空间 {dims}。
why-pieces:
  en: >-
    The formula splits {names}, whose pieces may lie interleaved in GM. So the space of one piece is cut into boxes, and
    each box brings its part of every piece. No piece is ever copied out by itself.
  zh: 公式要切分 {names}，各片在 GM 里可能交错存放。所以按单独一片的迭代空间切块，每一块同时搬入各片的对应部分，不需要先把各片另存一份。
why-nothing-reduced:
  en: The reduced axes have size 1 or the result is empty, so there is nothing to fold. The box-columns mode passes the data through.
  zh: 被归约的轴大小为 1，或者结果为空，没有需要合并的数据，所以用按列归约的调度直接过一遍。
why-rows:
  en: The last dim, of {width:,}, is reduced. So tiling takes the box-rows mode, in which each row of a tile gives one result.
  zh: 最后一维（大小 {width:,}）被归约，所以 Tiling 选了按行归约：tile 的每一行得到一个结果。
why-columns:
  en: >-
    The last dim, of {width:,}, is kept. So tiling takes the box-columns mode, in which whole rows are folded onto each
    other and each column gives one result.
  zh: 最后一维（大小 {width:,}）保留，所以 Tiling 选了按列归约：整行与整行合并，每一列得到一个结果。
why-turned-rows:
  en: >-
    The last dim, of {width:,}, is kept, but there are fewer than 8 results, too few to fill a vector call. So Gather
    transposes each tile, and the box-rows mode reduces it.
  zh: 最后一维（大小 {width:,}）保留，但结果不足 8 个，填不满一次矢量调用。所以先用 Gather 转置每个 tile，再按行归约。
why-turned-columns:
  en: >-
    The last dim, of {width:,}, is reduced, but by tiling's estimate such short rows cost more to copy and fold one by
    one. So they are copied in bulk, Gather transposes each tile, and the box-columns mode reduces it.
  zh: 最后一维（大小 {width:,}）被归约，但按 Tiling 的估算，这么短的行逐行搬运、逐行归约不划算。所以整块搬入，用 Gather 转置后按列归约。
why-shared:
  en: >-
    The tiles that feed the same results are a group. Here that makes {groups}, and {members} cores share each,
    since tiling estimates that to be cheaper than a core to a group. They exchange their totals through the workspace, with a SyncAll.
  zh: 算同一批结果的 tile 称为一组。这里共 {groups}，整组分给各核不划算，所以每组由 {members} 个核分担，它们通过 workspace 交换部分结果，并用 SyncAll 同步。
why-one-visit:
  en: A core's part of each result fits one tile, so the formula runs straight through, and the data is read once.
  zh: 一个核为每个结果所需的数据放得进一个 tile，所以公式可以一次算到底，数据只读一遍。
why-one-pass:
  en: Each result needs {parts:,} tiles, which are folded into a running total in {passes} pass.
  zh: 每个结果要用到 {parts:,} 个 tile，逐个累积，扫描 {passes} 遍即可。
why-passes:
  en: >-
    Each result needs {parts:,} tiles, which are not in UB together. What uses a total must wait until it is complete,
    so the kernel takes {passes} passes over them, and reads them again in each.
  zh: 每个结果要用到 {parts:,} 个 tile，它们不会同时留在 UB 里。后面的计算必须等归约完成，所以要扫描 {passes} 遍，每一遍都重新读入。
why-single:
  en: Each queue has one buffer instead of two. By tiling's estimate, the larger tile gains more than overlap would.
  zh: 每个队列只用一块缓冲区，不开双缓冲：按 Tiling 的估算，更大的 tile 比流水重叠更划算。
box-split:
  en: Of the cuts that fit UB, tiling estimates boxes of {box} to be the cheapest. Each box is a tile, which makes {tiles}.
  zh: 在 UB 放得下的切法中，Tiling 估算按 {box} 切块代价最小。每一块就是一个 tile，共 {tiles}。
groups-split:
  en: They form {groups} of {parts}.
  zh: 它们分成 {groups}，每组 {parts}。
merged-dim: {en: Merged dim, zh: 合并后的维度}
dim: {en: "Dim {axis}", zh: "第 {axis} 维"}
reduced-dim: {en: "Dim {axis} (reduced)", zh: "第 {axis} 维（归约）"}
size: {en: Size, zh: 大小}
in-a-box: {en: In a box, zh: 每块大小}
boxes-along: {en: Boxes, zh: 块数}
last-box: {en: In the last, zh: 最后一块}
spanned-by: {en: Tensors that have it, zh: 含这一维的张量}
route: {en: Route between GM and the tile, zh: 在 GM 与 tile 之间怎样搬运}
route-direct:
  en: "Direct: DataCopyPad puts each element in its place."
  zh: 直接搬运：DataCopyPad 把每个元素放到位。
route-scalar:
  en: "Scalar: a box needs one value, which Duplicate repeats."
  zh: 标量：每一块只用到一个值，由 Duplicate 填满。
route-gather:
  en: "Gather: copied as it lies in GM, and rearranged in UB by a table."
  zh: 查表：按 GM 中的排布搬运，在 UB 里由 Gather 重排。
route-repeat:
  en: "Repeat: each row is copied once, and repeated down the tile in UB."
  zh: 重复：每一行只搬运一次，再在 UB 里复制到 tile 的其余各行。
route-brcb:
  en: "Brcb: it has one value for each row, which Brcb and Copy spread along that row."
  zh: Brcb：每行只有一个值，由 Brcb 和 Copy 铺满整行。
route-kept:
  en: Kept while the next box needs the same.
  zh: 下一块还要用时就留在 UB 里。
do-gather: {en: "(lay {name} out as the tile)", zh: "（把 {name} 排成 tile 的布局）"}
do-keep: {en: "(keep or reuse {name})", zh: "（保存或复用 {name}）"}
do-collect: {en: "(lay {name} out as in GM)", zh: "（把 {name} 排成 GM 的布局）"}
role-scratch: {en: scratch for broadcasting or reducing, zh: 广播或归约的临时空间}
role-table: {en: "Gather's table for {names}", zh: "{names} 的 Gather 偏移表"}
role-table-kept: {en: "the table and kept tile of {names}", zh: "{names} 的偏移表和留待复用的 tile"}
role-rows: {en: a table of the tile's rows, zh: tile 各行的偏移表}
