title:
  en: Tiles in L1 and L0
  zh: L1 和 L0 里的 tile
page:
  en: |
    Matrices are multiplied on **cube cores**. A cube core has no UB. Its data passes through two levels of memory:

        GM --DataCopy--> L1 --LoadData--> L0A, L0B --Mmad--> L0C --Fixpipe--> GM
                       512 KiB           64 KiB each       128 KiB

    `Mmad` multiplies the tile in L0A by the tile in L0B, and adds the product to the sums in L0C. All of them are
    stored as **fractals**, squares of 16 by 16. A core finishes one **block** of the result at a time, and walks along K
    while the block's sums stay in L0C. Three sizes follow from the memories:

    - A block is as large as L0C holds: 128 by 256 floats. Each element that is read then serves 128 or 256 sums. With
      smaller blocks, the same inputs are read from GM more often.
    - A tile in **L0** is as deep as fits twice: two tiles of 256 by 64 fill L0B. One is loaded while the other is used.
    - A tile in **L1** is deeper, 256 of K, because GM is fast only in long bursts: 512 bytes of each row, not 128.

    So one tile in L1 feeds four in L0:

                    0    64   128  192  256  320  ...  K
        in L1       |         tile 0    |    tile 1 ...
        in L0       | 0  | 1  | 2  | 3  | 4  | ...

    `opgen explain` draws these tiles for any formula that has `a @ b`.

    ## Task

    The kernel in `op_kernel/matmul_custom.cpp` computes `y = x @ w.T`, for sizes that are multiples of 16. It is right up
    to K = 64, and wrong beyond that, though it breaks no rule of the chip. Mend `MultiplyBlock`, and keep the large blocks
    and the long bursts.
  zh: |
    矩阵乘在 **Cube 核**上完成。Cube 核没有 UB，数据要经过两级存储：

        GM --DataCopy--> L1 --LoadData--> L0A, L0B --Mmad--> L0C --Fixpipe--> GM
                       512 KiB            各 64 KiB        128 KiB

    `Mmad` 把 L0A 和 L0B 里的 tile 相乘，再把乘积累加到 L0C。这些数据都按**分形**存放，每个分形是 16 x 16 的方块。一个核每次算完结果里的一个**块**：沿着 K 一路走下去，这个块的累加和始终留在 L0C 里。各级存储的容量决定了三个尺寸：

    - 结果块取 L0C 放得下的最大值：128 x 256 个 float。这样每读入一个元素，就能用于 128 或 256 个累加和。块越小，同样的输入就要从 GM 多读几遍。
    - **L0** 里的 tile 要能放下两份：两个 256 x 64 的 tile 正好占满 L0B，一个在用时另一个在加载。
    - **L1** 里的 tile 更深，在 K 方向取 256，因为 GM 只有连续读得长才快：每行读 512 字节，而不是 128 字节。

    所以 L1 里的一个 tile 要分四次送进 L0：

                    0    64   128  192  256  320  ...  K
        L1 里       |         tile 0    |    tile 1 ...
        L0 里       | 0  | 1  | 2  | 3  | 4  | ...

    只要公式里有 `a @ b`，`opgen explain` 就会画出这些 tile。

    ## 任务

    `op_kernel/matmul_custom.cpp` 中的核函数计算 `y = x @ w.T`，各维都是 16 的倍数。K 不超过 64 时结果正确，再大就错了，尽管它没有违反芯片的任何规则。请改正 `MultiplyBlock`，同时保持大的结果块和长的连续读取。
hint:
  en: |
    `CopyIn` brings up to 256 columns into L1, but only the first 64 ever reach L0. Put `Split` and `Compute` in a loop
    over `first`. The last slice may be short, and only the very first `Mmad` of a block may start the sums afresh.
  zh: |
    `CopyIn` 每次最多把 256 列搬进 L1，却只有前 64 列送到了 L0。请把 `Split` 和 `Compute` 放进一个关于 `first` 的循环。注意最后一片可能不满，而且一个结果块里只有最开始那次 `Mmad` 可以覆盖累加和。
answer:
  en: |
    K has two loops: the outer one fills L1, and the inner one cuts that tile into slices for L0. Every `Mmad` but the
    first of a block adds to the sums.
  zh: |
    K 方向有两层循环：外层填充 L1，内层把这个 tile 切成片送进 L0。除了每个结果块的第一次，所有 `Mmad` 都是累加。
