title:
  en: Reduction and padding
  zh: 归约与填充
page:
  en: |
    A row of 9 floats takes two 32-byte blocks of UB, so 7 elements of **padding** follow it. In an elementwise kernel
    they do no harm: what is computed from them is never copied out. A **reduction** folds many elements into one, so
    whatever it takes in ends up in the result.

        in UB      -1 -1 -1 -1 -1 -1 -1 -1 | -1  ?  ?  ?  ?  ?  ?  ?

    There are two ways to be safe. Either keep the padding out of the count, or fill it with a value that cannot change
    the result. Which value that is depends on the reduction: for a sum it is 0.

        ReduceMax(dst, src, work, count);     // dst[0] is the largest of the first count elements

        DataCopyPadExtParams<float>{true, elements on the left, elements on the right, value}

    ## Task

    `op_kernel/row_max_custom.cpp` gives the largest element of each row of a matrix. It passes a test on positive
    numbers. Make it right for any numbers.
  zh: |
    9 个 float 组成的一行在 UB 中要占两个 32 字节的数据块，后面会跟着 7 个**填充**元素。在逐元素算子里它们无关紧要，因为由它们算出的结果不会被搬出。**归约**则是把许多元素合成一个，凡是参与计算的元素都会影响结果。

        在 UB 中   -1 -1 -1 -1 -1 -1 -1 -1 | -1  ?  ?  ?  ?  ?  ?  ?

    稳妥的做法有两种：要么不把填充部分算进长度，要么把它填成不影响结果的值。该填什么取决于是哪种归约，比如求和就填 0。

        ReduceMax(dst, src, work, count);     // dst[0] 是前 count 个元素中的最大值

        DataCopyPadExtParams<float>{true, 左侧填充的元素个数, 右侧填充的元素个数, 填充值}

    ## 任务

    `op_kernel/row_max_custom.cpp` 求矩阵每一行的最大值，用正数测试时一切正常。请让它对任意数值都正确。
hint:
  en: |
    The wrong answer is 0, and the row has no 0 in it. See what `CopyIn` pads with, and which count `Process` gives to
    `Compute`.
  zh: |
    算错的结果是 0，可这一行里并没有 0。看看 `CopyIn` 用什么值填充，再看看 `Process` 传给 `Compute` 的是哪个长度。
answer:
  en: |
    The padding of 0 beat every negative row. With the true count it never takes part. Padding with minus infinity,
    `-__builtin_inff()`, is right too. A call for each row is slow where rows are short. To see a kernel that reduces
    many at once: `opgen new RowNorm --from rms_norm`, then generate it with `--teach`.
  zh: |
    整行都是负数时，填充的 0 就成了最大值。改用真实长度后，填充部分不再参与计算。用负无穷 `-__builtin_inff()` 来填充也是对的。行很短时，每行调用一次很慢。想看一次归约许多行的核函数，可以运行 `opgen new RowNorm --from rms_norm`，再加上 `--teach` 生成工程。
