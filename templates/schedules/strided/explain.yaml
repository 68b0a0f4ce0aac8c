# What `opgen explain` says about stages and strides.
name: {en: strided, zh: 按步长分阶段}
why-strided:
  en: >-
    The formula has views, optional tensors or several kinds of reduction, or the spec asks for this schedule. No view is
    copied: tiling turns each into an offset and strides.
  zh: 公式里有视图、可选张量或多种归约，或者 spec 指定了这种调度。视图不会被拷贝：tiling 把每个视图换算成偏移和步长。
one-stage:
  en: All its operands line up in one space, so the kernel has one stage.
  zh: 所有操作数都能在同一个空间里对齐，所以 kernel 只有一个阶段。
stages-in-turn:
  en: The kernel has {n} stages, which run in one launch. Each has the whole of UB, and a tiling of its own.
  zh: 计算分成 {n} 个阶段，在一次启动里依次执行。每个阶段独占整个 UB，并有自己的 tiling。
workspace:
  en: Values that pass between stages or between cores take {size:,} bytes of the workspace.
  zh: 在阶段之间或核之间传递的值共占用 workspace {size:,} 字节。

# Tensors
what: {en: Is, zh: 类别}
shape: {en: Shape, zh: 形状}
is-input: {en: an input, zh: 输入}
is-constant: {en: read by the host, zh: 由 host 读取}
is-output: {en: an output, zh: 输出}
is-in-place: {en: "the new {name}", zh: "原地更新后的 {name}"}
is-stored: {en: in the workspace, zh: workspace 里的值}
is-absent: {en: absent, zh: 未提供}

# Why a stage is one of its own
stage: {en: "Stage {number}: {what}", zh: "阶段 {number}：{what}"}
part-of: {en: "part {number} of {name}", zh: "{name} 的第 {number} 段"}
computes: {en: It computes with the vector unit., zh: 这个阶段用矢量单元计算。}
only-moves: {en: "It only moves elements, so every bit arrives as it left.", zh: 这个阶段只搬运元素，每个比特都保持不变。}
idle: {en: "This call gives it nothing to do, so no core runs it.", zh: 这次调用用不到它，所以没有核执行它。}
stored-as-asked:
  en: It keeps {name} in the workspace, as the formula asks with `copy`.
  zh: 公式用 `copy` 提出了要求，所以它把 {name} 存入 workspace。
stored-for-update:
  en: It keeps {name} in the workspace, since that updates an input whose old elements are still to be read.
  zh: "{name} 要原地更新一个输入，而那个输入的旧值还要被读取，所以先存入 workspace。"
stored-results:
  en: >-
    It keeps {name} in the workspace. That comes from a reduction, and is needed where other axes are reduced or by other
    tiles than those that made it.
  zh: "{name} 来自归约，却要用在沿其他轴的归约里，或用在别的 tile 上，所以存入 workspace。"
stored-for-view:
  en: It keeps {name} in the workspace, since what takes it next cannot reach the inputs by one offset and strides.
  zh: 后续的计算无法用一组偏移和步长直接取到输入，所以它把 {name} 存入 workspace。
why-waits:
  en: It reads {names} from the workspace, so it waits in a SyncAll until all cores have finished stage {stages}.
  zh: 它要从 workspace 读取 {names}，所以先用 SyncAll 等所有核完成阶段 {stages}。
why-updates:
  en: It overwrites {names}, so it waits in a SyncAll until all cores have read the old elements.
  zh: 它会覆盖 {names}，所以先用 SyncAll 等所有核读完旧值。
apart-part:
  en: The parts of a concat differ in shape or in source, so each has a stage. It needs nothing of stage {stages}.
  zh: concat 的各段 shape 或来源不同，所以每段各有一个阶段。它不依赖阶段 {stages}。
apart-branch:
  en: It is one side of a condition that the host decides, and needs nothing of stage {stages}.
  zh: 它是一个由 host 判定的条件的一侧，不依赖阶段 {stages}。
apart-axes:
  en: It reduces other elements than stage {stages}, and a tile can serve only one set of axes. No core waits between them.
  zh: 它归约的元素与阶段 {stages} 不同，而一个 tile 只能服务一组归约轴。两者之间没有核需要等待。
apart-copy:
  en: A plain copy shares its tiles with nothing else, so it is apart from stage {stages}. No core waits between them.
  zh: 纯拷贝不与别的计算共用 tile，所以它与阶段 {stages} 分开。两者之间没有核需要等待。
apart-space:
  en: Its operands do not fit one space with those of stage {stages}. No core waits between them.
  zh: 它的操作数无法与阶段 {stages} 的放进同一个空间。两者之间没有核需要等待。

# Dims and operands
dims:
  en: >-
    Tiling merges the dims that every operand steps through alike, and puts those of a tile last. That leaves {dims}.
    Offsets and strides count elements, and a stride of 0 is a broadcast.
  zh: tiling 把所有操作数步进方式相同的维度合并，并把 tile 的维度放在最后，得到 {dims}。偏移和步长以元素计，步长为 0 表示广播。
dim: {en: Dim, zh: 维度}
dim-0: {en: columns, zh: 列}
dim-1: {en: rows, zh: 行}
dim-2: {en: planes, zh: 面}
dim-3: {en: outer, zh: 外层}
reduced: {en: "{dim} (reduced)", zh: "{dim}（归约）"}
size: {en: Size, zh: 大小}
in-a-tile: {en: In a tile, zh: 每个 tile}
tiles-along: {en: Tiles along it, zh: tile 个数}
last-tile: {en: Last tile, zh: 最后一块}
operand: {en: Operand, zh: 操作数}
offset: {en: Offset, zh: 偏移}
strides: {en: Strides, zh: 步长}
route: {en: Route, zh: 搬运方式}
route-absent: {en: This call does not move it., zh: 这次调用不搬运它。}
route-direct: {en: Copied into place., zh: 直接搬到位。}
route-transpose: {en: "Copied as it lies, and turned by TransDataTo5HD.", zh: 按原样搬入，再用 TransDataTo5HD 转置。}
route-gather: {en: "Copied as it lies, and put in order by Gather.", zh: 按原样搬入，再用 Gather 排好顺序。}
route-lookup:
  en: Copied with all of the axis that its indices count along, and looked up by Gather.
  zh: 把索引所在的整个轴搬入，再用 Gather 查表。
route-count: {en: Counted in UB., zh: 在 UB 里直接生成。}
route-out-direct: {en: Copied out as it is., zh: 直接搬出。}
route-out-gather: {en: "Put in the order of GM by Gather, and copied out.", zh: 用 Gather 排成 GM 里的顺序后搬出。}
route-pieces: {en: "It has {n} pieces, {stride:,} apart.", zh: "共 {n} 段，相隔 {stride:,}。"}
route-indices: {en: Its indices., zh: 它的索引。}
route-result: {en: One for each result., zh: 每个归约结果对应一个。}
route-repeats: {en: Repeated in UB., zh: 在 UB 里重复展开。}
route-reused: {en: Kept from tile to tile., zh: 在 tile 之间保留。}
route-streamed: {en: Read past L2., zh: 读取时绕过 L2。}
indexed:
  en: >-
    Each index from {ids} adds {stride:,} times itself to the place of {name}. A negative one counts from {length:,}, and
    one out of range is clamped.
  zh: 来自 {ids} 的每个索引乘以 {stride:,} 后加到 {name} 的位置上。负索引从 {length:,} 往回数，越界的索引会被钳位。

# Tiles
tile-shape: {en: "A tile is {tile}, which makes {tiles}.", zh: "每个 tile 是 {tile}，共 {tiles}。"}
padded:
  en: In UB, each row of {columns:,} is padded to {pitch:,}.
  zh: 在 UB 里，每行的 {columns:,} 个元素补齐到 {pitch:,}。
by-rows:
  en: Each result is made of {terms:,} elements, and each plane of a tile goes into one.
  zh: 每个结果由 {terms:,} 个元素归约而成，tile 的每个面归入一个结果。
by-columns:
  en: Each result is made of {terms:,} elements. The columns are kept, so whole rows are folded onto each other.
  zh: 每个结果由 {terms:,} 个元素归约而成。列方向不归约，所以整行整行地相互折叠。
shared:
  en: There are few results, so {members} cores share each. They exchange their totals through the workspace, with a SyncAll.
  zh: 结果很少，所以每个结果由 {members} 个核分担。它们通过 workspace 交换累积值，并用 SyncAll 同步。
one-pass:
  en: Each result needs {parts:,} tiles, which are folded into a running total in {passes} pass.
  zh: 每个结果需要 {parts:,} 个 tile，扫描 {passes} 遍即可累积完成。
passes:
  en: >-
    Each result needs {parts:,} tiles, which are not in UB together. What uses a total must wait until it is complete,
    so the stage takes {passes} passes over them.
  zh: 每个结果需要 {parts:,} 个 tile，它们不能同时放进 UB。用到累积值的计算必须等它完成，所以要扫描 {passes} 遍。
single:
  en: Each queue has one buffer instead of two, so that a core's part of a result stays in UB through all passes.
  zh: 每个队列只用一个缓冲区，这样一个核负责的那部分数据在各遍扫描中都能留在 UB 里。

# Calls and buffers
doing: {en: "({name}: {steps})", zh: "（对 {name}：{steps}）"}
step-transpose: {en: transpose, zh: 转置}
step-gather: {en: put in order, zh: 排序}
step-lookup: {en: look up, zh: 查表}
step-count: {en: count, zh: 生成序号}
step-widen: {en: widen, zh: 转成 float32}
step-repeat: {en: repeat, zh: 重复展开}
step-keep: {en: keep, zh: 保留}
step-narrow: {en: round, zh: 舍入}
step-weave: {en: put in order, zh: 排序}
step-copy: {en: "(copy {name})", zh: "（拷贝 {name}）"}
role-nothing: {en: nothing in this call, zh: 这次调用里为空}
role-scratch: {en: steps within one call, zh: 单次调用内部的中间值}
role-gap: {en: "nothing: a gap against bank conflicts", zh: 空隙：让后面的缓冲区落在不同的 bank}
role-tile: {en: "the tile of {names}", zh: "{names} 的 tile"}
role-table: {en: "Gather's offsets for {names}", zh: "{names} 的 Gather 偏移表"}
role-table-tile: {en: "the tile of {names}, and Gather's offsets", zh: "{names} 的 tile 和 Gather 偏移表"}

# Stages that scan, sort, scatter or multiply matrices
why-anchored:
  en: "The formula has {what}. Such an operation runs in one stage with the elementwise work around it."
  zh: "公式里有{what}。这样的运算和它前后的逐元素计算在同一个阶段里完成。"
scanned: {en: "{dim}, scanned", zh: "{dim}（扫描）"}
stored-anchor:
  en: "{name} comes from a scan, a sort, a scatter or a product that a later stage cannot repeat, so it goes through the workspace."
  zh: "{name} 来自扫描、排序、scatter 或矩阵乘，后面的阶段无法重算，所以经过 workspace。"
stored-for-cube:
  en: "The cube unit reads its operands from GM, so {name} goes through the workspace."
  zh: "Cube 单元从 GM 读取操作数，所以 {name} 经过 workspace。"
apart-anchor:
  en: It is apart from stage {stages}, since a scan, a sort, a scatter or a product has tiles of its own.
  zh: 它和阶段 {stages} 分开，因为扫描、排序、scatter 和矩阵乘各有自己的 tile。
