# What `opgen explain` says about the skeletons for rows, long rows and columns.
about-rows:
  en: A tile is whole rows of one batch, as many as fit UB.
  zh: 一个 tile 是同一批里的若干整行，UB 放得下多少就取多少。
about-long_rows:
  en: A row that does not fit UB comes in parts, one after the other on the same core.
  zh: UB 放不下的行会分成几段，在同一个核上依次处理。
about-columns:
  en: One core takes a strip of columns from top to bottom, so its totals stay in UB until they are complete.
  zh: 每个列条带由一个核从上到下处理，所以累积值一直留在 UB 里，直到算完。
reaches: {en: How the maths gets it, zh: 计算时如何得到}
route-elements: {en: "its rows, through a queue", zh: 逐行经队列搬运}
route-row-values: {en: "a value for each row, through a queue", zh: 每行一个值，经队列搬运}
route-column-values: {en: "a value for each column, through a queue", zh: 每列一个值，经队列搬运}
route-total: {en: "a value for each result, which stays in UB from part to part", zh: 每个结果一个值，各段之间留在 UB 里}
route-kept: {en: "all of it stays in UB", zh: 整个留在 UB 里}
route-kept-of-batch: {en: "a batch's part stays in UB", zh: 当前批的部分留在 UB 里}
route-scalar: {en: as a scalar, zh: 作为标量}
route-scalar-of-batch: {en: "the batch's value, as a scalar", zh: 当前批的值，作为标量}
route-in-gm: {en: "as a GlobalTensor, for Fetch or Store", zh: 作为 GlobalTensor，用 Fetch 或 Store 访问}
holds-input: {en: "tiles of {names}", zh: "{names} 的 tile"}
holds-output: {en: "tiles of {names}", zh: "{names} 的 tile"}
holds-wide: {en: "{names} as float32", zh: "{names} 的 float32 形式"}
holds-kept: {en: "{names}, for many tiles", zh: "{names}，供多个 tile 使用"}
holds-total: {en: "{names}, until it is complete", zh: "{names}，直到算完"}
holds-fetch: {en: what Fetch brings in, zh: Fetch 搬入的数据}
holds-store: {en: what Store takes out, zh: Store 搬出的数据}
holds-work: {en: "free for the maths: a tile of floats", zh: 供计算使用：一个 tile 的浮点数}
holds-named: {en: "free for the maths: as many floats as the spec says", zh: 供计算使用：浮点数的个数由描述文件给出}
holds-result: {en: "free for the maths: a float for each result", zh: 供计算使用：每个结果一个浮点数}
