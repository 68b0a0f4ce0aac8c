title:
  en: The UB budget and double buffering
  zh: UB 预算与双缓冲
page:
  en: |
    On an Ascend910B2, each core has **192 KiB** of UB, and library calls use the top 8 KiB as scratch space. All of a
    kernel's buffers must fit in the rest. `InitBuffer` does not check that on the chip.

    Copying in, computing and copying out are done by three units, which can work at once. With one buffer in each queue,
    a unit must wait until the next has finished with it. With two, which is **double buffering**, it can start on the
    next tile:

        CopyIn    [1][2][3][4]
        Compute      [1][2][3][4]
        CopyOut         [1][2][3][4]

    The price is twice the UB. Small tiles are no way out, since a copy reaches full bandwidth only from about 16 KiB.
    So tiling asks how much UB there is, and divides it among the buffers:

        uint64_t ubBytes = 0;
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

    ## Task

    `op_host/relu_custom.cpp` asks for tiles of 512 KiB, a figure found in tutorials. Choose a tile of 16 KiB or more
    that fits. Keep both queues, with two buffers in each.
  zh: |
    Ascend910B2 的每个核只有 **192 KiB** 的 UB，其中最高的 8 KiB 是库接口的临时空间。核函数的所有缓冲区都必须放进剩下的部分，而在芯片上，`InitBuffer` 并不检查这一点。

    搬入、计算、搬出由三个不同的单元完成，它们可以同时工作。如果每个队列只有一块缓冲区，前一个单元就得等后一个用完它；有两块，就可以先处理下一个 tile。这就是**双缓冲**（Double Buffer）：

        CopyIn    [1][2][3][4]
        Compute      [1][2][3][4]
        CopyOut         [1][2][3][4]

    代价是 UB 用量翻倍。把 tile 切得很小也不是办法，因为单次搬运要达到 16 KiB 左右才能跑满带宽。所以 Tiling 函数应当先查询 UB 的大小，再分给各块缓冲区：

        uint64_t ubBytes = 0;
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

    ## 任务

    `op_host/relu_custom.cpp` 把 tile 设成了 512 KiB，这个数字在一些教程里能见到。请选一个放得下、又不小于 16 KiB 的 tile。两个队列都要保留，每个队列仍是两块缓冲区。
hint:
  en: |
    Count the buffers in the kernel's `Init`: queues times `BUFFER_NUM`. Take 8 KiB off UB, divide by that count, and
    round down to 32 bytes. `tileLength` counts floats, not bytes.
  zh: |
    先数一数核函数的 `Init` 申请了几块缓冲区：队列数乘以 `BUFFER_NUM`。从 UB 中减去 8 KiB，除以块数，再向下取整到 32 字节。注意 `tileLength` 的单位是 float 的个数，不是字节。
answer:
  en: |
    Four buffers share what is left of UB, which gives tiles of nearly 46 KiB. Since the size comes from the platform,
    the same code suits a chip with another UB.
  zh: |
    四块缓冲区平分剩余的 UB，每个 tile 接近 46 KiB。UB 的大小是向平台查询得到的，所以换一种芯片，这段代码照样适用。
