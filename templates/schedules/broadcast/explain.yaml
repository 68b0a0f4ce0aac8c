# What `opgen explain` says about a kernel that can broadcast.
name-broadcast: {en: broadcast, zh: 广播}
why-equal:
  en: This kernel can broadcast, but here all the dims merge into one. So tiling takes the simpler, flat schedule.
  zh: 这个核函数支持广播，但这里所有维度都能合并成一维，所以 Tiling 选了更简单的一维平铺。
why-broadcast:
  en: >-
    Not every tensor has every dim of the space ({names}), so one offset cannot serve them all, and tiling takes the
    broadcast schedule. It cuts the space into boxes, and repeats data in UB, never in GM.
  zh: "{names} 缺少迭代空间的某些维度，各张量不能共用一个偏移，所以 Tiling 选了广播调度：把空间切成小块，数据只在 UB 里展开，不在 GM 里复制。"
