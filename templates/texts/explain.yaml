# What `opgen explain` says, in the terminal and on its page. Each schedule has more in its own folder.
core: {en: "{n} core", zh: "{n} 个核"}
cores: {en: "{n} cores", zh: "{n} 个核"}
element: {en: "{n} element", zh: "{n} 个元素"}
elements: {en: "{n:,} elements", zh: "{n:,} 个元素"}
tile: {en: "{n} tile", zh: "{n} 个 tile"}
tiles: {en: "{n:,} tiles", zh: "{n:,} 个 tile"}
step: {en: "{n} step", zh: "{n} 步"}
steps: {en: "{n:,} steps", zh: "{n:,} 步"}

# The head
title: {en: "{op} on {chip}", zh: "{op} 在 {chip} 上的执行方案"}
schedule: {en: Schedule, zh: 调度方式}
keyed: {en: "{mode}, tiling key {key}", zh: "{mode}，TilingKey 为 {key}"}
block-dim: {en: Cores (block dim), zh: 核数（blockDim）}
cube-dim: {en: Cube cores (block dim), zh: Cube 核数（blockDim）}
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

# The schedule
section-schedule: {en: The schedule and why, zh: 为什么选这种调度}

# Cores and tiles
section-split: {en: Cores and tiles, zh: 多核与 tile 切分}
why-cores:
  en: A core is worth launching for every {least:,} elements, and {chip} has {most}. The split below takes {cores}.
  zh: 每 {least:,} 个元素才值得多启动一个核，{chip} 共有 {most} 个。按下面的切分，实际启动 {cores}。
empty:
  en: There are no elements, but a launch needs at least one core. It finds nothing to do.
  zh: 张量是空的，但下发时至少要有一个核，它启动后无事可做。
which-cores: {en: Cores, zh: 核}
tiles-each: {en: Tiles each, zh: 每核 tile 数}
steps-each: {en: Loop steps each, zh: 每核循环步数}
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
calls-of-a-move:
  en: Between its copies, the library's Move makes these calls for each tile.
  zh: 在搬入和搬出之间，库里的 Move 对每个 tile 做这些调用。
calls-in-passes:
  en: >-
    Each pass makes its own calls for every tile, and then the next starts. Barriers are left out, as are branches that
    the attributes do not take.
  zh: 每一遍扫描都对每个 tile 执行属于这一遍的调用，然后才开始下一遍。这里略去了 PipeBarrier，以及当前属性不会走到的分支。
tile-calls:
  en: >-
    A call that takes `tile` is a function in op_kernel/lib, made of several vector calls. It knows where the rows and
    their padding lie, and ends with a barrier.
  zh: 以 `tile` 为参数的调用是 op_kernel/lib 里的函数，由若干条矢量指令组成。它知道各行及其填充数据的位置，并以 PipeBarrier 结束。
placeholders:
  en: These placeholders stand where the maths will go. The figures below are theirs, not those of the finished kernel.
  zh: 下面是占位代码，等着换成真正的计算。后面的数字都针对占位代码，不代表写完后的核函数。
no-calls:
  en: The skeleton has no outputs, so it makes no calls yet.
  zh: 这个骨架没有输出，所以暂时没有任何调用。
parameters:
  en: "In {function} a tensor's name stands for a buffer, which also holds other values while it is free: {views}."
  zh: 在 {function} 里，张量的名字代表一块缓冲区，空闲时也会借来存放中间结果：{views}。
parameters-again: {en: "In {function}: {views}.", zh: "在 {function} 里：{views}。"}
words:
  en: The vector unit has no int64 arithmetic. So such a value is two tiles of int32, its high and its low words.
  zh: 矢量单元不支持 int64 运算，所以一个 int64 值拆成两个 int32 的 tile，分别存放高位和低位。
for-what: {en: For, zh: 用途}
call: {en: Call, zh: 调用}
basic-calls: {en: "{n} basic calls", zh: "{n} 次基础调用"}
gate: {en: "(wait for the end of pass {number})", zh: "（等第 {number} 遍扫描结束）"}
do-widen: {en: "(widen {name} to float32)", zh: "（把 {name} 转成 float32）"}
do-narrow: {en: "(round {name} to its dtype)", zh: "（把 {name} 舍入到输出类型）"}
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
role-kept: {en: "{names}, for many tiles", zh: "供多个 tile 使用的 {names}"}
role-work: {en: intermediate values, zh: 中间结果}
role-mask: {en: "conditions, a bit each", zh: 条件掩码，每个元素一比特}
role-total: {en: a reduction's totals, zh: 归约的累积值}
role-result: {en: values made from totals, zh: 由归约结果算出的值}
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
not-asked:
  en: The launch was not timed, as asked.
  zh: 按照要求，没有估算耗时。
not-timed:
  en: "The launch was not timed, since its project could not run on the CPU model. {reason}"
  zh: "工程没能在 CPU 模型上运行，所以没有估算耗时。{reason}"
too-large:
  en: "The launch was not timed, since its tensors have more than {most:,} elements in all."
  zh: "各张量的元素总数超过 {most:,}，所以没有估算耗时。"
caveat:
  en: >-
    This is an estimate, and nothing was measured. The generated code ran on the CPU model, whose clock comes within 15%
    of {within} of the {rows} published times that it was not fitted to.
  zh: 以下只是估算，没有经过任何实测。它来自生成的代码在 CPU 模型上的运行；在未参与拟合的 {rows} 个公开耗时里，模型的时钟有 {within} 个误差不超过 15%。
unsupported:
  en: "No published figure supports the cost of: {names}."
  zh: "以下各项的开销没有公开数据支持：{names}。"
part: {en: Part of the longest chain, zh: 最长依赖链的环节}
part-launch: {en: Launch, zh: 启动}
part-bandwidth: {en: Shared bandwidth, zh: 共享带宽}
part-transfer: {en: The core's own copies, zh: 本核的搬运}
part-latency: {en: Latency of copies, zh: 搬运延迟}
part-vector: {en: Vector, zh: 矢量计算}
part-scalar: {en: Scalar, zh: 标量计算}
part-cube: {en: Cube, zh: 矩阵计算}
part-sync: {en: Flags and SyncAll, zh: 同步}
longest-waits: {en: Longest waits, zh: 等待最久的代码行}
pipe: {en: Pipe, zh: 流水线}
traffic: {en: "It reads {read} and writes {written}.", zh: "共读 {read}，写 {written}。"}
bottleneck-launch:
  en: The bottleneck is the launch. It takes longer than copying or computing, so tuning the kernel would gain little.
  zh: 瓶颈在启动开销。它比搬运和计算都费时，优化核函数的收益有限。
bottleneck-bandwidth:
  en: The bottleneck is memory. Moving fewer bytes would help, by a narrower dtype or by fusing operators.
  zh: 瓶颈在搬运。想更快就要少搬数据，比如改用更窄的数据类型，或者把相邻算子融合。
bottleneck-transfer:
  en: The bottleneck is memory, as each core copies. Longer bursts or more cores would help.
  zh: 瓶颈在各核自己的搬运。想更快就要加长每段连续数据，或者多用几个核。
bottleneck-latency:
  en: The bottleneck is memory, as cores wait for copies that nothing overlaps. Fewer and larger copies would help.
  zh: 瓶颈在搬运延迟：等数据的时候没有别的事可做。想更快就要减少搬运次数、加大每次的数据量。
bottleneck-vector:
  en: The bottleneck is the vector unit. Fewer or cheaper calls would help.
  zh: 瓶颈在矢量计算。想更快就要减少调用次数，或者换用更便宜的指令。
bottleneck-scalar:
  en: The bottleneck is the scalar unit, which issues every call. Fewer and longer calls would help.
  zh: 瓶颈在标量单元，每次调用都由它发射。想更快就要减少调用次数、加大每次的长度。
bottleneck-cube:
  en: The bottleneck is the cube unit, so the copies keep up with it.
  zh: 瓶颈在矩阵计算，说明搬运跟得上。
bottleneck-sync:
  en: The bottleneck is synchronisation. Fewer flags and SyncAlls would help.
  zh: 瓶颈在同步。想更快就要减少同步标志和 SyncAll。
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
  en: Core 0 takes {steps}. Its estimated timeline follows, for at most the first {shown}.
  zh: 核 0 一共要走 {steps}。下面是估算的时间线，最多画出开头 {shown} 步。
timeline-of-cube:
  en: >-
    The estimated timeline of cube core 0 follows, for at most its first {shown} Mmads. CopyIn counts tiles in L1, Split and
    Compute those in L0, and CopyOut blocks.
  zh: 下面是 Cube 核 0 的估算时间线，最多画到第 {shown} 次 Mmad。CopyIn 的编号是 L1 的 tile，Split 和 Compute 的是 L0 的 tile，CopyOut 的是结果块。
timeline-first-stage: {en: It ends with the first stage that runs., zh: 时间线只画到第一个实际执行的阶段结束。}
timeline-shifted:
  en: Each pipe numbers its own work, so the copy of a kept input, or a pass that writes nothing, shifts their numbers.
  zh: 各流水线分别给自己的工作编号，所以搬入常驻的输入，或者某一遍不写出数据，都会让编号错开。
no-copy-out:
  en: It writes nothing in these steps, since its results are not complete yet.
  zh: 这几步里结果还没算完，所以没有 CopyOut。
timeline-1: {en: "Single buffers: {time} (estimate)", zh: "单缓冲：{time}（估算）"}
timeline-2: {en: "Double buffers: {time} (estimate)", zh: "双缓冲：{time}（估算）"}
picture-timeline:
  en: The pipes of core 0, as `opgen run --trace` has them. Numbers count tiles, and a thin bar is a wait.
  zh: 核 0 的各条流水线，与 `opgen run --trace` 给出的相同。数字是 tile 的序号，细条表示等待。
tip-launch: {en: The core has not started yet, zh: 核还没有启动}
tip-bar:
  en: "{calls}\nfrom {source}\nestimate: starts at {start}, takes {time}"
  zh: "{calls}\n始于 {source}\n估算：{start} 时开始，耗时 {time}"
tip-wait:
  en: "{calls} waits\n{source}\nestimate: starts at {start}, takes {time}"
  zh: "{calls} 在等待\n{source}\n估算：{start} 时开始，耗时 {time}"

# The memories of a cube core
memory: {en: Memory, zh: 存储}
copies: {en: Copies, zh: 份数}
capacity: {en: Capacity, zh: 容量}
picture-cube:
  en: >-
    Above: the tiles of one block. Each Mmad takes one slice of K, the dark one, from both tiles in L1, and adds their
    product to the sums in L0C. Below: how full each memory is. The pale tile is loaded while the other is used.
  zh: 上：一个结果块的各级 tile。每次 Mmad 从 L1 的两个 tile 里各取 K 的一片（深色），把它们的乘积累加到 L0C。下：各级存储的占用，深色的一份在用时，浅色的一份在加载。
picture-cube-text:
  en: Each Mmad takes one slice of K (#) from both tiles in L1, and adds their product to L0C.
  zh: 每次 Mmad 从 L1 的两个 tile 里各取 K 的一片（#），把它们的乘积累加到 L0C。

# The sides of a sort, a scatter or a product
side: {en: Side, zh: 哪一侧}
role-given: {en: what this side has computed, zh: 这一侧算出的值}
merged-dims: {en: Merged dims, zh: 合并后的维度}
a-tile: {en: A tile, zh: 每个 tile}
