title:
  en: Dtypes and accuracy
  zh: 数据类型与精度
page:
  en: |
    The kernel is compiled once for each dtype that the operator lists, with `DTYPE_X` naming the type of `x`.

        dtype       in C++        digits    largest     arithmetic on A2 and A3
        float32     float         7         3.4e38      yes
        float16     half          3         65504       yes
        bfloat16    bfloat16_t    2         3.4e38      none

    Each vector call rounds its result to the type of its tensors. In float16, a value on the way can overflow although
    the input and the answer both fit. So the usual way is to widen to float, compute, and round **once** at the end:

        Cast(wide, x, RoundMode::CAST_NONE, count);    // widening is exact, and takes no other mode
        Cast(y, wide, RoundMode::CAST_RINT, count);    // to the nearest; bfloat16 does not take CAST_NONE

    The check holds your results against float64, with a tolerance for each dtype, as `opgen verify` does.

    ## Task

    `op_kernel/soft_abs_custom.cpp` computes `y = sqrt(x * x + 1)`. It is right for small float16 values. Make it right
    for values up to 60,000, in float16 and in bfloat16.
  zh: |
    算子原型里列出的每种数据类型都会各编译一次核函数，其中 `DTYPE_X` 就是 `x` 的类型。

        数据类型    C++ 类型      有效数字  最大值      A2、A3 上的算术运算
        float32     float         7         3.4e38      支持
        float16     half          3         65504       支持
        bfloat16    bfloat16_t    2         3.4e38      不支持

    每次矢量调用都会把结果舍入到张量的类型。用 float16 计算时，即使输入和最终结果都在范围内，中间结果也可能溢出。所以通常先转成 float 再计算，最后只舍入**一次**：

        Cast(wide, x, RoundMode::CAST_NONE, count);    // 转成 float 不损失精度，只能用这种舍入模式
        Cast(y, wide, RoundMode::CAST_RINT, count);    // 就近舍入；转成 bfloat16 不能用 CAST_NONE

    和 `opgen verify` 一样，检查时以 float64 的结果为标杆，每种数据类型各有容差。

    ## 任务

    `op_kernel/soft_abs_custom.cpp` 计算 `y = sqrt(x * x + 1)`，对较小的 float16 数值是正确的。请让它在 float16 和 bfloat16 下，对绝对值不超过 60000 的数都正确。
hint:
  en: |
    300 * 300 is more than 65504. Add a `TBuf` of `tiling.tileLength` floats, Cast `x` into it, do the three calls there,
    and Cast the result into `y`. The scalar of `Adds` is then a plain `1.0f`.
  zh: |
    300 * 300 已经超过了 65504。加一个能放 `tiling.tileLength` 个 float 的 `TBuf`，把 `x` Cast 进去，在其中完成三步计算，再把结果 Cast 到 `y`。这时 `Adds` 的标量直接写 `1.0f`。
answer:
  en: |
    In float the square cannot overflow here, and only the last Cast rounds. The same code serves bfloat16, which has no
    arithmetic of its own. The buffer is sized in floats: twice the bytes of a tile of `T`.
  zh: |
    在 float 下，这里的平方不会溢出，而且只有最后一次 Cast 会舍入到低精度。本身不支持算术运算的 bfloat16 也能共用这段代码。注意缓冲区要按 float 申请，字节数是同样长度的 `T` 的两倍。
