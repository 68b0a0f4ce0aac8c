# What `opgen explain` says about one run of elements.
name-flat: {en: flat, zh: 一维平铺}
one-run:
  en: The dims make no difference to the kernel, which sees one run of {elements}.
  zh: 核函数不关心有几维，它看到的只是连续的 {elements}。
why-one-shape:
  en: The formula is elementwise and its tensors have one shape, so this kernel has only the flat schedule.
  zh: 公式是逐元素的，各张量的 shape 又相同，所以这个核函数只有一维平铺这一种调度。
why-skeleton:
  en: The spec has no formula, so the kernel is a skeleton, which has only the flat schedule.
  zh: 算子描述里没有公式，生成的核函数只是骨架，只有一维平铺这一种调度。
why-scalars:
  en: "A scalar is read once on each core, and Duplicate fills a tile with it: {names}."
  zh: "{names} 是标量，每个核只读一次，再用 Duplicate 填满 tile。"
flat-split:
  en: >-
    A core's share is {share:,} elements, rounded up to a multiple of {align} so that every copy is aligned. UB has room
    for a tile of {most:,}, and cutting a share evenly gives tiles of {tile:,}. The tail is whatever is left.
  zh: 每个核分到 {share:,} 个元素（向上取整到 {align} 的倍数，保证搬运地址对齐）。UB 最多放得下 {most:,} 个元素的 tile，均分后每个 tile 为 {tile:,} 个，剩下的是尾块。
two-tiles:
  en: One tile would fit, but two let copying and computing overlap.
  zh: 一个 tile 本来就放得下，切成两个是为了让搬运和计算重叠。
elements-each: {en: Elements each, zh: 每核元素数}
last-tile: {en: Last tile, zh: 最后一个 tile}
do-fill: {en: "(fill a tile with {name})", zh: "（用 {name} 填满 tile）"}
