title:
  en: Many cores
  zh: 多核并行
page:
  en: |
    An Ascend910B2 has 48 vector cores, and an Ascend910B4 has 40. Tiling asks the platform how many there are, and
    says with `SetBlockDim` how many to launch.

    Every core then runs **the same kernel with the same arguments**. Only `GetBlockIdx()` differs: 0 on the first
    core, 1 on the next, and so on. From it, each core must work out which part of the tensor is its own.

    The shares rarely come out even. With `totalLength` 1000 and `coreLength` 24:

        core       0        1       ...    40          41
        elements   0..23    24..47  ...    960..983    984..999   <- only 16

    Nothing stops a core from writing another's elements, or from going past the end of the tensor. The chip would
    carry on; the model stops and names the line. It runs the cores in a shuffled order, so any may be the first to fail.

    ## Task

    The host now launches many cores, but all of them work on the start of the tensor. In `Init` of
    `op_kernel/relu_custom.cpp`, give each core its own `start` and `length_`.
    The lengths in this lesson are still multiples of 8.
  zh: |
    Ascend910B2 有 48 个矢量核，Ascend910B4 有 40 个。Tiling 函数向平台查询核数，再用 `SetBlockDim` 指定启动几个核。

    每个核运行的都是**同一个核函数，参数也完全相同**，唯一的区别是 `GetBlockIdx()`：第一个核返回 0，第二个返回 1，依此类推。每个核都要据此算出张量的哪一段归自己。

    数据很少能正好均分，最后一个核（**尾核**）往往分得少一些。例如 `totalLength` 为 1000、`coreLength` 为 24 时：

        核         0        1       ...    40          41
        元素       0..23    24..47  ...    960..983    984..999   <- 只有 16 个

    一个核写了别的核的元素，或者越过了张量的末尾，芯片都不会阻止；模型则会停下来，并指出是哪一行。模型会打乱各核的执行顺序，所以最先出错的可能是任何一个核。

    ## 任务

    Host 侧现在启动了多个核，但它们处理的都是张量开头的那一段。请修改 `op_kernel/relu_custom.cpp` 中的 `Init`，给每个核算出自己的 `start` 和 `length_`。本课的长度仍然都是 8 的倍数。
hint:
  en: |
    Before core `GetBlockIdx()` come that many full shares of `tiling.coreLength`. Its own share is a full one, unless
    fewer elements than that lie between `start` and `tiling.totalLength`. The file has a function `Smaller`.
  zh: |
    本核前面有 `GetBlockIdx()` 个核，每个都分到了 `tiling.coreLength` 个元素。本核也分这么多，除非从 `start` 到 `tiling.totalLength` 已经不够一份。文件里有现成的 `Smaller` 函数。
answer:
  en: |
    The offset keeps the cores apart, and the shorter last share keeps them inside the tensor. The subtraction cannot
    wrap, because tiling launches only cores that have work.
  zh: |
    偏移让各核互不重叠，缩短尾核的长度则避免了越界。这里的无符号减法不会回绕，因为 Tiling 只启动分得到数据的核。
