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
  at: '= CountElements\('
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
  at: '\bGetBlockIdx\('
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
  at: '\bInitBuffer\('
  en: A core has no heap. All of its UB is handed out by InitBuffer, once, with sizes in bytes.
  zh: 核上没有堆，UB 全部由 InitBuffer 一次性分配，长度的单位是字节。
process:
  in: kernel*
  at: '\bvoid Process\('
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
  at: '\bvoid CopyOut\w*\('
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
    Whatever its rank, a tensor that is reduced along one axis is three numbers: the elements before
    that axis, along it and after it. So one kernel serves [8, 16, 4096] and [128, 4096] alike.
  zh: |
    不论有多少维，沿一个轴归约的张量都可以归结为三个数：这个轴之前、轴上、轴之后的元素个数。
    所以 [8, 16, 4096] 和 [128, 4096] 可以用同一个核函数处理。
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
    Each row of a tile must start on 32 bytes, so a row of another length is a burst of its own. A gap
    runs from the end of one burst to the start of the next: in bytes in GM, but in blocks in UB.
  zh: |
    tile 的每一行都必须从 32 字节边界开始，所以长度不对齐的行要各自作为一段来搬。间隔是从
    上一段末尾到下一段开头的距离：GM 一侧以字节计，UB 一侧却以数据块计。
keep:
  in: kernel
  at: '\bKeep\('
  en: Every row needs the same values of this input, so copying it for each tile would waste bandwidth.
  zh: 每一行用到的都是这个输入的同一组值，每个 tile 都搬一遍只会浪费带宽。
passes:
  in: kernel
  at: '\bvoid ProcessInPasses\('
  en: |
    Softmax needs a row's maximum before it can sum, and the sum before it can divide. A row that
    does not fit in UB must therefore be read again for each of those passes.
  zh: |
    以 softmax 为例：先得有整行的最大值才能求和，有了和才能做除法。
    所以 UB 放不下的长行，每一遍都得重新搬入一次。
block-stride:
  in: kernel_lib/row_broadcast.h
  at: '\bvoid ApplyToRows\('
  en: |
    The unit that strides count is a block of 8 floats, so a row's value first fills one. With a block
    stride of 0 the call then reads that block again and again, and no tile is filled with copies.
  zh: |
    步长以数据块（8 个 float）为单位，所以先用每行的值填满一个数据块。再把块间步长设为 0，
    调用就会反复读这同一个块，不必把整个 tile 都填上副本。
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
    An elementwise tile is any run of elements. Once shapes differ, a tile must be a box, so that
    the part of each tensor that it needs is a box too, which a strided copy can fetch.
  zh: |
    逐元素算子的 tile 可以是任意一段连续元素。一旦各张量的 shape 不同，tile 就必须是
    一个多维的矩形块，这样它在每个张量里对应的也是矩形块，可以用带间隔的搬运取到。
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
    The host chose a schedule by its key. The build finds the keys by searching this text, and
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
