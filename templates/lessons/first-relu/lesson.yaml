title:
  en: A first ReLU
  zh: 第一个 ReLU
page:
  en: |
    An operator has two halves. The **host** code, in `op_host/`, runs on the CPU: it looks at the shape and
    decides how to cut up the work, which is called **tiling**. The **kernel**, in `op_kernel/`, runs on the NPU.

    Tensors live in **GM** (Global Memory), which is large, but out of reach of a core's vector unit. That unit works
    on **UB** (Unified Buffer), a small memory inside the core. So a kernel takes one **tile** at a time, in three steps:

        GM --CopyIn--> UB --Compute--> UB --CopyOut--> GM

    A queue hands the tile from one step to the next, and makes the later step wait until it is ready.

    A core also has a scalar unit, which runs ordinary C++: loops, offsets, `GetValue` and `SetValue`. It takes one
    element at a time, where the vector unit takes 64 floats in a cycle. Vector calls all look alike:

        Abs(dst, src, count);             // likewise Exp, Sqrt, Relu
        Add(dst, src0, src1, count);      // likewise Sub, Mul, Max
        Adds(dst, src, 1.0f, count);      // with a scalar; likewise Muls, Maxs

    ## Task

    This kernel computes `y = max(x, 0)` with a scalar loop, as some tutorials do. Its values are right, but it leaves
    the vector unit idle. In `op_kernel/relu_custom.cpp`, make `Compute` use a vector call.
  zh: |
    一个算子分为两半。**Host 侧**代码在 `op_host/` 下，运行在 CPU 上：它根据 shape 决定数据怎么切分，这一步叫 **Tiling**。**核函数**在 `op_kernel/` 下，运行在 NPU 上。

    张量存放在 **GM**（Global Memory）中。GM 容量大，但核里的矢量计算单元不能直接访问它，只能访问核内一块很小的存储：**UB**（Unified Buffer）。因此核函数每次只处理一小块数据（一个 **tile**），分搬入、计算、搬出三步：

        GM --CopyIn--> UB --Compute--> UB --CopyOut--> GM

    tile 通过队列从上一步交给下一步，队列会让下一步等到数据就绪再开始。

    核里还有标量计算单元，负责执行普通的 C++ 代码：循环、算偏移、`GetValue` 和 `SetValue`。它一次只处理一个元素，而矢量计算单元一个周期能处理 64 个 float。矢量接口的形式都差不多：

        Abs(dst, src, count);             // Exp、Sqrt、Relu 同理
        Add(dst, src0, src1, count);      // Sub、Mul、Max 同理
        Adds(dst, src, 1.0f, count);      // 带一个标量；Muls、Maxs 同理

    ## 任务

    这个核函数和某些教程一样，用标量循环计算 `y = max(x, 0)`。结果没错，但矢量计算单元一直闲着。请修改 `op_kernel/relu_custom.cpp` 中的 `Compute`，改用矢量接口。
hint:
  en: |
    The whole loop becomes one line. Its destination is `y`, its source is `x`, and it covers `count` elements.
    The page lists two calls that would do.
  zh: |
    整个循环可以换成一行：目的操作数是 `y`，源操作数是 `x`，元素个数是 `count`。讲义里列出的接口中，有两个都能做到。
answer:
  en: |
    One call handles the tile, and the scalar unit only has to issue it. `Maxs(y, x, 0.0f, count)` is as good.
  zh: |
    一次调用就处理完整个 tile，标量计算单元只需发出这条指令。写成 `Maxs(y, x, 0.0f, count)` 也可以。
