title:
  en: Dynamic shapes
  zh: 动态 shape
page:
  en: |
    A kernel is compiled once, and then serves every shape. It never sees a shape: it knows only the numbers that the
    tiling function puts in the tiling data, afresh for each launch. So an operator is only as general as its tiling.

    A tensor lies in GM as one row of elements, whatever its rank. An elementwise operator such as ReLU needs only to
    know how many there are:

        shape           elements
        [2, 3, 8, 8]    384
        [384]           384
        []              1      a scalar
        [4, 0, 8]       0      an empty tensor

    A `gert::Shape` has `GetDimNum()` for the rank, `GetDim(i)` for a dim, and `GetShapeSize()` for their product.

    If tiling counts too few elements, nothing fails on the chip. The rest of the output keeps whatever was in that
    memory, and a test with one image in the batch never notices.

    ## Task

    The tiling in `op_host/relu_custom.cpp` was tried on `[1, 3, 32, 32]` alone. Make it right for every shape.
  zh: |
    核函数只编译一次，之后要应对所有的 shape。它自己看不到 shape，只知道 Tiling 函数在每次下发前填进 Tiling 数据里的那几个数。所以算子能支持哪些 shape，取决于 Tiling 写得够不够通用。

    无论有几维，张量在 GM 中都是连续排成一行的元素。ReLU 这类逐元素算子只需要知道元素总数：

        shape           元素个数
        [2, 3, 8, 8]    384
        [384]           384
        []              1      标量
        [4, 0, 8]       0      空张量

    `gert::Shape` 提供了 `GetDimNum()`（维数）、`GetDim(i)`（某一维的大小）和 `GetShapeSize()`（各维之积）。

    Tiling 把元素算少了，芯片并不会报错：输出的其余部分仍是内存里原有的数据。如果测试时 batch 总是 1，就永远发现不了。

    ## 任务

    `op_host/relu_custom.cpp` 中的 Tiling 只用 `[1, 3, 32, 32]` 测过。请让它对所有 shape 都正确。
hint:
  en: |
    Which dim does `totalLength` leave out? Multiplying by that one mends rank 4 only: a tensor may have any rank.
  zh: |
    `totalLength` 漏掉了哪一维？只把它乘上去，仅能修好四维的情况，而张量的维数是任意的。
answer:
  en: |
    The batch dim was left out, and the rank was taken to be 4. The product of all dims needs neither assumption.
  zh: |
    原来的代码漏掉了 batch 维，还假定维数一定是 4。直接取各维之积，这两个问题就都没有了。
