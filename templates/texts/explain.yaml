# What `opgen explain` says, in the terminal and on its page.
core: {en: "{n} core", zh: "{n} 个核"}
cores: {en: "{n} cores", zh: "{n} 个核"}
element: {en: "{n} element", zh: "{n} 个元素"}
elements: {en: "{n:,} elements", zh: "{n:,} 个元素"}
tile: {en: "{n} tile", zh: "{n} 个 tile"}
tiles: {en: "{n:,} tiles", zh: "{n:,} 个 tile"}
group: {en: "{n} group", zh: "{n} 组"}
groups: {en: "{n:,} groups", zh: "{n:,} 组"}
member: {en: "{n} member", zh: "{n} 个成员"}
members: {en: "{n} members", zh: "{n} 个成员"}
step: {en: "{n} step", zh: "{n} 步"}
steps: {en: "{n:,} steps", zh: "{n:,} 步"}
vector-call: {en: "{n} vector call", zh: "{n} 次矢量调用"}
vector-calls: {en: "{n:,} vector calls", zh: "{n:,} 次矢量调用"}

# The head
title: {en: "{op} on {chip}", zh: "{op} 在 {chip} 上的执行方案"}
schedule: {en: Schedule, zh: 调度方式}
keyed: {en: "{schedule}, tiling key {key}", zh: "{schedule}，TilingKey 为 {key}"}
name-flat: {en: flat, zh: 一维平铺}
name-broadcast: {en: broadcast, zh: 广播}
name-rows: {en: rows, zh: 按行归约}
name-columns: {en: columns, zh: 按列归约}
name-pieces: {en: pieces, zh: 等分切片}
name-lists: {en: lists, zh: 逐成员处理}
block-dim: {en: Cores (block dim), zh: 核数（blockDim）}
all-tiles: {en: Tiles, zh: tile 总数}
ub-bytes: {en: UB on each core, zh: 每核 UB 用量}
estimated: {en: Estimated time, zh: 估算耗时}

# Shapes
section-shapes: {en: Shapes, zh: shape 的对齐}
tensor: {en: Tensor, zh: 张量}
dtype: {en: Dtype, zh: 数据类型}
axis: {en: "Axis {axis}", zh: "轴 {axis}"}
reduced-axis: {en: "Axis {axis} (reduced)", zh: "轴 {axis}（归约）"}
element-count: {en: Elements, zh: 元素个数}
broadcast-dims:
  en: Shapes line up on the right. An arrow marks a dim that is 1 or missing, and so is repeated to the others' size.
  zh: 各 shape 右对齐。箭头表示这一维是 1 或者不存在，要广播成其他张量的大小。
split-dims:
  en: The formula splits {names}. That dim is shown as the pieces times the size of one, and it is a piece that lines up.
  zh: 公式把 {names} 等分成几片。被切分的那一维写成“片数 x 每片大小”，参与对齐的是单独一片。
list-member: {en: Member, zh: 成员}
shape: {en: Shape, zh: 形状}
holds-list: {en: a list of the members below, zh: 张量列表，成员见下表}
holds-shared: {en: "one element, which all members share", zh: 单个元素，所有成员共用}
holds-results: {en: "a list, with one result for each member", zh: 张量列表，每个成员一个结果}
member-runs:
  en: The lists have {members}, with {elements} in all. The kernel sees each as one run, whatever its dims.
  zh: 列表有 {members}，合计 {elements}。核函数不关心维度，把每个成员都看作连续的一段。
merged:
  en: Tiling drops the dims of size 1, and merges neighbours that every tensor treats alike. That leaves the space {dims}.
  zh: Tiling 先去掉大小为 1 的维度，再把在所有张量里表现一致的相邻维度合并，得到迭代空间 {dims}。
one-run:
  en: The dims make no difference to the kernel, which sees one run of {elements}.
  zh: 核函数不关心有几维，它看到的只是连续的 {elements}。
longest:
  en: The skeleton walks each tensor as a flat array to its own end. The longest has {elements}.
  zh: 骨架把每个张量当作一维数组，各自处理到末尾为止。最长的张量有 {elements}。

# The schedule
section-schedule: {en: The schedule and why, zh: 为什么选这种调度}
why-one-shape:
  en: The formula is elementwise and its tensors have one shape, so this kernel has only the flat schedule.
  zh: 公式是逐元素的，各张量的 shape 又相同，所以这个核函数只有一维平铺这一种调度。
why-skeleton:
  en: The spec has no formula, so the kernel is a skeleton, which has only the flat schedule.
  zh: 算子描述里没有公式，生成的核函数只是骨架，只有一维平铺这一种调度。
why-equal:
  en: This kernel can broadcast, but here all the dims merge into one. So tiling takes the simpler, flat schedule.
  zh: 这个核函数支持广播，但这里所有维度都能合并成一维，所以 Tiling 选了更简单的一维平铺。
why-lists:
  en: The formula applies to each member of the lists. One launch takes them all, so a small member costs no launch of its own.
  zh: 公式分别作用于列表的每个成员。所有成员在一次下发中处理完，小成员不必单独付出启动开销。
why-reduced-lists:
  en: >-
    The formula reduces each member of the lists as a whole. One launch takes them all, and each member is in turn one
    long row for the reducer.
  zh: 公式把列表的每个成员各自整体归约。所有成员在一次下发中处理完，每个成员依次作为一长行交给归约器。
why-pieces:
  en: >-
    The formula splits {names}, whose pieces may lie interleaved in GM. So the space of one piece is cut into boxes, and
    each box brings its part of every piece. No piece is ever copied out by itself.
  zh: 公式要切分 {names}，各片在 GM 里可能交错存放。所以按单独一片的迭代空间切块，每一块同时搬入各片的对应部分，不需要先把各片另存一份。
why-scalars:
  en: "A scalar is read once on each core, and Duplicate fills a tile with it: {names}."
  zh: "{names} 是标量，每个核只读一次，再用 Duplicate 填满 tile。"
why-broadcast:
  en: >-
    Not every tensor has every dim of the space ({names}), so one offset cannot serve them all, and tiling takes the
    broadcast schedule. It cuts the space into boxes, and repeats data in UB, never in GM.
  zh: "{names} 缺少迭代空间的某些维度，各张量不能共用一个偏移，所以 Tiling 选了广播调度：把空间切成小块，数据只在 UB 里展开，不在 GM 里复制。"
why-nothing-reduced:
  en: The reduced axes have size 1 or the result is empty, so there is nothing to fold. The columns schedule passes the data through.
  zh: 被归约的轴大小为 1，或者结果为空，没有需要合并的数据，所以用按列归约的调度直接过一遍。
why-rows:
  en: The last dim, of {width:,}, is reduced. So tiling takes the rows schedule, in which each row of a tile gives one result.
  zh: 最后一维（大小 {width:,}）被归约，所以 Tiling 选了按行归约：tile 的每一行得到一个结果。
why-columns:
  en: >-
    The last dim, of {width:,}, is kept. So tiling takes the columns schedule, in which whole rows are folded onto each
    other and each column gives one result.
  zh: 最后一维（大小 {width:,}）保留，所以 Tiling 选了按列归约：整行与整行合并，每一列得到一个结果。
why-turned-rows:
  en: >-
    The last dim, of {width:,}, is kept, but there are fewer than 8 results, too few to fill a vector call. So Gather
    transposes each tile, and the rows schedule reduces it.
  zh: 最后一维（大小 {width:,}）保留，但结果不足 8 个，填不满一次矢量调用。所以先用 Gather 转置每个 tile，再按行归约。
why-turned-columns:
  en: >-
    The last dim, of {width:,}, is reduced, but by tiling's estimate such short rows cost more to copy and fold one by
    one. So they are copied in bulk, Gather transposes each tile, and the columns schedule reduces it.
  zh: 最后一维（大小 {width:,}）被归约，但按 Tiling 的估算，这么短的行逐行搬运、逐行归约不划算。所以整块搬入，用 Gather 转置后按列归约。
why-shared:
  en: >-
    The tiles that feed the same results are a group. Here that makes {groups}, and {members} cores share each,
    since tiling estimates that to be cheaper than a core to a group. They exchange their totals through the workspace, and meet in SyncAll.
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

# Cores and tiles
section-split: {en: Cores and tiles, zh: 多核与 tile 切分}
why-cores:
  en: A core is worth launching for every {least:,} elements, and {chip} has {most}. The split below takes {cores}.
  zh: 每 {least:,} 个元素才值得多启动一个核，{chip} 共有 {most} 个。按下面的切分，实际启动 {cores}。
empty:
  en: There are no elements, but a launch needs at least one core. It finds nothing to do.
  zh: 张量是空的，但下发时至少要有一个核，它启动后无事可做。
flat-split:
  en: >-
    A core's share is {share:,} elements, rounded up to a multiple of {align} so that every copy is aligned. UB has room
    for a tile of {most:,}, and cutting a share evenly gives tiles of {tile:,}. The tail is whatever is left.
  zh: 每个核分到 {share:,} 个元素（向上取整到 {align} 的倍数，保证搬运地址对齐）。UB 最多放得下 {most:,} 个元素的 tile，均分后每个 tile 为 {tile:,} 个，剩下的是尾块。
two-tiles:
  en: One tile would fit, but two let copying and computing overlap.
  zh: 一个 tile 本来就放得下，切成两个是为了让搬运和计算重叠。
end-to-end:
  en: The members count as lying end to end, each padded to a multiple of {align}. No tile reaches from one into the next.
  zh: 各成员视为首尾相接，每个补齐到 {align} 的倍数。一个 tile 不会跨越两个成员。
owned-members:
  en: >-
    All cores share a large member, exchange their totals through the workspace, and meet in SyncAll. A small one goes
    whole to the core that has the least work so far.
  zh: 大成员由所有核分担，通过 workspace 交换部分结果，并用 SyncAll 同步。小成员整个交给当前任务最少的核。
tile-length: {en: Tile length, zh: tile 长度}
which-cores: {en: Cores, zh: 核}
elements-each: {en: Elements each, zh: 每核元素数}
tiles-each: {en: Tiles each, zh: 每核 tile 数}
steps-each: {en: Loop steps each, zh: 每核循环步数}
last-tile: {en: Last tile, zh: 最后一个 tile}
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
route-kept:
  en: Kept while the next box needs the same.
  zh: 下一块还要用时就留在 UB 里。
core-n: {en: "core {n}", zh: "核 {n}"}
tile-n: {en: "tile {n:,}", zh: "第 {n:,} 块"}
last: {en: last, zh: 最后一块}
picture-run:
  en: The elements run from left to right, with a row for each core. A number is a tile's length, and pale tiles are tails.
  zh: 元素从左到右排列，每个核占一行。数字是 tile 的长度，浅色的是尾块。
picture-space:
  en: >-
    The merged space, with its last dim across and the others down. The edges say where each box starts. A tile's colour
    and number give its core, and pale tiles are tails.
  zh: 合并后的迭代空间：横向是最后一维，纵向是其余各维。边上的数字是每一块的起点。块的颜色和块内的数字表示它所属的核，浅色的是尾块。
picture-gaps: {en: The gaps stand for tiles that are not drawn., zh: 空隙处省略了一部分 tile。}
picture-point: {en: Point at a tile for its offsets and lengths., zh: 把鼠标移到 tile 上，可以看到偏移和长度。}
tip-tile: {en: "Core {core}, tile {number:,}", zh: "核 {core}，tile {number:,}"}
tip-tail: {en: "Core {core}, tile {number:,} (a tail)", zh: "核 {core}，tile {number:,}（尾块）"}
tip-member: {en: "member {member}", zh: "成员 {member}"}
tip-box: {en: "box [{ranges}]", zh: "范围 [{ranges}]"}
tip-part: {en: "{names}: offset {offset:,}, length {length:,}", zh: "{names}：偏移 {offset:,}，长度 {length:,}"}
tip-runs:
  en: "{names}: offset {offset:,}, length {length:,} in {runs:,} runs"
  zh: "{names}：偏移 {offset:,}，长度 {length:,}，分 {runs:,} 段"
tip-nothing: {en: "{names}: nothing", zh: "{names}：没有数据"}

# Vector calls
section-calls: {en: Vector calls, zh: 公式对应的矢量调用}
calls:
  en: Compute makes these calls for each tile. Barriers are left out, as are branches that the attributes do not take.
  zh: Compute 对每个 tile 依次执行下面的调用。这里略去了 PipeBarrier，以及当前属性不会走到的分支。
placeholders:
  en: These placeholders stand where the maths will go. The figures below are theirs, not those of the finished kernel.
  zh: 下面是占位代码，等着换成真正的计算。后面的数字都针对占位代码，不代表写完后的核函数。
no-calls:
  en: The skeleton has no outputs, so it makes no calls yet.
  zh: 这个骨架没有输出，所以暂时没有任何调用。
parameters:
  en: "In Formula a tensor's name stands for a buffer, which also holds other values while it is free: {slots}."
  zh: 在 Formula 里，张量的名字代表一块缓冲区，空闲时也会借来存放中间结果：{slots}。
words:
  en: The vector unit has no int64 arithmetic. So such a value is two tiles of int32, its high and its low words.
  zh: 矢量单元不支持 int64 运算，所以一个 int64 值拆成两个 int32 的 tile，分别存放高位和低位。
piece: {en: For, zh: 用途}
call: {en: Call, zh: 调用}
basic-calls: {en: "{n} basic calls", zh: "{n} 次基础调用"}
gate: {en: "(wait for the end of pass {number})", zh: "（等第 {number} 遍扫描结束）"}
do-widen: {en: "(widen {name} to float32)", zh: "（把 {name} 转成 float32）"}
do-narrow: {en: "(round {name} to its dtype)", zh: "（把 {name} 舍入到输出类型）"}
do-fill: {en: "(fill a tile with {name})", zh: "（用 {name} 填满 tile）"}
do-gather: {en: "(lay {name} out as the tile)", zh: "（把 {name} 排成 tile 的布局）"}
do-keep: {en: "(keep or reuse {name})", zh: "（保存或复用 {name}）"}
do-collect: {en: "(lay {name} out as in GM)", zh: "（把 {name} 排成 GM 的布局）"}
do-placeholder: {en: "(placeholder for {name})", zh: "（{name} 的占位代码）"}

# UB
section-ub: {en: The UB budget, zh: UB 预算}
ub:
  en: >-
    The platform reports {reported:,} bytes of UB on each core. The top {reserved:,} are left to the toolkit, so {room:,}
    can be used. The buffers take {used:,}, which is {share:.0%}.
  zh: 平台报告每个核有 {reported:,} 字节 UB，最高处的 {reserved:,} 字节留给工具链，可用 {room:,} 字节。各缓冲区共占 {used:,} 字节，即 {share:.0%}。
buffer: {en: Buffer, zh: 缓冲区}
holds: {en: Holds, zh: 内容}
bytes: {en: Bytes, zh: 字节}
sum: {en: In all, zh: 合计}
role-input: {en: "{names}, on the way in", zh: "搬入的 {names}"}
role-output: {en: "{names}, on the way out", zh: "待搬出的 {names}"}
role-wide: {en: "{names} as float32", zh: "转成 float32 的 {names}"}
role-work: {en: intermediate values, zh: 中间结果}
role-mask: {en: "conditions, a bit each", zh: 条件掩码，每个元素一比特}
role-total: {en: a reduction's totals, zh: 归约的累积值}
role-result: {en: values made from totals, zh: 由归约结果算出的值}
role-scratch: {en: scratch for Gather or reducing, zh: Gather 或归约的临时空间}
role-table: {en: "Gather's table for {names}", zh: "{names} 的 Gather 偏移表"}
role-kept: {en: "the kept tile of {names}", zh: "留待复用的 {names}"}
role-table-kept: {en: "the table and kept tile of {names}", zh: "{names} 的偏移表和留待复用的 tile"}
role-rows: {en: a table of the tile's rows, zh: tile 各行的偏移表}
free: {en: free, zh: 空闲}
reserved: {en: reserved, zh: 保留}
picture-ub:
  en: >-
    Above: UB to scale. A pale block is a queue's second buffer, which holds the next tile or the one before. Below: when
    each buffer holds something that is still needed, from CopyIn through the numbered calls to CopyOut.
  zh: 上：按比例画出的 UB，浅色是队列的第二块缓冲区，存放下一个或上一个 tile。下：各缓冲区的生命周期，从 CopyIn 起，经过带编号的各次调用，到 CopyOut 为止。
tip-bytes: {en: "offset {start:,}, {length:,} bytes", zh: "偏移 {start:,}，共 {length:,} 字节"}
tip-live: {en: "in use from {first} to {last}", zh: "从 {first} 用到 {last}"}

# Time
section-time: {en: "Time: an estimate", zh: 耗时估算}
caveat:
  en: >-
    This is an estimate, and nothing was measured. It uses the rates in the vendor's manual and guesses fitted to one
    published example, so use it to compare cases, not to promise a time.
  zh: 以下只是估算，没有经过任何实测。它依据的是厂商手册里的速率，以及按一个公开样例拟合出的参数，只适合比较不同方案，不能当作性能承诺。
other-chip:
  en: The figures are those of ascend910b, so for this chip it is rougher still.
  zh: 这些参数取自 ascend910b，用在这款芯片上误差会更大。
part: {en: Part, zh: 环节}
from: {en: From, zh: 依据}
part-launch: {en: Launch, zh: 启动}
part-memory: {en: Memory, zh: 搬运}
part-vector: {en: Vector, zh: 矢量计算}
traffic: {en: "{read} read and {written} written, at {rate}/s", zh: "读 {read}，写 {written}，带宽按 {rate}/s 计"}
busiest: {en: "{calls} on core {core}, the busiest", zh: "最忙的核 {core} 执行 {calls}"}
bottleneck-launch:
  en: The bottleneck is the launch. It takes longer than copying or computing, so tuning the kernel would gain little.
  zh: 瓶颈在启动开销。它比搬运和计算都费时，优化核函数的收益有限。
bottleneck-memory:
  en: The bottleneck is memory. Moving fewer bytes would help, by a narrower dtype or by fusing operators.
  zh: 瓶颈在搬运。想更快就要少搬数据，比如改用更窄的数据类型，或者把相邻算子融合。
bottleneck-vector:
  en: The bottleneck is the vector unit. Fewer or cheaper calls would help.
  zh: 瓶颈在矢量计算。想更快就要减少调用次数，或者换用更便宜的指令。
overlap:
  en: With double buffers, which this launch has, the estimate is {double}. With single buffers it would be {single}.
  zh: 这次使用双缓冲，估算耗时 {double}；如果只用单缓冲，则是 {single}。
overlap-unused:
  en: With single buffers, which this launch has, the estimate is {single}. Double buffers would give {double}, if they fitted.
  zh: 这次使用单缓冲，估算耗时 {single}；假如放得下双缓冲，则是 {double}。
no-overlap:
  en: No core has a second tile to overlap with the first, so the estimate is {single} with one buffer or two.
  zh: 每个核最多只有一个 tile，无从重叠，所以不论单缓冲还是双缓冲，估算耗时都是 {single}。
timeline:
  en: Core {core} takes {steps}. Its estimated timeline follows, for at most the first {shown}.
  zh: 核 {core} 一共要走 {steps}。下面是估算的时间线，最多画出开头 {shown} 步。
no-copy-out:
  en: It writes nothing in these steps, since its results are not complete yet.
  zh: 这几步里结果还没算完，所以没有 CopyOut。
timeline-1: {en: "Single buffers: {time} (estimate)", zh: "单缓冲：{time}（估算）"}
timeline-2: {en: "Double buffers: {time} (estimate)", zh: "双缓冲：{time}（估算）"}
picture-timeline:
  en: CopyIn and CopyOut share the path to GM, so they take turns. A second buffer lets Compute run beside them.
  zh: CopyIn 和 CopyOut 共用 GM 的带宽，所以轮流进行。有了第二块缓冲区，Compute 就能与它们同时进行。
tip-bar:
  en: "{stage}, step {step}\nestimate: starts at {start}, takes {time}"
  zh: "{stage}，第 {step} 步\n估算：{start} 时开始，耗时 {time}"
