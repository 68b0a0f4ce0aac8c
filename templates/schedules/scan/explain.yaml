# What `opgen explain` says about a stage that scans.
noun: {en: a scan, zh: 扫描}
purpose:
  en: It scans along one axis, with the elementwise work before and after that in the same tiles.
  zh: 它沿一个轴做扫描，扫描前后的逐元素计算都在同一个 tile 里完成。
along-rows:
  en: >-
    The axis runs along the rows of a tile, and a vector call cannot start one element later. So each row is cut into
    chunks of {chunk}, TransDataTo5HD turns them, and all are scanned side by side. Each chunk then takes in the
    total of those before it.
  zh: >-
    扫描轴沿着 tile 的行，而向量指令的操作数不能只错开一个元素。所以每行按 {chunk} 个元素一段切开，用
    TransDataTo5HD 转置后并排扫描，最后每段再合入它前面各段的总量。
down:
  en: >-
    The axis runs down the planes of a tile. Each plane takes in the one before it, then the one 2 before, then 4 and so
    on. For {rows:,} planes that is {steps}.
  zh: 扫描轴沿着 tile 的 {rows:,} 个平面。每个平面先合入前 1 个平面，再合入前 2 个、前 4 个，共 {steps}。
carried:
  en: The axis has {parts:,} tiles. A core takes its own in order, and carries the total from each to the next.
  zh: 这个轴共有 {parts:,} 个 tile。每个核按顺序处理自己的 tile，并把总量带到下一个。
shared:
  en: >-
    {members} cores share each axis, in {passes} passes. All but the last only find each core's total, which the later
    cores then start from.
  zh: 每个轴由 {members} 个核分担，共 {passes} 遍。除最后一遍外都只求各核的总量，后面的核再从它接着算。
role-totals: {en: the totals so far, zh: 到目前为止的总量}
role-tables: {en: "the chunks' totals, and Gather's tables", zh: 各段的总量和 Gather 的偏移表}
