title:
  en: Two-dimensional tiles
  zh: 二维 tile
page:
  en: |
    ReLU could treat a matrix as one long row. Operators that care about rows and columns cannot, and cut it into
    rectangles. This lesson practises that on ReLU, where mistakes are easy to see.

    A matrix lies in GM row after row, so a rectangle narrower than the matrix is **not contiguous**:

        the matrix      A A A . .
                        A A A . .

        in GM           A A A . . A A A . .
                        burst gap burst

    One `DataCopyPad` can move several **bursts**, with a gap after each:

        DataCopyExtParams{bursts, bytes in each, source gap, destination gap, 0}

    A gap runs from the **end** of one burst to the start of the next. In GM it counts bytes, and in UB it counts 32-byte
    blocks. In UB each burst starts on a new block, so a gap of 0 there packs the rows as tightly as they can go.

    ## Task

    The kernel in `op_kernel/relu_custom.cpp` cuts a matrix into tiles of 16 by 256. It is right for a matrix 256 wide,
    and wrong for a wider one, though it breaks no rule of the chip. Find the wrong copy and mend it.
  zh: |
    ReLU 完全可以把矩阵当成长长的一行来处理；但需要区分行和列的算子不行，它们得把矩阵切成矩形。本课借 ReLU 来练习这种切法，因为出了错容易看出来。

    矩阵在 GM 中是一行接一行存放的，所以比矩阵窄的矩形在内存中**并不连续**：

        矩阵            A A A . .
                        A A A . .

        在 GM 中        A A A . . A A A . .
                        一段  间隔 一段

    一次 `DataCopyPad` 可以搬运好几**段**连续的数据，段与段之间留有间隔：

        DataCopyExtParams{段数, 每段的字节数, 源间隔, 目的间隔, 0}

    间隔是指从上一段的**末尾**到下一段开头的距离，在 GM 一侧以字节计，在 UB 一侧以 32 字节的数据块计。UB 中每一段都从新的数据块开始，所以 UB 一侧的间隔取 0，各行就排得最紧凑。

    ## 任务

    `op_kernel/relu_custom.cpp` 中的核函数把矩阵切成 16 x 256 的 tile。矩阵宽为 256 时结果正确，再宽就错了，尽管它没有违反芯片的任何规则。请找出有问题的那次搬运并改正。
hint:
  en: |
    `CopyIn` takes `rows * cols` elements in one burst, so it reads on along the matrix's first row. `CopyOut` is right.
    Do as it does, but mind that GM is now the source.
  zh: |
    `CopyIn` 把 `rows * cols` 个元素当成一段来搬，于是顺着矩阵的第一行一直读了下去。`CopyOut` 是对的，可以照着写，但要注意搬入时 GM 是源而不是目的。
answer:
  en: |
    Each row of the tile is a burst, and the gap in GM skips the columns that belong to other tiles.
  zh: |
    tile 的每一行是一段，GM 一侧的间隔正好跳过属于其他 tile 的那些列。
