title:
  en: Scratch space without a heap
  zh: 没有堆，临时空间从哪来
page:
  en: |
    A kernel looks like C++, but a core has no heap and no standard library. There is no `new`, `malloc` or
    `std::vector`, and every function needs `__aicore__`. A host compiler accepts all of these, which is how they get
    into tutorials.

    A `LocalTensor` owns no memory: it is only an address in UB. All of UB is handed out by `TPipe`, once, in `Init`.
    Data that goes in or out needs a queue. For a value in between, there is `TBuf`:

        TBuf<TPosition::VECCALC> tempBuf_;                     // a member
        pipe.InitBuffer(tempBuf_, bytes);                      // in Init
        LocalTensor<float> temp = tempBuf_.Get<float>();       // in Compute

    A `TBuf` is never freed, and it counts against the UB budget. Unlike a queue it makes nothing wait, so it suits
    vector calls and not copies. Between two vector calls that depend on each other stands `PipeBarrier<PIPE_V>()`.

    ## Task

    `op_kernel/leaky_relu_custom.cpp` computes `y = max(x, 0) + 0.25 * min(x, 0)`, and takes the room for its second
    term from `new`. Make it a kernel that the chip can run.
  zh: |
    核函数看起来是 C++，但核上没有堆，也没有标准库：不能用 `new`、`malloc` 和 `std::vector`，每个函数还都要加 `__aicore__`。这些写法在 Host 侧的编译器上都能通过，所以才会混进教程里。

    `LocalTensor` 本身不拥有内存，它只是 UB 上的一个地址。UB 全部由 `TPipe` 在 `Init` 中一次性分配。需要搬入搬出的数据用队列，中间结果则用 `TBuf`：

        TBuf<TPosition::VECCALC> tempBuf_;                     // 成员变量
        pipe.InitBuffer(tempBuf_, bytes);                      // 在 Init 中
        LocalTensor<float> temp = tempBuf_.Get<float>();       // 在 Compute 中

    `TBuf` 不需要释放，但同样占用 UB 预算。它不像队列那样带同步，所以适合矢量计算，不适合搬运。两条有依赖的矢量指令之间要加 `PipeBarrier<PIPE_V>()`。

    ## 任务

    `op_kernel/leaky_relu_custom.cpp` 计算 `y = max(x, 0) + 0.25 * min(x, 0)`，其中第二项的临时空间是用 `new` 申请的。请把它改成芯片能运行的核函数。
hint:
  en: |
    Deleting `new` is not enough, since `negative` then has no memory behind it. Add the three lines from the page, with
    room for `tiling.tileLength` floats, and drop the `delete`.
  zh: |
    只删掉 `new` 还不够，那样 `negative` 背后就没有内存了。把讲义里的三行分别加到对应位置，大小取 `tiling.tileLength` 个 float，再去掉 `delete`。
answer:
  en: |
    The buffer is set aside once and serves every tile. Here one could also work in place in `x`, or call `LeakyRelu`.
  zh: |
    这块缓冲区只申请一次，所有 tile 共用。就本题而言，也可以直接在 `x` 上原地计算，或者调用 `LeakyRelu`。
