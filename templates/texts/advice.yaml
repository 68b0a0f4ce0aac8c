# For each kind of finding: what the chip would have done, by the vendor's manual, and the usual fix.
unsupported:
  en: |
    On the chip: the build stops, or it passes unchecked and the call writes nothing or garbage.
    Usual fix: use a call, element type and round mode that this chip has; most often, Cast to float and compute there.
  zh: |
    在芯片上：要么编译失败，要么不经检查就编译通过，而这次调用什么都不写或写出错误数据。
    常见改法：改用该芯片支持的接口、数据类型和舍入模式；最常见的做法是先 Cast 成 float 再计算。
alignment:
  en: |
    On the chip: an address off its boundary stops the core with an error, or gives the wrong elements.
    Usual fix: start each UB operand at a multiple of 32 bytes, by rounding row lengths and offsets up.
  zh: |
    在芯片上：地址不对齐会使核报错停止，或者取到错误的元素。
    常见改法：把行长和偏移向上取整，让 UB 上每个操作数都从 32 字节的整数倍处开始。
ub-bounds:
  en: |
    On the chip: nothing stops the access, so it silently reads or overwrites the next buffer.
    Usual fix: size the buffer for the longest tile with its padding; InitBuffer counts bytes, and vector calls count elements.
  zh: |
    在芯片上：没有任何机制拦住这次访问，它会悄悄读取或覆盖相邻的缓冲区。
    常见改法：按最长的 tile（含填充）申请缓冲区；注意 InitBuffer 以字节计，矢量接口以元素计。
gm-bounds:
  en: |
    On the chip: the access reaches memory that is not its own, which corrupts other data or raises an address error.
    Usual fix: shorten the last core's share and the last tile to what is left, check the gaps between bursts, and never write to an input.
  zh: |
    在芯片上：这次访问会落到不属于它的内存上，破坏其他数据或触发地址异常。
    常见改法：把尾核和尾块的长度缩短为实际剩余的长度，检查分段搬运的间隔，并且不要写输入。
ub-overflow:
  en: |
    On the chip: buffers past the end of UB raise an address error, and library calls overwrite those in its scratch space.
    Usual fix: derive the tile length from GetCoreMemSize, less 8 KiB, divided among all buffers; a double buffer counts twice.
  zh: |
    在芯片上：超出 UB 的缓冲区会触发地址异常，占用了临时空间的缓冲区则会被库接口覆盖。
    常见改法：用 GetCoreMemSize 的结果减去 8 KiB，再分给所有缓冲区，由此算出 tile 长度；双缓冲要算两份。
allocation:
  en: |
    On the chip: nothing checks it, so the tensor points at arbitrary UB or shares memory with another.
    Usual fix: use one TPipe, call InitBuffer with a size above 0 before first use, and get each LocalTensor from a queue or a TBuf.
  zh: |
    在芯片上：芯片不做检查，张量会指向 UB 上的任意位置，或与别的张量共用内存。
    常见改法：只用一个 TPipe，使用前先以大于 0 的长度调用 InitBuffer，每个 LocalTensor 都从队列或 TBuf 获取。
queue:
  en: |
    On the chip: the core waits for ever, or uses a buffer that another pipe is still working on.
    Usual fix: take each tensor through AllocTensor, EnQue, DeQue and FreeTensor once each, with at most 8 buffers in each direction.
  zh: |
    在芯片上：核会一直等下去，或者用到另一条流水还在使用的缓冲区。
    常见改法：每个张量依次经过 AllocTensor、EnQue、DeQue、FreeTensor 各一次，且每个方向的缓冲区不超过 8 块。
uninitialised:
  en: |
    On the chip: the result depends on whatever the memory held before, so it can pass a test and fail later.
    Usual fix: write every element before using it (DataCopyPad counts bytes), and keep padding out of the count or make it neutral.
  zh: |
    在芯片上：结果取决于内存里残留的脏数据，可能测试时正确、之后却出错。
    常见改法：每个元素先写后用（注意 DataCopyPad 以字节计）；不要把填充部分算进长度，或者把它填成不影响结果的值。
unwritten:
  en: |
    On the chip: no error is raised, and that part of the output keeps whatever the memory held before.
    Usual fix: make tiling count every dim, the batch included, and make the cores and tiles cover the remainder too.
  zh: |
    在芯片上：不会报错，输出的这一部分仍是内存里原有的脏数据。
    常见改法：Tiling 要算上包括 batch 在内的每一维，多核和 tile 的切分也要覆盖除不尽的余数。
hazard:
  en: |
    On the chip: the pipes run side by side, so unless auto-sync covers the case, one can use data before another is done with it.
    Usual fix: pass the tensor through a queue and free it after its last use, or order the two pipes with SetFlag and WaitFlag.
  zh: |
    在芯片上：各条流水并行执行，若自动同步管不到这种情况，一条流水可能在另一条用完之前就读写数据。
    常见改法：让张量经过队列传递，最后一次使用之后再释放；或者用 SetFlag 和 WaitFlag 同步这两条流水。
barrier:
  en: |
    On the chip: calls in one pipe can overlap; auto-sync normally orders vector calls, but nothing orders two copies.
    Usual fix: put a PipeBarrier for that pipe between the two calls, such as PipeBarrier<PIPE_V>().
  zh: |
    在芯片上：同一条流水上的指令可能重叠执行；矢量指令通常由自动同步保序，两次搬运之间则没有保证。
    常见改法：在两次调用之间加上该流水的 PipeBarrier，例如 PipeBarrier<PIPE_V>()。
flag:
  en: |
    On the chip: the core can hang, or leave a flag set that upsets the next operator.
    Usual fix: pair each SetFlag with one WaitFlag of the same event and id, and take the id from FetchEventID.
  zh: |
    在芯片上：核可能卡死，或者留下未清除的标志位，影响下一个算子。
    常见改法：每个 SetFlag 都配一个事件类型和 ID 相同的 WaitFlag，ID 用 FetchEventID 获取。
mode:
  en: |
    On the chip: a mode or a mask stays until it is set again, and can change later calls and the next operator.
    Usual fix: call SetAtomicNone or SetMaskNorm after the last call that needs the mode, and ResetMask after GatherMask.
  zh: |
    在芯片上：模式和掩码在重新设置之前一直生效，可能改变后续调用和下一个算子的结果。
    常见改法：最后一次用到该模式之后，调用 SetAtomicNone 或 SetMaskNorm；GatherMask 之后调用 ResetMask。
copy-length:
  en: |
    On the chip: DataCopy rounds the length down to 32 bytes without a word, so the last elements are lost.
    Usual fix: copy with DataCopyPad, and give its length in bytes: elements times sizeof the type.
  zh: |
    在芯片上：DataCopy 会悄悄把长度向下取整到 32 字节，末尾的元素就丢了。
    常见改法：改用 DataCopyPad，长度以字节为单位，即元素个数乘以类型大小。
compare-length:
  en: |
    On the chip: only whole 256-byte repeats are compared, and the bits for the rest stay as they were.
    Usual fix: round the count up to a multiple of 256 bytes, and size the buffers to match.
  zh: |
    在芯片上：只比较完整的 256 字节迭代，剩余元素对应的比特位保持原样。
    常见改法：把长度向上取整到 256 字节的整数倍，缓冲区也按这个长度申请。
range:
  en: |
    On the chip: the value is cut to fit its field, so that 256 repeats become 0, and the call does something else.
    Usual fix: split the work into several calls that keep within the limit, or use the form that takes a count.
  zh: |
    在芯片上：参数会被截断到字段的位宽（例如 256 次迭代变成 0 次），实际执行的就不是你想要的操作。
    常见改法：拆成多次调用，使每次都不超限；或者改用传元素个数的接口形式。
zero-count:
  en: |
    On the chip: A2 and A3 skip a call on no elements, but on other chips its effect is undefined.
    Usual fix: skip the tile when its length is 0, and launch no more cores than have work.
  zh: |
    在芯片上：A2 和 A3 会跳过长度为 0 的调用，其他芯片上的行为则未定义。
    常见改法：长度为 0 时跳过这个 tile，也不要启动分不到数据的核。
overlap:
  en: |
    On the chip: the call overwrites elements that it has yet to read, and gives wrong values.
    Usual fix: give the destination a buffer of its own, or make it exactly the source where the call allows that.
  zh: |
    在芯片上：指令会覆盖自己还没读到的元素，算出错误的结果。
    常见改法：给目的操作数单独的缓冲区；若接口允许原地计算，就让它与源操作数完全重合。
race:
  en: |
    On the chip: the cores run at once and the last write wins, so the result can change from run to run.
    Usual fix: offset each core's share by GetBlockIdx(), so that each output byte has one writer, or order the cores with SyncAll.
  zh: |
    在芯片上：各核同时运行，谁后写谁生效，每次运行的结果都可能不同。
    常见改法：用 GetBlockIdx() 给每个核算出各自的偏移，使每个输出字节只由一个核写；或者用 SyncAll 做核间同步。
cache:
  en: |
    On the chip: scalar access to GM goes through a cache that copies and other cores do not see, so one side gets old data.
    Usual fix: move the data through UB with DataCopyPad, or call DataCacheCleanAndInvalid between the two accesses.
  zh: |
    在芯片上：标量读写 GM 要经过缓存，而搬运指令和其他核看不到这份缓存，于是有一方读到旧数据。
    常见改法：用 DataCopyPad 经 UB 搬运数据，或者在两次访问之间调用 DataCacheCleanAndInvalid。
sync-all:
  en: |
    On the chip: the cores that reach SyncAll wait for ever, or pass it too soon.
    Usual fix: have every core call it equally often, launch no more blocks than there are cores, and give it the kernel type and workspace that it needs.
  zh: |
    在芯片上：到达 SyncAll 的核会一直等下去，或者过早通过。
    常见改法：让每个核调用的次数相同，启动的核数不超过物理核数，并设置它所需的 Kernel 类型和 workspace。
launch:
  en: |
    On the chip: the launch fails, and the kernel never starts.
    Usual fix: call SetBlockDim with at least 1, even for an empty tensor, and at most GetCoreNumAiv().
  zh: |
    在芯片上：下发失败，核函数根本不会启动。
    常见改法：SetBlockDim 至少取 1（空张量也一样），至多取 GetCoreNumAiv()。
tiling-key:
  en: |
    On the chip: no kernel is built for that key, so the launch finds nothing to run.
    Usual fix: give each key that SetTilingKey can set a branch of its own, with a decimal literal in TILING_KEY_IS; or list its template arguments in ASCENDC_TPL_SEL.
  zh: |
    在芯片上：这个 TilingKey 没有编译出对应的核函数，下发时找不到可执行的代码。
    常见改法：SetTilingKey 可能设置的每个值都要有自己的分支，且 TILING_KEY_IS 里写十进制字面量；使用模板参数时，要把该组合列入 ASCENDC_TPL_SEL。
tiling-data:
  en: |
    On the chip: the kernel takes whatever bytes lie there as its lengths and offsets.
    Usual fix: use one struct on both sides, fill it on the host, and pass the kernel's last argument to GET_TILING_DATA.
  zh: |
    在芯片上：核函数会把那里的任意字节当作长度和偏移来用。
    常见改法：两侧使用同一个结构体，在 Host 侧填好，并把核函数的最后一个参数传给 GET_TILING_DATA。
scalar-code:
  en: |
    On the chip: a core has no heap and no standard library, and only simple scalar arithmetic, so the device build fails.
    Usual fix: take memory from InitBuffer, compute in float, and write small __aicore__ functions of your own in place of std::.
  zh: |
    在芯片上：核上没有堆，也没有标准库，只支持简单的标量运算，所以 Device 侧编译会失败。
    常见改法：内存用 InitBuffer 申请，计算用 float，std:: 里的函数改成自己写的、带 __aicore__ 的小函数。
compile:
  en: |
    On the chip: the toolkit's build would stop here too. A gap in the model is reported as not modelled instead.
    Usual fix: check the names, types and brackets on that line and just before it.
  zh: |
    在芯片上：CANN 同样会在这里编译失败；如果是模型自身的缺口，会另行报告为 not modelled。
    常见改法：检查该行及其前面的名字、类型和括号。
opdef:
  en: |
    On the chip: the operator fails to build or to launch, before any kernel runs.
    Usual fix: give every tensor dtype and format lists of one length, register the tiling function, and have InferShape set every dim.
  zh: |
    在芯片上：算子在编译或下发阶段就会失败，核函数没有机会运行。
    常见改法：让各张量的 DataType 和 Format 列表等长，注册 Tiling 函数，并让 InferShape 给出每一维。
assertion:
  en: |
    On the chip: the core stops there if assertions are built in, and otherwise goes on with the wrong assumption.
    Usual fix: find which shape or tiling value breaks the condition, then handle it or refuse it in the tiling function.
  zh: |
    在芯片上：若编译时启用了断言，核会在此停止；否则会带着错误的假设继续运行。
    常见改法：找出是哪个 shape 或 Tiling 参数违反了条件，然后处理这种情况，或在 Tiling 函数里拒绝它。
crash:
  en: |
    On the chip: host code takes the calling program down with it, and a kernel fails or computes garbage.
    Usual fix: look for a division by zero (an empty tensor?), a null pointer, an index out of range or a missing return.
  zh: |
    在芯片上：Host 侧代码会连带调用它的程序一起崩溃，核函数则会报错或算出错误数据。
    常见改法：检查是否有除以零（空张量？）、空指针、下标越界或漏写 return。
hang:
  en: |
    On the chip: code that never ends blocks its caller, and a kernel holds its core until the task times out.
    Usual fix: look for a loop whose step is 0, or an unsigned subtraction that wraps; for a slow but sound kernel, raise --timeout of `run`.
  zh: |
    在芯片上：停不下来的代码会阻塞调用方，核函数则一直占着核，直到任务超时。
    常见改法：检查是否有步长为 0 的循环，或回绕的无符号减法；如果核函数只是慢，可调大 `run` 的 --timeout。
infer-shape:
  en: |
    On the chip: a call through aclnn works, since the caller makes the outputs. A graph allocates what InferShape says.
    Usual fix: compute the real shape in InferShape. Until then, give it with --out-shape, or with a --reference in verify.
  zh: |
    在芯片上：通过 aclnn 调用没有问题，因为输出由调用方创建；图模式则按 InferShape 的结果分配内存。
    常见改法：在 InferShape 里算出真实的 shape。在此之前，用 --out-shape 指定，或在 verify 时给出 --reference。
position:
  en: |
    On the chip: the call takes the tensor's address for one in the memory that it works on, and uses other data.
    Usual fix: give the queue or buffer the TPosition that the call needs, and copy the data there first.
  zh: |
    在芯片上：接口会把张量的地址当成它所操作的那块内存里的地址，从而用到别的数据。
    常见改法：给队列或缓冲区指定该接口要求的 TPosition，并先把数据搬到那里。
acl:
  en: |
    On the chip: the ACL call returns an error or damages memory, and a program that ignores it goes on with wrong data.
    Usual fix: pass what aclrtMalloc or aclrtCreateStream gave, keep sizes within the allocation, and free each thing once.
  zh: |
    在芯片上：ACL 接口会返回错误或破坏内存；程序若不检查返回值，就会带着错误数据继续运行。
    常见改法：只传入 aclrtMalloc、aclrtCreateStream 返回的值，长度不要超过申请的大小，每项资源只释放一次。
stream:
  en: |
    On the chip: a launch returns at once, so the host reads, changes or frees memory while the kernel may still be using it.
    Usual fix: call aclrtSynchronizeStream between the launch and that use.
  zh: |
    在芯片上：核函数下发后立即返回，Host 读取、修改或释放内存时，核函数可能还在使用它。
    常见改法：在下发核函数和使用该内存之间调用 aclrtSynchronizeStream。
address-space:
  en: |
    On the chip: host and device have memories of their own, so a pointer into one means nothing to the other.
    Usual fix: give kernels memory from aclrtMalloc, and move data in and out with aclrtMemcpy.
  zh: |
    在芯片上：Host 和 Device 的内存互相独立，一侧的指针在另一侧没有意义。
    常见改法：传给核函数的内存用 aclrtMalloc 申请，数据用 aclrtMemcpy 搬入搬出。
matmul:
  en: |
    On the chip: the Matmul library hangs, or multiplies other data than you meant.
    Usual fix: call REGIST_MATMUL_OBJ, SetOrgShape, SetTail, SetTensorA, SetTensorB, SetBias, an Iterate call and End in that order, with a tiling that GetTiling made for the same types.
  zh: |
    在芯片上：Matmul 库会卡死，或者用错误的数据做乘法。
    常见改法：按 REGIST_MATMUL_OBJ、SetOrgShape、SetTail、SetTensorA、SetTensorB、SetBias、Iterate 系列接口、End 的顺序调用，并使用 GetTiling 按相同类型生成的 Tiling。

# For causes that need advice of their own. opgen/base/advice.py tells them apart.
alignment/offsets:
  en: |
    On the chip: Gather reads at byte offsets, so an element's index fetches bytes from the wrong place.
    Usual fix: multiply each index by the size of an element.
  zh: |
    在芯片上：Gather 按字节偏移读取，直接传元素下标会从错误的位置取数。
    常见改法：把每个下标乘以元素的字节数。
compile/header:
  en: |
    On the chip: the toolkit has no header of that name either, so its build would stop here too.
    Usual fix: correct the spelling of the #include.
  zh: |
    在芯片上：CANN 里同样没有这个头文件，编译也会在这里失败。
    常见改法：改正 #include 中的拼写。
compile/types:
  en: |
    On the chip: the toolkit has no such form of the call either, so its build would stop here too.
    Usual fix: check the number of arguments; a call's tensors and scalars must all have one element type.
  zh: |
    在芯片上：CANN 里同样没有这种调用形式，编译也会在这里失败。
    常见改法：检查参数个数；同一次调用中，张量和标量的数据类型必须一致。
flag/cross-core:
  en: |
    On the chip: the core waits for ever, until the task times out.
    Usual fix: give each wait a set with the same id on every core that the mode joins; in mode 2, both vector cores must set.
  zh: |
    在芯片上：核会一直等待，直到任务超时。
    常见改法：每次等待都要有相同 id 的设置与之配对，且该模式涉及的核都要设置；模式 2 下两个 Vector 核都必须设置。
flag/gm-words:
  en: |
    On the chip: whatever those bytes held before is taken for a signal, so the cores hang or go on too soon.
    Usual fix: clear them on the host with aclrtMemset, or in the kernel before a SyncAll.
  zh: |
    在芯片上：这些字节里残留的值会被当成信号，导致核卡死或过早继续执行。
    常见改法：在 Host 侧用 aclrtMemset 清零，或在核函数里清零后再调用 SyncAll。
gm-bounds/last-block:
  en: |
    On the chip: allocators usually leave some room after a tensor, which hides this until the tensor is a view of a larger one.
    Usual fix: copy the last piece with DataCopyPad and its exact length in bytes. `run --keep-going` shows what comes after this fault.
  zh: |
    在芯片上：分配器通常会在张量后面留一点空间，问题因此被掩盖；张量是更大张量的一部分时就会暴露。
    常见改法：最后一段用 DataCopyPad 按实际字节数搬运。`run --keep-going` 可以看到这个错误之后的情况。
gm-bounds/null:
  en: |
    On the chip: the access goes to address 0, and the core stops with an address error.
    Usual fix: call SetGlobalBuffer before first use, and skip an optional tensor that is absent.
  zh: |
    在芯片上：访问会落到地址 0，核因地址异常而停止。
    常见改法：使用前先调用 SetGlobalBuffer；可选张量不存在时跳过对它的访问。
gm-bounds/read-only:
  en: |
    On the chip: nothing stops the write, so the caller's tensor changes behind its back.
    Usual fix: write to an output or the workspace; for an update in place, give the output the input's name in the OpDef.
  zh: |
    在芯片上：这次写入不会被拦住，调用方的输入张量会被悄悄改掉。
    常见改法：改写到输出或 workspace；若要原地更新，在 OpDef 中让输出与输入同名。
gm-bounds/workspace:
  en: |
    On the chip: the access lands in memory that belongs to something else.
    Usual fix: have tiling ask for GetLibApiWorkSpaceSize() plus all the bytes that the kernel uses.
  zh: |
    在芯片上：这次访问会落到属于别处的内存上。
    常见改法：Tiling 申请的 workspace 应为 GetLibApiWorkSpaceSize() 加上核函数用到的全部字节数。
hazard/gm:
  en: |
    On the chip: copies in and out run side by side, and no queue orders accesses to GM. Auto-sync orders only a GetValue there.
    Usual fix: put SetFlag and WaitFlag for those two pipes, such as MTE3_MTE2, between the two accesses.
  zh: |
    在芯片上：搬入和搬出并行执行，队列不会为 GM 的访问排序，自动同步也只管其中的 GetValue。
    常见改法：在两次访问之间插入这两条流水的 SetFlag 和 WaitFlag，例如 MTE3_MTE2。
opdef/value-depend:
  en: |
    On the chip: tiling gets a device address or a null pointer, and reading there crashes a program on a separate host.
    Usual fix: declare the input with ValueDepend, or leave the reading to the kernel.
  zh: |
    在芯片上：Tiling 拿到的是 Device 地址或空指针；程序运行在独立的 Host 上时，读取它会崩溃。
    常见改法：给该输入声明 ValueDepend，或者改在核函数里读取它的值。
overlap/harmless:
  en: |
    On the chip: the values come out right with this toolkit, but the manual does not promise that.
    Usual fix: give the destination a buffer of its own.
  zh: |
    在芯片上：在当前版本的 CANN 上结果正确，但手册并不保证这一点。
    常见改法：给目的操作数单独的缓冲区。
position/co2:
  en: |
    On the chip: a queue at CO2 gets no memory. Such code is written for chips that have CO2 in UB, such as 310P and the first 910.
    Usual fix: copy from CO1 to GM with Fixpipe, and from there into UB.
  zh: |
    在芯片上：CO2 上的队列分不到内存。这类代码是为 CO2 位于 UB 的芯片（如 310P 和初代 910）编写的。
    常见改法：用 Fixpipe 把结果从 CO1 搬到 GM，再从 GM 搬入 UB。
queue/leak:
  en: |
    On the chip: the buffer stays taken, so a later AllocTensor on that queue waits for ever.
    Usual fix: call FreeTensor after the tensor's last use, on every path; for memory that lasts the whole kernel, use a TBuf.
  zh: |
    在芯片上：缓冲区一直被占用，之后对该队列调用 AllocTensor 会永远等待。
    常见改法：在每条路径上都于最后一次使用后调用 FreeTensor；需要贯穿整个核函数的内存请用 TBuf。
race/cache-line:
  en: |
    On the chip: SetValue goes through a cache that writes back whole 64-byte lines, so cores overwrite one another's neighbouring elements.
    Usual fix: gather the values in UB and write them with DataCopyPad, or start each core's share at a multiple of 64 bytes.
  zh: |
    在芯片上：SetValue 经过缓存，缓存按 64 字节整行写回，因此各核会互相覆盖相邻的元素。
    常见改法：先把结果收集到 UB 再用 DataCopyPad 写出，或让每个核负责的部分从 64 字节的整数倍处开始。
race/unordered:
  en: |
    On the chip: the cores run at once, so the read may come before or after the other core's write.
    Usual fix: put SyncAll or a cross-core flag between the write and the read; if the cores were not meant to share, shorten the copy.
  zh: |
    在芯片上：各核同时运行，这次读取可能发生在另一个核写入之前，也可能在其之后。
    常见改法：在写和读之间插入 SyncAll 或核间同步标志；如果各核本不该共享这段数据，就缩短搬运长度。
sync-all/kernel-type:
  en: |
    On the chip: without what the message names, the cores that reach SyncAll wait for ever or pass it too soon.
    Usual fix: set KERNEL_TYPE_MIX_AIV_1_0, ask for GetLibApiWorkSpaceSize() of workspace, and clear the GM words of a software SyncAll.
  zh: |
    在芯片上：缺少消息中所说的条件时，到达 SyncAll 的核会一直等待或过早通过。
    常见改法：设置 KERNEL_TYPE_MIX_AIV_1_0，申请 GetLibApiWorkSpaceSize() 大小的 workspace，并把软同步用到的 GM 清零。
uninitialised/atomic:
  en: |
    On the chip: the copy adds to whatever the memory held before, so the result is right only if the caller cleared it.
    Usual fix: clear it with InitValue(0) in the OpDef, or in the kernel before a SyncAll. If the caller clears an output, say so: `run --out-fill y=0`.
  zh: |
    在芯片上：搬运会累加到内存里残留的值上，只有调用方事先清零，结果才正确。
    常见改法：在 OpDef 里用 InitValue(0) 清零，或在核函数里清零后再调用 SyncAll。若输出由调用方清零，请用 `run --out-fill y=0` 说明。
uninitialised/scalar:
  en: |
    On the chip: GetValue returns whatever the memory held before, so the kernel can pass a test and fail later.
    Usual fix: check the index against what was written; a reduction writes only its first element, and a copy only its length.
  zh: |
    在芯片上：GetValue 返回的是内存里残留的值，可能测试时正确、之后却出错。
    常见改法：对照已写入的范围检查下标；归约只写第一个元素，搬运只写给定的长度。
unsupported/unlisted:
  en: |
    On the chip: the call works with this toolkit, but the manual does not promise that.
    Usual fix: keep to a call and an element type that the manual lists for this chip.
  zh: |
    在芯片上：这次调用在当前版本的 CANN 上可用，但手册并不保证这一点。
    常见改法：改用手册为该芯片列出的接口和数据类型。
