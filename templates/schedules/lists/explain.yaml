# What `opgen explain` says about a formula on lists.
member: {en: "{n} member", zh: "{n} 个成员"}
members: {en: "{n} members", zh: "{n} 个成员"}
name-lists: {en: lists, zh: 逐成员处理}
list-member: {en: Member, zh: 成员}
shape: {en: Shape, zh: 形状}
holds-list: {en: a list of the members below, zh: 张量列表，成员见下表}
holds-shared: {en: "one element, which all members share", zh: 单个元素，所有成员共用}
holds-results: {en: "a list, with one result for each member", zh: 张量列表，每个成员一个结果}
member-runs:
  en: The lists have {members}, with {elements} in all. The kernel sees each as one run, whatever its dims.
  zh: 列表有 {members}，合计 {elements}。核函数不关心维度，把每个成员都看作连续的一段。
why-lists:
  en: The formula applies to each member of the lists. One launch takes them all, so a small member costs no launch of its own.
  zh: 公式分别作用于列表的每个成员。所有成员在一次下发中处理完，小成员不必单独付出启动开销。
why-reduced-lists:
  en: >-
    The formula reduces each member of the lists as a whole. One launch takes them all, and each member is in turn one
    long row for the reducer.
  zh: 公式把列表的每个成员各自整体归约。所有成员在一次下发中处理完，每个成员依次作为一长行交给归约器。
end-to-end:
  en: The members count as lying end to end, each padded to a multiple of {align}. No tile reaches from one into the next.
  zh: 各成员视为首尾相接，每个补齐到 {align} 的倍数。一个 tile 不会跨越两个成员。
owned-members:
  en: >-
    All cores share a large member, and exchange their totals through the workspace, with a SyncAll. A small one goes
    whole to the core that has the least work so far.
  zh: 大成员由所有核分担，通过 workspace 交换部分结果，并用 SyncAll 同步。小成员整个交给当前任务最少的核。
tile-length: {en: Tile length, zh: tile 长度}
