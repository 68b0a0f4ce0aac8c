# What `opgen explain` says about rows and columns.
name-rows: {en: rows, zh: 按行}
name-long rows: {en: long rows, zh: 按行，长行多遍扫描}
name-packed rows: {en: packed rows, zh: 按行，窄行紧密排列}
name-columns: {en: columns, zh: 按列}
name-long columns: {en: long columns, zh: 按列，长列多遍扫描}
name-packed columns: {en: packed columns, zh: 按列，窄行紧密排列}
name-long packed columns: {en: long packed columns, zh: 按列，窄行紧密排列并多遍扫描}
grid:
  en: The kernel sees its tensors as [batches, rows, columns], here {dims}.
  zh: 核函数把张量看成 [批, 行, 列]，这里是 {dims}。
grid-split:
  en: A tile is {tile}, which makes {tiles}. Each core takes the same number of them, and the last one what is left.
  zh: 每个 tile 的形状是 {tile}，共 {tiles}。各核分到的个数相同，剩下的归最后一个核。
padding:
  en: >-
    In UB every row must start on a block of 32 bytes, so its {columns:,} elements take the room of {padded:,}. The
    padding is computed on, but never reduced or copied out.
  zh: UB 里每一行都必须从 32 字节的数据块开始，所以一行的 {columns:,} 个元素要占 {padded:,} 个的位置。填充部分会参与逐元素计算，但不会被归约，也不会被搬出。
abreast:
  en: The tile's {batches} batches lie side by side, so that one call takes a row of each. Its pitch is {pitch:,}.
  zh: tile 里的 {batches} 个批并排放置，一次调用就能处理每个批的一行。相邻两行相隔 {pitch:,} 个元素。
why-rows:
  en: The last {length:,} elements are reduced. So tiling takes the rows schedule, in which each row of a tile gives one result.
  zh: 末尾的 {length:,} 个元素被归约，所以 Tiling 选了按行调度：tile 的每一行得到一个结果。
why-columns:
  en: >-
    Other dims follow the {length:,} elements that are reduced. So tiling takes the columns schedule, in which rows are
    folded onto each other and each column gives one result.
  zh: 被归约的 {length:,} 个元素后面还有别的维度，所以 Tiling 选了按列调度：行与行合并，每一列得到一个结果。
why-broadcast:
  en: >-
    Each input has a value for every element, every row or every column. So tiling takes the rows schedule, and nothing
    is expanded in GM.
  zh: 每个输入要么逐元素取值，要么每行或每列一个值，所以 Tiling 选了按行调度，不需要在 GM 里展开任何张量。
why-packed:
  en: >-
    A row of {columns:,} is shorter than a burst of 128 bytes. So the rows stay packed as they are in GM, and one burst
    moves a tile.
  zh: 每行只有 {columns:,} 个元素，不足一次 128 字节的搬运。所以各行保持 GM 里的紧密排列，整个 tile 一次搬完。
why-tables:
  en: Where strides cannot reach the elements that belong together, Gather finds them, by tables that each core builds once.
  zh: 靠步长取不到相互对应的元素时，就用 Gather 来找，所需的偏移表每个核只建一次。
why-one-pass:
  en: Each result needs {parts}, which are not in UB together. They are folded into a running total, so each is read once.
  zh: 每个结果要用到 {parts}，UB 里同时放不下。它们被依次并入一个累积值，所以各自只读一遍。
why-whole:
  en: All that goes into a result fits one tile, so the formula runs straight through, and the data is read once.
  zh: 一个结果所需的数据放得进一个 tile，所以公式可以一次算到底，数据只读一遍。
why-passes:
  en: >-
    Each result needs {parts}, which are not in UB together. What uses a total must wait until it is complete, so it
    comes in a further pass, which reads them again.
  zh: 每个结果要用到 {parts}，UB 里同时放不下。用到累积值的计算要等它算完，所以放到下一遍扫描，重新读入数据。
why-shared:
  en: >-
    There are too few results to keep the cores busy, so {cores} cores share the parts of each. They exchange their totals
    through the workspace, and wait for each other in SyncAll.
  zh: 结果太少，各核分不满，所以每个结果由 {cores} 个核分担。它们通过 workspace 交换部分结果，并用 SyncAll 同步。
why-single:
  en: The queues have one buffer each, since a whole row then fits.
  zh: 每个队列只用一块缓冲区，这样整行才放得下。
why-kept:
  en: "Many tiles need the same values of {names}, so these stay in UB and are copied in only when they change."
  zh: 许多 tile 用到的是 {names} 的同一组值，所以让它们常驻 UB，只在变化时才重新搬入。
why-kept-parts:
  en: "Each tile needs another part of {names}, which is therefore copied in with it."
  zh: 每个 tile 用到的是 {names} 的不同部分，所以这部分随 tile 一起搬入。
do-expand: {en: "(fill the tile with {name})", zh: "（用 {name} 填满 tile）"}
role-scratch: {en: work space for rows and columns, zh: 按行、按列运算的临时空间}
role-tables: {en: "work space, and the tables for Gather", zh: 临时空间，以及 Gather 的偏移表}
