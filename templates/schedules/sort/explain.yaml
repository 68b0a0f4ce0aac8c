# What `opgen explain` says about a stage that sorts.
noun: {en: a sort or a top-k, zh: 排序或 top-k}
purpose:
  en: It sorts along the last axis, and keeps the first k of each row.
  zh: 它沿最后一个轴排序，并保留每行的前 k 个。
about-sides:
  en: >-
    The stage has two sides, each with tiles and elementwise work of its own: the source gives the values to sort, and the
    result takes the sorted ones. Offsets and strides count elements.
  zh: 这个阶段有两侧，各有自己的 tile 和逐元素计算：“源”给出待排序的值，“结果”处理排好的值。偏移和步长以元素计。
side-source: {en: source, zh: 源}
side-result: {en: result, zh: 结果}
in-a-tile:
  en: >-
    Sort32 puts each 32 elements in order, and {merges} levels of MrgSort join four runs at a time, of which only the
    first {kept:,} go on. A tile with NaN, or with integers beyond 2^24, first takes further sorts.
  zh: >-
    Sort32 把每 32 个元素排好，再用 {merges} 层 MrgSort 每次归并四段，每段只保留前 {kept:,} 个。含有 NaN 或超过 2^24
    的整数的 tile 要先多排几次。
selects:
  en: >-
    A row is longer than a tile, so it takes {rounds} rounds, of {lengths} elements. Each tile leaves its first k in the
    workspace for the next round, and a SyncAll stands between two rounds.
  zh: 一行比一个 tile 长，所以分 {rounds} 轮，各处理 {lengths} 个元素。每个 tile 把前 k 个留在 workspace 给下一轮，两轮之间有一次 SyncAll。
merges:
  en: >-
    A row is longer than a tile, and k is more than half of one. So {rounds} rounds sort the tiles and merge them in pairs,
    through the workspace. A binary search finds what goes into each tile, so all cores share every round.
  zh: 一行比一个 tile 长，且 k 超过 tile 的一半，所以用 {rounds} 轮先排序各 tile，再经 workspace 两两归并。二分查找确定每个 tile 的来源，所以每轮都由所有核分担。
why-these-cores:
  en: A core is worth launching for {least} elements to sort. The first round takes {cores}.
  zh: 每 {least} 个待排序元素值得启动一个核。第一轮使用 {cores}。
do-rank: {en: sort the rows, zh: 对各行排序}
role-records: {en: "keys, before and after a merge", zh: 归并前后的键及其位置}
role-best: {en: the first values of each row, zh: 每行排在前面的值}
role-places: {en: where along its row each element stands, zh: 每个元素在行内的位置}
role-candidates: {en: the values of a later round, zh: 后续各轮的值}
