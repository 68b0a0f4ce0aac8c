# What `opgen explain` says about a stage that multiplies matrices.
noun: {en: a matrix product, zh: 矩阵乘}
purpose:
  en: It multiplies two matrices on the cube cores.
  zh: 它在 Cube 核上做矩阵乘。
about-sides:
  en: >-
    The vector cores finish the result, tile by tile. Offsets and strides count elements, and a stride of 0 is a
    broadcast.
  zh: Vector 核逐个 tile 完成对结果的后续计算。偏移和步长以元素计，步长为 0 表示广播。
side-result: {en: result, zh: 结果}
block: {en: "{n} block", zh: "{n} 块"}
blocks: {en: "{n:,} blocks", zh: "{n:,} 块"}
cut:
  en: The result is cut into {blocks} of up to {m} x {n}. The sums of a block stay in L0C until it is complete.
  zh: 结果切成 {blocks}，每块最大 {m} x {n}。一个块的累加和一直留在 L0C 里，直到算完。
stretches:
  en: >-
    K is {k:,}. A tile in L1 takes up to {depth} of it, and a tile in L0A or L0B up to {base}. These memories hold two
    tiles of each operand, so one is loaded while the other is used.
  zh: K 为 {k:,}。L1 里的 tile 最多取其中 {depth}，L0A 和 L0B 里的最多取 {base}。这些存储里每个操作数都有两个 tile，一个在用时另一个在加载。
direct:
  en: Nothing follows the product, so Fixpipe writes it to its tensor, and the vector cores have no work.
  zh: 乘积之后没有别的计算，所以 Fixpipe 直接把它写到张量里，Vector 核没有工作。
ring:
  en: >-
    Sums cannot go from L0C to UB. So each cube core writes its blocks to {slots} slots in the workspace in turn, and its two
    vector cores each finish half of the rows, {rows} at a time, while it computes the next block.
  zh: 累加和不能从 L0C 直接到 UB。所以每个 Cube 核把结果块轮流写到 workspace 的 {slots} 个槽位里，它的两个 Vector 核各处理一半的行，每次 {rows} 行，同时它已经在算下一个块。
why-these-cores:
  en: The blocks go to {cores} of the {most} cube cores in turn.
  zh: 这些块轮流分给 {most} 个 Cube 核中的 {cores} 个。
cube-calls:
  en: "A cube core takes four steps: the first for each tile in L1, the next two for each in L0, and the last for each block."
  zh: Cube 核的工作分四步：第一步对 L1 的每个 tile 执行，中间两步对 L0 的每个 tile 执行，最后一步对每个结果块执行。
vector-calls:
  en: Its vector cores make the other calls, for each tile of the block.
  zh: 其余调用由它的 Vector 核对块中的每个 tile 执行。
matrix: {en: Matrix, zh: 矩阵}
in-gm: {en: Tensor, zh: 张量}
pitch: {en: Row pitch, zh: 行距}
way-to-l0: {en: From L1 to L0, zh: 从 L1 到 L0}
along-k: {en: "moved, as its rows run along K", zh: 行沿着 K，直接搬运}
across-k: {en: "turned, as its rows run across K", zh: 行不沿着 K，搬运时转置}
do-DataCopy: {en: "DataCopy: GM to L1, as fractals", zh: DataCopy：从 GM 到 L1，排成分形}
do-LoadData: {en: "LoadData: L1 to L0A and L0B", zh: LoadData：从 L1 到 L0A 和 L0B}
do-Mmad: {en: "Mmad: add to the sums in L0C", zh: Mmad：累加到 L0C}
do-Fixpipe: {en: "Fixpipe: L0C to GM, as rows", zh: Fixpipe：从 L0C 到 GM，还原成行}
role-sums: {en: the sums from the cube core, zh: 来自 Cube 核的累加和}
