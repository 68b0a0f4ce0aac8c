title:
  en: An operator of your own, from a skeleton
  zh: 从骨架开始写自己的算子
page:
  en: |
    So far you have mended tiling and copies. For a real operator, opgen writes those from the shapes, and leaves you the
    maths. This project is what `opgen new Rotary --from rotary` and `opgen generate` give: a **skeleton**.

    Rotary embedding turns each head of a token by angles that depend on the token's position. A head is two halves,
    `a` and `b`, and the row `cache[position]` has the cosines and then the sines:

        y = [a * cos - b * sin, b * cos + a * sin]

    A tile is the heads of one token, one below the other in UB. A vector call with a count sees them as one run. To treat
    each **row** alike takes strides, which these functions of `op_kernel/lib` work out:

        Fetch(ub, fetchQueue_, cacheGm_[offset], length);   // brings elements from GM, as floats
        const Tile halves = FirstColumns(tile, width);      // the same rows, but only `width` long
        MulColumns(y, x, values, halves);                   // y[row][i] = x[row][i] * values[i]
        MulColumns(y[width], x, values, halves);            // the same, into the second half of each row

    You may overwrite `x`, and `tmp0Buf_.Get<float>()` is free to use.

    ## Task

    Write the maths at the `TODO` in `op_kernel/rotary.cpp`. When values are wrong, this says which, and which line
    computed them:

        opgen verify . --reference reference.py --effort quick
  zh: |
    前面几课修的都是 Tiling 和搬运。写真正的算子时，opgen 会根据形状把它们写好，只把计算留给你。这个工程就是 `opgen new Rotary --from rotary` 加 `opgen generate` 得到的**骨架**。

    旋转位置编码按 token 的位置，把它的每个头旋转一定的角度。一个头分成 `a`、`b` 两半，`cache[position]` 这一行先存余弦，再存正弦：

        y = [a * cos - b * sin, b * cos + a * sin]

    一个 tile 是同一个 token 的各个头，在 UB 里逐行排列。只带元素个数的矢量调用把它们看成连续的一段；要对每一**行**做同样的事就得用到步长，`op_kernel/lib` 里的这些函数会替你算好：

        Fetch(ub, fetchQueue_, cacheGm_[offset], length);   // 从 GM 搬入元素，并转成 float
        const Tile halves = FirstColumns(tile, width);      // 同样的行，但每行只取 width 个元素
        MulColumns(y, x, values, halves);                   // y[row][i] = x[row][i] * values[i]
        MulColumns(y[width], x, values, halves);            // 同上，结果写到每行的后一半

    `x` 可以改写，`tmp0Buf_.Get<float>()` 也可以随意使用。

    ## 任务

    请在 `op_kernel/rotary.cpp` 的 `TODO` 处写上计算逻辑。数值不对时，下面的命令会指出哪些元素错了，以及是哪一行算出来的：

        opgen verify . --reference reference.py --effort quick
hint:
  en: |
    Fetch `tiling_.d` elements from `cacheGm_[position * tiling_.d]`. Write y as a sum of two whole tiles,
    `[-b * sin, a * sin]` and `[a * cos, b * cos]`. Each takes two calls of `MulColumns`, and the second can stay in `x`.
  zh: |
    从 `cacheGm_[position * tiling_.d]` 搬入 `tiling_.d` 个元素。把 y 写成两个完整 tile 之和：`[-b * sin, a * sin]` 和 `[a * cos, b * cos]`。每个都要调用两次 `MulColumns`，后一个可以直接留在 `x` 里。
answer:
  en: |
    No line of the tiling or the copies changed, and float16 works too, since the maths only sees floats. Now add bfloat16
    to `T` in a copy of `.opgen/specs/rotary.yaml`, and run `opgen generate` with it and `-o .`. Your lines stay.
  zh: |
    Tiling 和搬运一行都没有改；计算只接触 float，所以 float16 也同样正确。现在可以复制一份 `.opgen/specs/rotary.yaml`，给 `T` 加上 bfloat16，再用它运行 `opgen generate` 并加上 `-o .`。你写的代码会保留。
