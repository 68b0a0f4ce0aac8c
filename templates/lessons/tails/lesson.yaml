title:
  en: Tails and alignment
  zh: 尾块与对齐
page:
  en: |
    UB is organised in **blocks of 32 bytes**: 8 floats, or 16 halves. `DataCopy` moves whole blocks only, and rounds
    any other count **down** without a word. Of 100 floats it moves 96.

    Rounding the count up is no cure: the copy then goes past the end of the tensor, and CopyOut overwrites whatever
    lies behind it. For the last, short tile (the **tail**), A2 and A3 chips have `DataCopyPad`, which counts **bytes**:

        // {bursts, bytes in each, source gap, destination gap, reserved}
        const DataCopyExtParams copy{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};

        DataCopyPad(local, global[offset], copy, DataCopyPadExtParams<float>());   // GM -> UB
        DataCopyPad(global[offset], local, copy);                                  // UB -> GM

    On the way in, it pads the last block of UB with arbitrary values. On the way out, it writes exactly the bytes asked
    for. Vector calls take any count, so `Compute` needs no change.

    ## Task

    The kernel in `op_kernel/relu_custom.cpp` is right only when the length is a multiple of 8. Make it right for any
    length, without touching a byte outside the tensors.
  zh: |
    UB 以 **32 字节的数据块**为单位组织，一块是 8 个 float 或 16 个 half。`DataCopy` 只能整块搬运，长度不是整块时会悄悄**向下**取整：让它搬 100 个 float，实际只搬 96 个。

    把长度向上取整也不行：这样会越过张量末尾，CopyOut 还会踩到后面的内存。对于最后那个较短的 tile（**尾块**），A2 和 A3 芯片提供了以**字节**为单位的 `DataCopyPad`：

        // {段数, 每段的字节数, 源间隔, 目的间隔, 保留字段}
        const DataCopyExtParams copy{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};

        DataCopyPad(local, global[offset], copy, DataCopyPadExtParams<float>());   // GM -> UB
        DataCopyPad(global[offset], local, copy);                                  // UB -> GM

    搬入时，它用任意值填满 UB 中的最后一块；搬出时，只写指定的字节数。矢量接口的元素个数不要求对齐，所以 `Compute` 不用改。

    ## 任务

    `op_kernel/relu_custom.cpp` 中的核函数只在长度是 8 的倍数时才正确。请让它支持任意长度，并且不访问张量之外的任何一个字节。
hint:
  en: |
    There are two copies, one in `CopyIn` and one in `CopyOut`, and both drop the tail. `DataCopyPad` takes four
    arguments into UB and three out of it, and its length is in bytes.
  zh: |
    `CopyIn` 和 `CopyOut` 里各有一次搬运，两处都会丢掉末尾的元素。`DataCopyPad` 搬入时有四个参数，搬出时有三个，长度的单位是字节。
answer:
  en: |
    `DataCopyPad` is right for whole tiles too, so the tail needs no branch of its own.
  zh: |
    `DataCopyPad` 同样适用于完整的 tile，所以不必为尾块单独写一个分支。
