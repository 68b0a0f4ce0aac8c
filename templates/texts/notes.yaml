# The comments of teaching mode. Where a file's role matches the glob `in`, a note goes above the first statement whose
# code matches the regular expression `at`. Keep lines within 96 columns, with a Chinese character counting two.

# The host
infer-shape:
  in: host
  at: '\bInferShape\(gert::'
  en: |
    The framework allocates the outputs, so it asks for their shapes first. It also asks while a
    graph is compiled, when a dim may be -1 (unknown), or the whole shape [-2] (unknown rank).
  zh: |
    输出的内存由框架分配，所以框架要先问清输出的 shape。图编译阶段也会调用这里，
    那时某一维可能是 -1（大小未知），整个 shape 也可能是 [-2]（维数未知）。
infer-dtype:
  in: host
  at: '\bInferDataType\(gert::'
  en: In a graph, the next operator's kernel is chosen by the dtype that this one gives.
  zh: 在计算图中，下游算子要根据这里推导出的数据类型来选择核函数。
tiling:
  in: host
  at: '^ge::graphStatus (ChooseTiling|TilingFunc)\('
  en: |
    Tiling runs on the CPU before a launch, with the real shapes. The kernel never sees a shape,
    only the numbers worked out here, which is how one compiled kernel serves every shape.
  zh: |
    Tiling 在下发核函数之前运行于 CPU，拿到的是真实的 shape。核函数看不到 shape，
    只能看到这里算出的几个数，所以编译一次就能支持各种 shape。
ub-bytes:
  in: host
  at: '\bDTYPE_ROWS\[\] ='
  en: |
    Tiling must know what the kernel will allocate. A double-buffered tensor counts twice, and a
    16-bit type that is computed in float needs a wider buffer as well.
  zh: |
    Tiling 必须知道核函数会申请多少 UB：开了双缓冲的张量要算两份，
    转成 float 计算的 16 位类型还需要额外的缓冲区。
elements:
  in: host
  at: '= CountElements\(\w+\);'
  en: Every dim counts, the batch too. Leave one out, and part of the output is silently unwritten.
  zh: 每一维都要算上，包括 batch。漏掉一维不会报错，但输出会有一部分没被写到。
cores:
  in: host*
  at: '\bGetCoreNumAiv\('
  en: Chips of one family differ in their number of vector cores, so it is asked for, not assumed.
  zh: 同一系列的芯片，矢量核的数量也不尽相同，所以要查询，不能写死。
ub-size:
  in: host*
  at: '\bGetCoreMemSize\('
  en: |
    UB is the small memory inside each core: 192 KiB on A2. All the buffers of a tile must fit in
    it at once, and the chip does not check that they do.
  zh: |
    UB 是每个核内部的一小块存储，A2 上只有 192 KiB。一个 tile 用到的所有缓冲区
    必须能同时放下，而芯片不会替你检查。
tiling-key:
  in: host*
  at: '\bSetTilingKey\('
  en: The build makes one kernel for each tiling key, so choosing by key costs the cores no branch.
  zh: 每个 TilingKey 都会单独编译出一份核函数，所以按 key 选择实现，核上没有分支开销。
block-dim:
  in: host*
  at: '\bSetBlockDim\('
  en: How many cores run the kernel. It cannot be 0, even for an empty tensor.
  zh: 指定由多少个核运行核函数。即使张量为空，也不能是 0。
opdef:
  in: host
  at: ': public OpDef\b'
  en: |
    The build reads this class to learn what to compile. The dtype and format lists pair up by
    position: the first entries of all tensors make one kernel, the second entries the next.
  zh: |
    构建系统根据这份算子原型定义决定要编译什么。DataType 和 Format 列表按位置对应：
    各张量的第一项组成一份核函数，第二项组成下一份，依此类推。
broadcast-shapes:
  in: host_lib/*.h
  at: '^inline ge::graphStatus Broadcast\('
  en: |
    Shapes line up on the right. In each column the dims must be equal, or one must be 1. Taking
    the larger is not enough: 0 with 1 gives 0, and an unknown dim must not be guessed.
  zh: |
    各 shape 右对齐，每一列的维度要么相等，要么其中一个是 1。不能简单地取较大值：
    0 和 1 广播得到 0，未知的维度也不能靠猜。
reduced-shape:
  in: host_lib/shape_*.h
  at: '^inline ge::graphStatus Reduce\('
  en: A reduced dim goes, or stays as 1. Keeping it lets the result broadcast against the input.
  zh: 被归约的维度要么去掉，要么保留为 1。保留下来，结果就能直接与输入做广播运算。
shape-range:
  in: host
  at: '\bInferShapeRange\(gert::'
  en: Where a size is still unknown, its bounds let the framework reserve enough memory for it.
  zh: 某一维的大小还不确定时，框架可以根据它的取值范围预留足够的内存。
value-depend:
  in: host
  at: '\.ValueDepend\('
  en: Host code normally sees only shapes. ValueDepend asks for this input's values as well.
  zh: Host 侧代码通常只能看到 shape。声明 ValueDepend 之后，才能读到这个输入的值。

# The tiling data
tiling-data:
  in: kernel_tiling
  at: '^struct \w+TilingData\b'
  en: |
    These bytes are copied from the host to the device at a launch. Both sides include this file,
    so they agree on the layout. It can hold numbers, but no pointers to the host's memory.
  zh: |
    下发时，这个结构体会按字节从 Host 侧拷贝到 Device 侧。两侧包含同一个头文件，
    内存布局才能一致。里面只能放数值，不能放指向 Host 内存的指针。

# The kernel
double-buffer:
  in: kernel*
  at: '\bBUFFER_NUM ='
  en: |
    Copying in, computing and copying out are done by separate units. A second buffer lets them
    work on different tiles at once, at the price of twice the UB.
  zh: |
    搬入、计算、搬出由不同的单元完成。有了第二块缓冲区（双缓冲），它们就能同时处理
    不同的 tile，代价是 UB 用量翻倍。
block-index:
  in: kernel*
  at: '\bGetBlockIdx\((?!\) % grid\.)'
  en: |
    Every core runs this same code with the same arguments. Only its index tells it which share is
    its own, and nothing stops it from writing another's.
  zh: |
    每个核运行的代码和参数都相同，只能靠核的编号确定哪一段数据归自己；
    即使写到了别的核的数据上，硬件也不会阻止。
global-buffer:
  in: kernel*
  at: '\bSetGlobalBuffer\('
  en: A GlobalTensor is only an address in GM, the device's main memory. This copies nothing.
  zh: GlobalTensor 只是 GM（Device 侧主存）上的一个地址，这一步不搬运任何数据。
init-buffer:
  in: kernel*
  at: '\bInitBuffer\((?![\s\S]*\bFixpipe\b)' # a cube core has no UB
  en: A core has no heap. All of its UB is handed out by InitBuffer, once, with sizes in bytes.
  zh: 核上没有堆，UB 全部由 InitBuffer 一次性分配，长度的单位是字节。
process:
  in: kernel*
  at: '\bvoid Process\((?![\s\S]*\bFixpipe\b)'
  en: |
    A share may not fit in UB, so it goes through in tiles. The calls only issue work and return,
    so one tile is copied while another is computed.
  zh: |
    一个核分到的数据未必放得进 UB，所以要切成 tile 逐块处理。各接口只是发出指令，
    不等执行完就返回，因此一个 tile 的搬运可以和另一个 tile 的计算重叠。
formula:
  in: kernel
  at: '\bvoid Formula\w*\('
  en: |
    Each vector call covers a whole tile, 256 bytes at a step. A loop of GetValue and SetValue
    would give the same values, one element at a time, with the vector unit idle.
  zh: |
    每次矢量调用处理整个 tile，每次迭代 256 字节。用 GetValue、SetValue 循环也能算对，
    但一次只处理一个元素，矢量计算单元完全用不上。
alloc:
  in: kernel*
  at: '\bAllocTensor<'
  en: AllocTensor takes one of the queue's buffers, and waits until its last user is done with it.
  zh: AllocTensor 从队列里取一块缓冲区，并等待上一个使用者用完它。
copy-in:
  in: kernel*
  at: '\bDataCopyPad\(.*\n?.*DataCopyPadExtParams'
  en: |
    The vector unit cannot reach GM, so data comes to UB first. UB is written in blocks of 32
    bytes: what follows the last element is padding, which must never reach a result.
  zh: |
    矢量计算单元不能直接访问 GM，数据要先搬入 UB。UB 按 32 字节的数据块写入，
    最后一个元素之后是填充数据，绝不能让它影响结果。
enqueue:
  in: kernel*
  at: '\bEnQue\('
  en: EnQue moves no data. It signals the next unit, once the work issued so far has finished.
  zh: EnQue 不搬运数据，它的作用是在前面的指令执行完后，通知下一个单元。
dequeue:
  in: kernel*
  at: '\bDeQue<'
  en: DeQue waits for the signal of EnQue. Without the pair, a tile could be read half written.
  zh: DeQue 等待 EnQue 发出的通知。少了这一对调用，就可能读到还没写完的 tile。
free:
  in: kernel*
  at: '\bFreeTensor\('
  en: Freed too early, a buffer is overwritten while in use. Never freed, it hangs AllocTensor.
  zh: 释放得太早，缓冲区还在用就会被覆盖；忘了释放，之后的 AllocTensor 就会卡死。
copy-out:
  in: kernel
  at: '\bvoid CopyOut\w*\((?![\s\S]*\bFixpipe\b)'
  en: |
    Exactly the tile's bytes go back. DataCopy would round a short tail down to 32 bytes and lose
    its end, and rounding it up would overwrite whatever follows in GM.
  zh: |
    搬出的字节数必须分毫不差。DataCopy 会把尾块向下取整到 32 字节，丢掉末尾的元素；
    向上取整又会踩到 GM 中后面的数据。
widen:
  in: kernel
  at: '\bWiden<|\bCast\((\w+Wide, .*CAST_NONE|.*CAST_NONE(?![\s\S]*\b(Widen<|Cast\(\w+Wide, )))'
  en: |
    Vector calls take one element type, and Cast changes it. Widening is exact. 16-bit floats
    need it: float16 overflows past 65504, and bfloat16 has no arithmetic of its own.
  zh: |
    矢量接口的各操作数必须同类型，转换类型要用 Cast，转成更宽的类型不损失精度。
    16 位浮点数常常需要这样做：float16 超过 65504 就溢出，bfloat16 则不支持算术运算。
narrow:
  in: kernel
  at: '\bNarrow<|\bCast\((?!(tmp|result)\d).*CAST_RINT'
  en: CAST_RINT rounds to the nearest, ties to even. Rounding once, at the end, loses the least.
  zh: CAST_RINT 是就近舍入，恰在中间时取偶数。只在最后舍入一次，精度损失最小。
barrier:
  in: kernel*
  at: '\bPipeBarrier<PIPE_V>'
  en: Vector calls can overlap. The barrier holds back a call that depends on an earlier one.
  zh: 矢量指令可能重叠执行。后一条指令依赖前一条时，要用 PipeBarrier 让它等一等。
compare:
  in: kernel*
  at: '\bCompare(Scalar)?\('
  en: |
    The vector unit has no `if`. A comparison writes one bit for each element, in whole steps of
    256 bytes, and any comparison with NaN gives 0.
  zh: |
    矢量计算没有 if。比较指令为每个元素输出一个比特，且只处理完整的 256 字节；
    与 NaN 的任何比较，结果都是 0。
select:
  in: kernel*
  at: '\bSelect\('
  en: Both sides are computed for every element. Select takes the first where the bit is 1.
  zh: 两个分支对每个元素都要算一遍，再由 Select 挑选：比特为 1 取前者，否则取后者。
scratch:
  in: kernel*
  at: '^ +TBuf<[^>]*> \w+;'
  en: A TBuf holds values between vector calls. Unlike a queue, it makes no unit wait for another.
  zh: TBuf 用来存放矢量计算的中间结果。与队列不同，它不做任何同步。
tensor-list:
  in: kernel
  at: '^ +ListTensorDesc \w+;'
  en: A list of tensors arrives as one argument, which points to a table of shapes and addresses.
  zh: 张量列表（动态输入）只占一个参数，它指向一张记录各张量 shape 和地址的表。
entry:
  in: kernel
  at: '\b__global__\b'
  en: |
    Each launched core starts here. The arguments come in a fixed order: the inputs and outputs as
    in the OpDef, then the workspace, then the tiling data. All are addresses in GM.
  zh: |
    每个被启动的核都从这里开始执行。参数顺序是固定的：先是原型定义中的输入和输出，
    然后是 workspace 和 Tiling 数据，它们都是 GM 上的地址。
dtype-macro:
  in: kernel
  at: '<DTYPE_[A-Z]'
  en: The build compiles this file once for each dtype row, with DTYPE_<name> set for each tensor.
  zh: 每种数据类型组合都会把本文件编译一次，各张量的类型由宏 DTYPE_<名字> 给出。

# Rows and columns
grid:
  in: kernel_lib/grid.h
  at: '^struct Grid\b'
  en: |
    Whatever its rank, a tensor is three numbers here, since neighbouring dims that are treated
    alike can be merged. So one kernel serves [8, 16, 4096] and [128, 4096] alike.
  zh: |
    不论有多少维，张量在这里都归结为三个数，因为处理方式相同的相邻几维可以合轴。
    所以 [8, 16, 4096] 和 [128, 4096] 可以用同一个核函数处理。
pitch:
  in: kernel_lib/grid.h
  at: '\buint64_t pitch;'
  en: |
    An operand must start on 32 bytes, so a row of 100 floats takes the room of 104. The 4 are
    padding. Only packed rows have none.
  zh: |
    操作数的起始地址必须 32 字节对齐，所以一行 100 个 float 要占 104 个的位置，
    多出的 4 个是填充。只有紧密排列的窄行没有填充。
grid-of:
  in: host
  at: '= GridOf\('
  en: |
    Dims that lie side by side in GM and are treated alike count as one. What is left is batches,
    rows and columns, and the rest of tiling works on those three numbers alone.
  zh: |
    在 GM 中相邻、处理方式又相同的几维可以看成一维，最后只剩下批、行、列。
    之后的 Tiling 只和这三个数打交道。
grid-view:
  in: host
  at: '\bGridView view\('
  en: |
    The spec leaves the shapes open, so only now can tiling tell whether they are plain rows or
    columns. Those have a short kernel of their own, and the general one takes the rest.
  zh: |
    spec 没有限定 shape，所以到这里才知道它们是不是规整的行或列。
    是的话就用专门的简短实现，其余情况交给通用实现。
grid-budget:
  in: host
  at: '= BudgetOf\('
  en: |
    Two things limit a tile: all its buffers must fit in UB together, and there should be enough
    tiles for every core that is worth launching.
  zh: |
    tile 的大小受两方面限制：它的所有缓冲区要能同时放进 UB；
    tile 的个数又要够分给每一个值得启动的核。
modes:
  in: host
  at: '\bif \(Cut\w+\(grid, budget\)\) \{'
  en: |
    No one cut suits rows of 3 elements and rows of a million. Each is tried in turn, and the key
    tells the kernel which was taken.
  zh: |
    每行 3 个元素和每行上百万个元素，不可能用同一种切法。这里依次尝试各种切法，
    再用 TilingKey 告诉核函数选了哪一种。
workspace:
  in: host
  at: '\+ ExchangeBytes\('
  en: |
    A kernel cannot allocate GM. It gets a workspace of the size asked for here: first the part
    that the toolkit's own calls need, then room for the totals that cores exchange.
  zh: |
    核函数自己不能申请 GM，只能用这里申请的 workspace：前面一段留给库接口，
    后面一段用来在各核之间交换部分结果。
two-tiles:
  in: host_lib/grid_tiling.h
  at: '^inline uint64_t TileShare\('
  en: |
    The largest tile that fits is not the best. With only one, a core copies, computes and copies
    in turn, and its second buffer is never used.
  zh: |
    tile 不是越大越好。一个核只有一个 tile 时，搬入、计算、搬出只能依次进行，
    第二块缓冲区根本用不上。
deal-tiles:
  in: host_lib/grid_tiling.h
  at: '^inline uint32_t DealTiles\('
  en: |
    A launch lasts as long as its busiest core. 89 tiles on 48 cores mean 2 for some, so 45 cores
    with 2 each end as soon, and fewer have to be launched.
  zh: |
    耗时取决于最忙的那个核。89 个 tile 分给 48 个核，总有核要处理 2 个；
    那么只启动 45 个核、每核 2 个，同样快，还少启动了几个核。
row-strips:
  in: host_lib/row_strip_tiling.h
  at: '^inline bool CutRowStrips\('
  en: |
    No element depends on the rest of its row here, so a row may be cut anywhere. A narrower tile
    holds more rows, and they all use the same piece of a bias.
  zh: |
    这里每个元素都不依赖同一行的其他元素，所以一行可以在任何位置切开。
    tile 窄一些就能多放几行，而这些行用的是偏置的同一段。
pack-rows:
  in: host_lib/packed_row_tiling.h
  at: '^inline bool CutPackedRows\('
  en: |
    Padded to a block, a row of 3 floats would waste 5 lanes of 8, and be a burst of 12 bytes that
    costs as much as one of 128. Left as they lie in GM, all rows of a tile are one burst.
  zh: |
    每行 3 个 float 时，补齐到一个数据块就浪费了八分之五的算力，而且每段只搬 12 字节，
    耗时却和 128 字节一样。保持 GM 里的排列，整个 tile 就是连续的一段。
column-strips:
  in: host_lib/column_tiling.h
  at: '^inline bool CutWholeColumns\('
  en: |
    One column is scattered over GM, an element in each row. So a tile takes many side by side:
    its piece of each row is a burst, and one vector call works on all its columns.
  zh: |
    一列的元素散落在 GM 的各行里。所以一个 tile 并排取许多列：它在每一行里的部分
    是连续的一段，一次矢量调用就能同时处理所有这些列。
sharing-cores:
  in: host_lib/pass_tiling.h
  at: '^inline uint64_t SharingCores\('
  en: |
    With a core for each row, 4 long rows would leave 44 of 48 cores idle. Sharing a row puts them
    to work, at the price of waiting for each other once for each total.
  zh: |
    若每行只由一个核处理，4 个长行会让 48 个核里的 44 个闲着。多核分担一行就能
    用上它们，代价是每算一个归约结果都要互相等一次。
own-tiles:
  in: kernel
  at: '= OwnTiles\('
  en: |
    Tiles are numbered through the whole tensor, and each core takes a run of numbers by its index.
    From its number a tile works out where it starts in GM, and whether an edge cuts it short.
  zh: |
    整个张量的 tile 统一编号，每个核按自己的核号取连续的一段。tile 根据编号
    算出自己在 GM 中的起点，以及是不是位于边缘的尾块。
grid-buffers:
  in: kernel
  at: '\bbuffers = static_cast<uint8_t>\(grid\.buffers\)'
  en: |
    With two buffers in a queue, one tile is copied while another is computed. That takes twice the
    UB, so how many there are is for tiling to say.
  zh: |
    队列有两块缓冲区（双缓冲）时，一个 tile 的搬运可以和另一个的计算重叠，
    但 UB 用量也要翻倍，所以用几块由 Tiling 决定。
l2:
  in: kernel
  at: '\bSetL2CacheHint\('
  en: |
    L2 is a cache between GM and all the cores. Data that is read once gains nothing there.
  zh: |
    L2 是 GM 与所有核之间的缓存。只读一次的数据，放进去也没有好处。
result-length:
  in: kernel
  at: '\bgrid\.resultLength\b'
  en: |
    Values come in two sizes: one for each element of a tile, and one for each result. Arithmetic
    on results, such as the square root of a mean, is cheap because there are so few.
  zh: |
    数据有两种规模：tile 的每个元素一个，或者每个归约结果一个。对结果做的运算
    （比如给均值开方）开销很小，因为结果的个数很少。
tile-type:
  in: kernel
  at: '\bTileType::PACKED\b'
  en: |
    Narrow rows lie in UB without padding, so the functions that take a tile need other code for
    them. The tile's type picks that at compile time, and the formula is written once for both.
  zh: |
    窄行在 UB 里不加填充，以 tile 为参数的那些函数需要另一套实现。tile 的类型
    在编译期就选定了实现，所以公式只需写一遍。
row-total:
  in: kernel
  at: '\bRow(Sum|Max|Min)\('
  en: |
    This gives one value for each row of the tile, side by side in a small tensor. They stay in UB:
    fetching each with GetValue would make the scalar and the vector unit wait for each other.
  zh: |
    它为 tile 的每一行算出一个值，依次存放在一个小张量里。这些值一直留在 UB 中：
    若用 GetValue 逐个取出，标量单元和矢量单元就得互相等待。
row-apply:
  in: kernel
  at: '\b(Add|Sub|Mul|Div)Rows\('
  en: |
    NumPy would broadcast here, but a vector call pairs element i with element i. This function
    pairs each row with its own one value instead.
  zh: |
    NumPy 在这里会自动广播，而矢量接口只会让第 i 个元素对第 i 个元素。
    这个函数则让每一行对应属于它的那一个值。
column-total:
  in: kernel
  at: '\bColumn(Sum|Max|Min)\('
  en: |
    This gives one value for each column, so the results have the layout of one row of the tile.
  zh: |
    它为每一列算出一个值，所以结果的排布和 tile 的一行相同。
column-apply:
  in: kernel
  at: '\b(Add|Sub|Mul|Div)Columns\('
  en: |
    Here NumPy would broadcast one row of values down the tile. This function reads that row again
    for each row of the tile, and makes no copies of it.
  zh: |
    NumPy 在这里会把一行值向下广播。这个函数则是每处理 tile 的一行，
    就把那一行值重读一遍，不做任何复制。
accumulate:
  in: kernel
  at: '\bAccumulate<'
  en: |
    A tile is only a part of what is reduced here, so its results go into a running total.
  zh: |
    这里的一个 tile 只是被归约数据的一部分，所以它的结果要并入累积值。
open-input:
  in: kernel_lib/grid_strides.h
  at: '^struct GridStrides\b'
  en: |
    Broadcasting is a stride of 0: a step to the next row does not move on in GM, so every row
    reads the same values. Nothing is ever expanded there.
  zh: |
    广播就是步长为 0：走到下一行时，GM 中的位置不变，于是每一行读到的都是同一组值。
    GM 里不需要展开任何数据。
whole-repeats:
  in: kernel_lib/tile.h
  at: '\buint32_t WholeRepeats\('
  en: |
    The vector unit takes 256 bytes at a time, a repeat, so rounding a count up costs next to
    nothing. One call then covers all rows of a tile, with the padding between them.
  zh: |
    矢量计算单元每次迭代处理 256 字节，所以把长度向上取整几乎没有额外开销。
    这样一次调用就能覆盖 tile 的所有行，连同行与行之间的填充。
tile-in:
  in: kernel_lib/tile.h
  at: '\bDataCopyPad\(local\b'
  en: |
    The vector unit cannot reach GM, so data comes to UB first. One call brings many rows, and what
    lies between the end of one and the start of the next is padding, of any value.
  zh: |
    矢量计算单元不能直接访问 GM，数据要先搬入 UB。一次调用就能搬入许多行，
    上一行末尾到下一行开头之间是填充，其值不确定。
tile-out:
  in: kernel_lib/tile.h
  at: '\bDataCopyPad\(gm\b'
  en: |
    Exactly each row's bytes go back. Its padding would overwrite the start of whatever follows.
  zh: |
    每一行搬出的字节数必须分毫不差，否则填充数据会踩到 GM 中紧随其后的内容。
whole-rows:
  in: host_lib/*row_tiling.h
  at: '^inline bool CutWholeRows\('
  en: |
    A row that is in UB at once is read once, and no other core needs its total. That is worth more
    than a second buffer, and more than an even share for every core.
  zh: |
    整行都在 UB 里，就只需读一遍，别的核也用不到它的归约结果。
    这比多一块缓冲区、比各核分得绝对均匀都更划算。
row-bursts:
  in: kernel_lib/tile.h
  at: '\bCopyParams\(const'
  en: |
    Each row of a tile must start on 32 bytes, so a row of another length is its own burst. A gap
    runs from the end of one burst to the start of the next: in bytes in GM, but in blocks in UB.
  zh: |
    tile 的每一行都必须从 32 字节边界开始，所以长度不对齐的行要各自作为一段来搬。间隔是从
    上一段末尾到下一段开头的距离：GM 一侧以字节计，UB 一侧却以数据块计。
keep:
  in: kernel
  at: '\bKeep\('
  en: |
    This input has one value for each position, and many rows or columns use the same ones. So it
    has a buffer of its own, which is filled again only when a tile needs other values.
  zh: |
    这个输入在每个位置上只有一个值，许多行（或列）用的都是同一组。所以给它单独
    留一块缓冲区，只有 tile 需要另一组值时才重新搬入。
keep-repeated:
  in: kernel_lib/keep.h
  at: '\bvoid Keep\('
  en: |
    Repeating it takes a whole tile of UB, but gives it the layout of the other operands. So a
    plain Mul or Add takes it, with no strides.
  zh: |
    把它铺满整个 tile 要多占 UB，但这样它的排布就和其他操作数相同，
    普通的 Mul、Add 就能直接用，不需要步长。
passes:
  in: kernel
  at: '\bvoid ProcessInPasses\('
  en: |
    What does not fit in UB comes in parts, and a total is complete only after the last. A sum
    reads each part once. Softmax reads it three times: for the maximum, the sum and the quotient.
  zh: |
    UB 放不下的数据要分段处理，最后一段算完，归约结果才完整。单纯求和时每段只读一遍；
    softmax 则要读三遍：求最大值、求和、做除法。
own-parts:
  in: kernel_lib/passes.h
  at: '\bRange OwnParts\('
  en: |
    Cores with neighbouring indices form a group. They share a row or a strip, part by part.
  zh: |
    核号相邻的几个核组成一组，处理同样的行或列，但各管其中的几段。
brcb:
  in: kernel_lib/row_broadcast.h
  at: '\bLocalTensor<T> RowBlocks\('
  en: |
    Strides count blocks of 32 bytes, so no call can step through single values. Brcb fills a
    block with each, 8 values at a time. A chip that lacks it does the same with scalar code.
  zh: |
    步长以 32 字节的数据块为单位，没法逐个值地移动。Brcb 每次取 8 个值，各填满一个数据块。
    没有 Brcb 的芯片则用标量代码来做同样的事。
block-stride:
  in: kernel_lib/row_broadcast.h
  at: '\bvoid ApplyToRows\('
  en: |
    With a block stride of 0, the call reads a row's one block again and again along that row, so
    no tile is filled with copies.
  zh: |
    把块间步长设为 0，调用就会沿着一行反复读同一个数据块，不必把整个 tile 都填上副本。
repeat-form:
  in: kernel_lib/strided.h
  at: '\bvoid ApplyStrided\('
  en: |
    In its repeat form a call takes a mask, a number of repeats and each operand's strides. A
    repeat is up to 64 floats, and the stride says where the next starts: further on, or a row down.
  zh: |
    高维切分形式的接口要给出掩码、迭代次数和各操作数的步长。每次迭代最多处理 64 个 float，
    步长决定下一次迭代从哪里开始：沿着这一行往后，还是换到下一行。
halve:
  in: kernel_lib/fold.h
  at: '\bvoid Halve\('
  en: |
    Adding row after row takes a call for each. Halving folds 128 rows in 7 steps, and loses less
    to rounding, since the sums that meet are of like size.
  zh: |
    一行一行地加，每行都要一次调用。对折则 7 步就能合并 128 行，舍入误差也更小，
    因为每次相加的两个部分和大小相近。
block-reduce:
  in: kernel_lib/row_reduce.h
  at: '\bvoid FoldBlocks\('
  en: |
    Most vector calls keep each lane to itself. A reduce call works across lanes, and is slower, so
    it comes last, when plain calls have folded each row to 64 values.
  zh: |
    多数矢量指令里，各位置的元素互不相干。归约指令则跨位置计算，速度较慢，
    所以先用普通指令把每行合并到 64 个值，最后才用它。
turn-rows:
  in: kernel_lib/packed_rows.h
  at: '\bvoid FoldRows\('
  en: |
    Turned, 1000 rows of 3 are 3 rows of 1000. Adding those gives all 1000 sums at once.
  zh: |
    转置之后，1000 行 3 列就成了 3 行 1000 列，把这 3 行相加，就同时得到了 1000 个和。
turn-columns:
  in: kernel_lib/packed_columns.h
  at: '\bvoid FoldColumns\('
  en: |
    Adding two rows needs both to start on a block, which packed rows seldom do. So Gather first
    lays them out a pitch apart, with the same row of every batch side by side.
  zh: |
    两行相加要求它们都从数据块边界开始，紧密排列的窄行大多做不到。所以先用 Gather
    把各行按对齐的间隔重新排好，各批的同一行并排放在一起。
clear:
  in: kernel_lib/fold.h
  at: '\bvoid Clear\('
  en: Starting a maximum from 0 is a classic bug, which shows only when a whole row is negative.
  zh: 求最大值时把初值设成 0 是经典的 bug，只有整行都是负数时才会暴露。
row-padding:
  in: kernel_lib/row_reduce.h
  at: '\bvoid FoldRows\('
  en: |
    Whatever a reduction takes in reaches its result. So unlike elementwise code, this keeps the
    padding at the end of each row out, by a mask.
  zh: |
    参与归约的每个元素都会影响结果。所以和逐元素计算不同，
    这里必须用掩码把每行末尾的填充数据排除在外。
column-fold:
  in: kernel_lib/column_reduce.h
  at: '\bvoid FoldColumns\('
  en: |
    Columns need no reduce call, since adding two rows adds every column at once. Padding stays in
    columns of its own, whose results are never copied out.
  zh: |
    按列归约用不着归约指令：两行相加，就是所有列同时相加。填充数据始终留在自己的列里，
    这些列的结果不会被搬出。
look-up:
  in: kernel_lib/gather_table.h
  at: '\bGather\('
  en: |
    Operands must start on 32 bytes, which rows of 3 floats do not. Gather takes each element from
    any byte offset. It is slower than arithmetic, but far quicker than a copy for each short row.
  zh: |
    操作数的起始地址必须 32 字节对齐，每行只有 3 个 float 时就做不到。Gather 能按任意的
    字节偏移取元素，虽比算术指令慢，却远快于为每个短行单独搬运一次。
exchange:
  in: kernel_lib/passes.h
  at: '^struct Exchange\b'
  en: |
    A core cannot see another's UB, so partial results meet in GM. Atomic adds would be simpler,
    but their order varies from run to run, and with it the last bits of a float sum.
  zh: |
    一个核看不到其他核的 UB，所以部分结果要到 GM 里汇合。用原子累加更简单，
    但累加顺序每次运行都不同，浮点和的最后几位也就跟着变。

# Boxes
box-space:
  in: host_lib/box_*.h
  at: '^class BoxSpace\b'
  en: |
    Neighbouring dims that every tensor treats alike can be merged: [2, 3, 4] with [4] is [6, 4]
    with [4]. Fewer dims mean longer copies, and one kernel then serves shapes of many ranks.
  zh: |
    相邻的几维如果在每个张量里的广播方式都相同，就可以合轴：[2, 3, 4] 与 [4] 等价于
    [6, 4] 与 [4]。维数越少，每次搬运就越长，同一个核函数也就能支持各种维数。
cut-reduction:
  in: host_lib/box_*.h
  at: '^inline \w+ CutReduction\('
  en: |
    It is cheapest to give each result to one core, since the cores then need not meet. With few
    results that leaves cores idle, so tiling weighs it against splitting the reduced dims.
  zh: |
    最省事的切法是每个结果只由一个核计算，这样不需要核间同步。但结果很少时，
    多数核会闲着，所以 Tiling 还要权衡是否把归约轴也切给多个核。
boxes:
  in: kernel_lib/box*.h
  at: '^struct Boxes\b'
  en: |
    Shapes that are not plain rows or columns need a tile of more dims, a box. The part of each
    tensor that it needs is then a box too, which a strided copy can fetch.
  zh: |
    不是规整的行或列的 shape，需要维数更多的 tile，也就是一个多维的矩形块。
    这样它在每个张量里对应的也是矩形块，可以用带间隔的搬运取到。
walk:
  in: kernel_lib/box_*.h
  at: '^class BoxWalk\b'
  en: |
    Softmax needs a row's maximum before it can sum, and the sum before it can divide. A row that
    does not fit in UB must therefore be read again for each of those passes.
  zh: |
    以 softmax 为例：先得有整行的最大值才能求和，有了和才能做除法。
    所以 UB 放不下的长行，每一遍都得重新搬入一次。
bursts:
  in: kernel_lib/box_*.h
  at: '\bDataCopyExtParams\(bursts\b'
  en: |
    A box is not contiguous in GM, so each of its rows is a burst. A gap runs from the end of one
    burst to the start of the next: in bytes in GM, but in blocks of 32 bytes in UB.
  zh: |
    矩形块在 GM 中并不连续，所以每一行作为一段来搬。间隔是从上一段末尾到下一段开头的
    距离：GM 一侧以字节计，UB 一侧却以 32 字节的数据块计。
expand:
  in: kernel
  at: '\.Expand\('
  en: |
    Vector calls need operands of one shape and layout. An input that lacks them comes in as it is,
    and is repeated or rearranged here in UB, which spares GM, the usual bottleneck.
  zh: |
    矢量接口要求各操作数的 shape 和排布都相同。不满足的输入先按原样搬入，
    再在 UB 里展开或重排，这样能节省 GM 带宽，而瓶颈通常就在 GM。
gather:
  in: kernel_lib/box_gather.h
  at: '\bGather\('
  en: |
    Operands must start on 32 bytes, which rows of 3 floats do not. Gather takes each element from
    any byte offset. It is slower than arithmetic, but far quicker than a copy for each short row.
  zh: |
    操作数的起始地址必须 32 字节对齐，每行只有 3 个 float 时就做不到。Gather 能按任意的
    字节偏移取元素，虽比算术指令慢，却远快于为每个短行单独搬运一次。
neutral:
  in: kernel_lib/box_reducer.h
  at: '\bvoid Clear\('
  en: Starting a maximum from 0 is a classic bug, which shows only when a whole row is negative.
  zh: 求最大值时把初值设成 0 是经典的 bug，只有整行都是负数时才会暴露。
strips:
  in: kernel_lib/box_reducer.h
  at: '\bbool WorthStrips\('
  en: |
    A call has a fixed cost, which outweighs the work on a few narrow rows. With a repeat stride of
    one row, each repeat takes the next row, so one call goes down a whole strip of columns.
  zh: |
    每次调用都有固定开销，行又少又窄时，它比计算本身还大。把迭代间隔设为一行，
    每次迭代就处理下一行，于是一次调用能自上而下走完一整条列带。
fold-columns:
  in: kernel_lib/box_reducer.h
  at: '\bvoid FoldColumns\('
  en: |
    Columns need no reduce call, since adding two rows adds every column at once. Padding stays in
    columns of its own, whose results are never copied out.
  zh: |
    按列归约用不着归约指令：两行相加，就是所有列同时相加。填充数据始终留在自己的列里，
    这些列的结果不会被搬出。
spread-columns:
  in: kernel_lib/box_reducer.h
  at: '\bvoid SpreadDownColumns\('
  en: |
    In x - max(x), every row needs the same results. A source stride of 0 makes each repeat read
    them again, so one Copy fills a strip. Doubling takes a call only for each power of two.
  zh: |
    以 x - max(x) 为例，每一行都要用到同一组结果。源操作数的迭代间隔为 0 时，每次迭代
    都重读它们，一次 Copy 就能填满一条列带；倍增则是每调用一次，行数就翻一倍。
fold-rows:
  in: kernel_lib/box_reducer.h
  at: '\bvoid FoldRows\('
  en: |
    Whatever a reduction takes in reaches its result. So unlike elementwise code, this keeps the
    padding at the end of each row out, by a mask or a count.
  zh: |
    参与归约的每个元素都会影响结果。所以和逐元素计算不同，
    这里必须用掩码或长度把每行末尾的填充数据排除在外。
whole-reduce:
  in: kernel*
  at: '\bWholeReduceSum\('
  en: It folds each repeat of 64 floats to one value. In float16, a partial sum could pass 65504.
  zh: 它把每次迭代的 64 个 float 归约成一个值。若用 float16，部分和可能超过 65504 而溢出。
flags:
  in: kernel*
  at: '\bSetFlag<'
  en: This is what EnQue and DeQue do inside. Data that passes no queue must be ordered by hand.
  zh: EnQue 和 DeQue 内部做的就是这件事。不经过队列的数据，必须手动同步。
share:
  in: kernel_lib/box_reducer.h
  at: '\bvoid Share\('
  en: |
    A core cannot see another's UB, so partial results meet in GM. Atomic adds would be simpler,
    but their order varies from run to run, and with it the last bits of a float sum.
  zh: |
    一个核看不到其他核的 UB，所以部分结果要到 GM 里汇合。用原子累加更简单，
    但累加顺序每次运行都不同，浮点和的最后几位也就跟着变。
sync-all:
  in: kernel*
  at: '\bSyncAll\('
  en: Each core waits here for all the others. If one never comes, the kernel hangs.
  zh: 每个核都在这里等待其他所有的核。只要有一个核没到，核函数就会卡死。
key-branch:
  in: kernel
  at: '(?<!else )if \(TILING_KEY_IS\('
  en: |
    The host chose a branch by its key. The build finds the keys by searching this text, and
    compiles a kernel for each, so a key must be a plain number.
  zh: |
    Host 侧用 TilingKey 选定了一种实现。构建系统靠搜索源码文本找出这些 key，
    并为每个 key 各编译一份核函数，所以 key 必须直接写成数字。

# Splits
split-shape:
  in: host_lib/shape_split.h
  at: '^inline ge::graphStatus Split\('
  en: A dim that is still unknown cannot be refused here, so tiling checks again with the real one.
  zh: 大小还未知的维度在这里无法判断能否整除，所以 Tiling 拿到真实的 shape 后会再查一次。
cut-pieces:
  in: host_lib/box_broadcast.h
  at: '^inline \w+ CutPieces\('
  en: |
    Split along an inner axis, the pieces take turns in GM: a row of one, then a row of the next.
    A burst for each row is cheap if rows are long. If they are short, one long copy is better.
  zh: |
    沿内层的轴切分时，各份在 GM 中是交错的：这一份的一行后面，紧跟着下一份的一行。
    行很长时，每行搬一段并不费事；行很短时，不如一次连续搬入。
piece-gap:
  in: kernel_lib/box_operand.h
  at: '\bpieceGap_ \*='
  en: |
    A piece is never made in GM. It is the same tensor, read from a later start with longer steps:
    in [3, 8] with each row halved, the second half starts at 4, and its rows lie 8 apart.
  zh: |
    切出的各份并不在 GM 中另存，只是换个起点、用更大的步长去读同一个张量：
    把 [3, 8] 的每一行对半切开，后一半从第 4 个元素开始，相邻两行仍然相隔 8 个元素。
pieces:
  in: kernel
  at: '^ +const LocalTensor<\w+> \w+Local = \w+Local[;\[](?=[\s\S]*\bBoxInput<\w+, \d+>)'
  en: |
    A piece is a view of the input's buffer, so this copies nothing. Splitting inside the kernel
    spares a separate operator, which would write every piece to GM for this one to read again.
  zh: |
    每一份只是输入缓冲区上的一个视图，这里不搬运数据。在核函数内部切分，就省掉了单独的
    切分算子，否则各份都得先写回 GM，再由本算子读一遍。

# Formulas on lists
list-shapes:
  in: host
  at: '\bInferMember\(gert::'
  en: |
    A list is one entry of the OpDef, but its members have shapes of their own. Outputs are
    numbered through all lists, so where one starts depends on the lengths of those before it.
  zh: |
    一个列表在原型定义中只占一项，但每个成员都有自己的 shape。输出是跨列表连续编号的，
    所以一个列表从几号开始，取决于它前面各列表的长度。
list-lengths:
  in: kernel_tiling
  at: '\blengths\[MAX_MEMBERS\]'
  en: This struct has a fixed size, so it cannot hold a vector. That is why a list has a limit.
  zh: 这个结构体的大小是固定的，放不了 vector，所以列表的成员个数有上限。
list-stretch:
  in: kernel
  at: '\bvoid ProcessMember\('
  en: |
    One launch serves the whole list, since a small tensor costs more to launch than to compute.
    A core for each member would leave all waiting for the largest, so shares cross members.
  zh: |
    整个列表只下发一次，因为小张量的下发开销比计算还大。若每个核各管一个成员，
    大家都得等最大的那个算完，所以各核分到的数据可以跨越成员。
list-open:
  in: kernel
  at: '\bvoid Open\(uint32_t member\b'
  en: Members lie anywhere in GM. Each address is looked up, and no tile may span two members.
  zh: 各成员在 GM 中并不相邻，地址要逐个查表，一个 tile 也不能横跨两个成员。
list-shared:
  in: kernel
  at: '\wIn_\.Fill\((?=[\s\S]*\bListTensorDesc\b)'
  en: |
    This one element serves every member. As a tensor, unlike an attribute, it can be computed on
    the device, and the host never has to wait for its value.
  zh: |
    所有成员共用这一个元素。它是张量而不是属性，所以可以直接在 Device 侧算出来，
    Host 侧不必等着取它的值。
list-owners:
  in: host_lib/foreach_cut.h
  at: '^bool CutMembers\('
  en: |
    A core that has a member to itself needs no other to finish its total. Sharing one makes all
    cores meet, so only a member that would hold the others up is shared.
  zh: |
    一个核独占一个成员时，不靠别的核就能算出归约结果。多核分担则需要全核同步，
    所以只有大到会拖慢其他核的成员才这样做。
list-order:
  in: kernel_lib/foreach_walk.h
  at: '\bbool TakeMember\('
  en: Every core goes through the members in one order, so all meet in SyncAll over the same one.
  zh: 每个核都按相同的顺序遍历成员，这样在 SyncAll 汇合时，大家处理的才是同一个成员。

# Integer division
divide-ints:
  in: kernel_math
  at: '\bvoid DivideInts\('
  en: |
    One float division is not enough: float holds 24 bits, so the quotient of a large a is off by
    up to a few hundred. Mul and Sub on int32 are exact, so what is left over shows by how much.
  zh: |
    只做一次浮点除法不够：float 只有 24 位精度，a 很大时商可能差出几百。
    int32 的 Mul 和 Sub 是精确的，所以从剩下的余数就能看出差了多少。

# int64
take-word:
  in: kernel_math
  at: '\bvoid TakeWord\('
  en: |
    Computing in float would be simpler, but float holds whole numbers exactly only up to 2^24.
    In memory the two words alternate, low first, so each is gathered into a tile of its own.
  zh: |
    转成 float 计算更省事，但 float 只能精确表示 2^24 以内的整数。内存中低位字和高位字
    交替排列，低位在前，所以要把它们分别收集到各自的 tile 里。
take-bits:
  in: kernel_math
  at: '\bvoid TakeBits\('
  en: Shifting a signed word right brings in copies of its sign. An unsigned one gets zeros.
  zh: 有符号数右移时，高位补的是符号位；当作无符号数右移，补的才是 0。
carry:
  in: kernel_math
  at: '\bvoid Carry\('
  en: |
    Add wraps in silence, and a lane has no carry flag. So what the low words pass to the high ones
    is worked out afterwards, from the top bits of the operands and of their sum.
  zh: |
    Add 溢出时只会悄悄回绕，矢量计算也没有进位标志。所以低位字向高位字的进位，
    要事后根据两个加数与和的最高位推算出来。
high-product:
  in: kernel_math
  at: '\bvoid HighProduct\('
  en: Mul keeps only the low 32 bits of a product. That of two 16-bit digits fits, and loses none.
  zh: Mul 只保留乘积的低 32 位。两个 16 位数的乘积正好放得下，一位也不会丢。
words-at-least:
  in: kernel_math
  at: '\bvoid WordsAtLeast\('
  en: |
    The high words decide, unless they are equal. The sign of a - b would not do: it is wrong where
    the difference overflows, as between a large positive number and a large negative one.
  zh: |
    先比高位字，相等时才看低位字。不能只看 a - b 的符号：差一旦溢出，符号就是错的，
    比如很大的正数减去绝对值很大的负数。
join-words:
  in: kernel_math
  at: '\bvoid JoinWords\('
  en: |
    GM wants the words interleaved again. 16 bits times a power of two is exact in float, so the
    way through float rounds nothing.
  zh: |
    写回 GM 之前，高低位字要重新交替排好。16 位整数乘以 2 的幂，用 float 能精确表示，
    所以借道 float 不会产生任何舍入。
float-to-word:
  in: kernel_math
  at: '\bvoid FloatToWord\('
  en: An int64 takes twice the room of a float. Going by halves spares a buffer of twice the size.
  zh: int64 占的空间是 float 的两倍。分两半处理，就不必另外申请一块双倍大小的缓冲区。
words-to-float:
  in: kernel_math
  at: '\bvoid WordsToFloat\('
  en: Converting each word and adding would round twice, and could miss the nearest float.
  zh: 若把两个字分别转成 float 再相加，就会舍入两次，得到的未必是最接近的 float。
sum-words:
  in: kernel
  at: '\bTakeBits\('
  en: |
    A sum of low words would overflow and lose its carries. So they are summed in pieces of about
    11 bits, whose totals have room to spare, and the carries move up afterwards.
  zh: |
    直接对低位字求和会溢出，进位就丢了。所以把它拆成约 11 位的几段分别求和，
    各段的和都留有余量，之后再把进位逐级加上去。

# Skeletons for rows and columns
ub-needs:
  in: host
  at: '\bUbNeeds needs\('
  en: |
    All the kernel's buffers must fit in UB together. Most grow with the tile, so adding up their
    bytes tells how many rows a tile may have.
  zh: |
    核函数的所有缓冲区必须能同时放进 UB。它们大多随 tile 变大，
    所以把字节数加起来，就知道一个 tile 最多能有几行。
row-pitch:
  in: host
  at: '\bgrid\.pitch = PitchOf\('
  en: A vector call starts on a block of 32 bytes, so in UB each row is padded up to one.
  zh: 矢量调用必须从 32 字节的数据块开始，所以每一行在 UB 里都要填充到整块。
named-dims:
  in: host
  at: '= DimAt\('
  en: A kernel cannot ask for a shape. Each dim that it needs must travel in the tiling data.
  zh: 核函数无法查询 shape，它要用到的每一维都得通过 Tiling 数据传过去。
widened:
  in: kernel
  at: '= Widened\('
  en: |
    Few calls take bfloat16, and float16 soon overflows. So the maths works on floats, and its
    results are rounded once, on their way out.
  zh: |
    支持 bfloat16 的调用很少，float16 又容易溢出。所以计算都用 float，
    结果只在搬出前舍入一次。
value-at:
  in: kernel
  at: '= ValueAt\('
  en: One value is not worth a copy to UB. The scalar unit reads it from GM, through its own cache.
  zh: 只有一个值时不值得搬进 UB，标量单元会通过自己的缓存直接从 GM 读取。
strip-total:
  in: kernel
  at: '\bZeroTile\(\w+TotalBuf_'
  en: |
    A result may need more elements than UB holds. So it has a buffer of its own, which outlives
    the tiles, and each of them adds its share.
  zh: |
    一个结果用到的元素可能多得 UB 放不下。所以它有自己的缓冲区，
    不随 tile 释放，每个 tile 把自己的部分累加上去。
fetch:
  in: kernel_lib/fetch.h
  at: '\bvoid Fetch\('
  en: |
    A copy straight into a TBuf would need two flags: one to wait for the calls that still read
    it, and one for the copy itself. Going through a queue sets both, and lets copies run ahead.
  zh: |
    直接搬进 TBuf 需要两个同步标志：一个等还在读它的调用，一个等搬运本身。
    经过队列就自动有了这两个标志，而且搬运可以提前进行。

# Scans
scan:
  in: kernel
  at: '\bscanner_\.Scan<'
  en: |
    Each element needs the total of all before it, so tiles are not independent here. The scanner
    keeps the total of the last tile in UB, and the next tile starts from it.
  zh: |
    每个元素都要用到它前面所有元素的总量，所以这里的 tile 不再彼此独立。
    scanner 把上一个 tile 的总量留在 UB 里，下一个 tile 从它接着算。
scan-turn:
  in: kernel_lib/scan_tile.h
  at: '\bTransDataTo5HD\b'
  en: |
    A vector operand starts on a 32-byte block, so x[i] cannot be added to x[i + 1]. After this
    transpose, neighbours lie whole rows apart, and a plain Add reaches them.
  zh: |
    矢量操作数必须从 32 字节的数据块开始，所以没法直接把 x[i] 加到 x[i + 1] 上。
    转置之后，相邻元素正好相隔整行，普通的 Add 就够用了。

# Sorts
sort-runs:
  in: kernel_lib/*.h
  at: '\bSort32\('
  en: |
    Sort32 orders each 32 keys, largest first. It writes records of 8 bytes, a key and the number
    that came with it, so an index travels with its value for free.
  zh: |
    Sort32 把每 32 个键从大到小排好。它写出的是 8 字节的记录：一个键和随它传入的编号，
    所以索引不花额外代价就跟着值一起移动。
sort-merge:
  in: kernel_lib/*.h
  at: '\bMrgSort\('
  en: |
    MrgSort joins up to four sorted runs, so runs grow from 32 to 128, 512 and so on. Of equal
    keys the earlier run's come first, which keeps the sort stable.
  zh: |
    MrgSort 一次最多归并四段有序数据，段长因此从 32 变成 128、512，依此类推。
    键相等时靠前那一段的先出，所以排序是稳定的。

# Scatters
scatter:
  in: kernel
  at: '\bscatterer_\.FindHits\('
  en: |
    Were the updates shared out, two cores could write one element, in any order. So the target is
    shared out instead, and each core looks for the indices that fall in its own tile.
  zh: |
    如果按更新值分核，两个核可能以任意顺序写同一个元素。所以这里按目标分核，
    每个核只找落在自己 tile 里的索引。

# Matrix products
cube-and-vector:
  in: kernel
  at: '\bif ASCEND_IS_AIC\b'
  en: |
    On A2, cube cores and vector cores are separate, and this entry is compiled for each kind.
    A block is one cube core and two vector cores, which share nothing but GM.
  zh: |
    在 A2 上，Cube 核与 Vector 核是分开的，这个入口会为两种核各编译一次。
    一个 block 由一个 Cube 核和两个 Vector 核组成，它们之间只有 GM 是共用的。
cube-memories:
  in: kernel
  at: '\bTPosition::A1\b'
  en: |
    A1 and B1 lie in L1 (512 KiB). A2 is L0A and B2 is L0B (64 KiB each), from which Mmad reads.
    CO1 is L0C (128 KiB), which holds the sums. A cube core has no UB.
  zh: |
    A1 和 B1 位于 L1（512 KiB）。A2 是 L0A，B2 是 L0B（各 64 KiB），Mmad 从这两处读数。
    CO1 是 L0C（128 KiB），存放累加和。Cube 核没有 UB。
cube-fractals:
  in: kernel_lib/fractals.h
  at: '\bNd2NzParams\b'
  en: |
    The cube unit reads fractals of 16 rows by 32 bytes, not whole rows. This copy cuts the rows
    of GM (the format ND) into fractals (NZ) on its way.
  zh: |
    Cube 单元读的不是整行，而是 16 行 x 32 字节的分形。这次搬运顺路把 GM 里的行
    （ND 格式）切成分形（NZ 格式）。
cube-mmad:
  in: kernel
  at: '\bMmad\('
  en: |
    Mmad multiplies the tiles in L0A and L0B, and adds the product to L0C. The sums are 32 bits
    wide and stay there through all of K, so nothing is rounded to 16 bits on the way.
  zh: |
    Mmad 把 L0A 和 L0B 里的 tile 相乘，并把乘积累加到 L0C。累加和是 32 位的，
    遍历整个 K 期间都留在那里，中途不会舍入到 16 位。
cube-fixpipe:
  in: kernel
  at: '\bFixpipe[(<]'
  en: Fixpipe is the way out of L0C. It turns fractals back into rows, and cannot write to UB.
  zh: 数据只能经 Fixpipe 离开 L0C。它把分形还原成行，但写不到 UB。
cube-flags:
  in: kernel
  at: '\bCrossCoreSetFlag<'
  en: |
    A queue orders the pipes of one core. Between cores, a flag does it: this one is set when the
    pipe that it names has finished, and the other side waits in CrossCoreWaitFlag.
  zh: |
    队列只能协调一个核内部的各条流水线，核与核之间要靠标志：指定的流水线做完后
    标志才会置位，另一方则在 CrossCoreWaitFlag 处等待。
