title:
  en: InferShape, broadcasting and unknown ranks
  zh: InferShape、广播与未知维数
page:
  en: |
    Before any kernel runs, the framework calls **InferShape** to learn the output's shape. For `y = a + b`, it lines the
    two shapes up on the right and **broadcasts** them: the dims in each column must be equal, or one of them must be 1,
    and then the other wins. For anything else it returns `ge::GRAPH_FAILED`.

    InferShape also runs while a graph is compiled, when shapes may not be known yet. A dim of **-1** is an unknown size,
    and the shape **[-2]** means that even the rank is unknown.

        a            b            y
        [5, 1, 3]    [4, 1]       [5, 4, 3]
        [2, 3]       [2, 4]       refused
        [0]          [1]          [0]        0 is a size like any other
        [-1]         [1]          [-1]
        [-1]         [3]          [-1]       or [3]: the check takes both
        [-2]         [2, 3]       [-2]

    ## Task

    Finish `InferShape` in `op_host/add_custom.cpp`, so that it follows these rules. This lesson has no kernel.
  zh: |
    核函数运行之前，框架先调用 **InferShape** 做 shape 推导，得到输出的 shape。对于 `y = a + b`，要把两个 shape 右对齐后**广播**：每一列的两个维度要么相等，要么其中一个是 1（结果取另一个）；其他情况返回 `ge::GRAPH_FAILED`。

    图编译阶段也会调用 InferShape，那时 shape 可能还不确定。某一维是 **-1** 表示这一维的大小未知；shape 是 **[-2]** 表示连有几维都不知道。

        a            b            y
        [5, 1, 3]    [4, 1]       [5, 4, 3]
        [2, 3]       [2, 4]       拒绝
        [0]          [1]          [0]        0 也是正常的大小
        [-1]         [1]          [-1]
        [-1]         [3]          [-1]       或 [3]，两种都算对
        [-2]         [2, 3]       [-2]

    ## 任务

    按上述规则补全 `op_host/add_custom.cpp` 中的 `InferShape`。本课没有核函数。
hint:
  en: |
    Test for an unknown rank before the loop, since `[-2]` looks like a shape of rank 1; `y = gert::Shape({UNKNOWN_RANK})`
    sets it. In the loop, ask in this order: are the dims equal? Is one of them 1? Is one unknown? If not, refuse.
  zh: |
    要在循环之前先判断维数是否未知，因为 `[-2]` 看上去就像一个一维的 shape；用 `y = gert::Shape({UNKNOWN_RANK})` 可以设置它。循环里依次判断：两维相等吗？有一个是 1 吗？有一个未知吗？都不是就拒绝。
answer:
  en: |
    Taking the larger dim goes wrong three ways: it accepts 3 with 4, it turns 0 with 1 into 1, and it guesses 1 for an
    unknown dim. The unknown rank comes first, because nothing can be lined up with it.
  zh: |
    “取较大值”错在三处：3 和 4 本该拒绝却被接受，0 和 1 得到了 1，未知的维度被猜成了 1。维数未知的情况必须最先处理，因为它根本无法对齐。
