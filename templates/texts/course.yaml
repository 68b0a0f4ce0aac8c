# What `opgen learn` says. Each lesson's own texts are in templates/lessons.
intro:
  en: Learn Ascend C on the CPU model, with no NPU. Each lesson is a small project with one gap or bug for you to mend.
  zh: 在 CPU 模型上学习 Ascend C，不需要 NPU。每一课都是一个小工程，留有一处空缺或一个 bug 等你来改。
heading:
  en: "Lesson {number}: {title}"
  zh: 第 {number} 课：{title}
status-new: {en: "", zh: ""}
status-started: {en: " (started)", zh: （进行中）}
status-passed: {en: " (passed)", zh: （已通过）}
next:
  en: "Next: {command}"
  zh: 下一步：{command}
finished:
  en: "That is the whole course. For an operator of your own, pick a starting point: opgen new"
  zh: 全部课程已完成。想写自己的算子，可以先挑一个起点：opgen new
commands:
  en: |
    {check}
        tries your code on the CPU model; run it first, to see what is wrong
    {hint}
        gives a hint
    {solution}
        shows a solution, and changes no file
  zh: |
    {check}
        在 CPU 模型上检查你的代码；不妨先运行一次，看看错在哪里
    {hint}
        给出提示
    {solution}
        显示参考答案，不会改动任何文件
written:
  en: The lesson's files are in {folder}
  zh: 本课的文件在 {folder}
kept:
  en: Your files in {folder} are as you left them. To start one afresh, delete it and run this again.
  zh: "{folder} 中已有的文件保持原样。想重做某个文件，请先删除它，再运行一次本命令。"
solution:
  en: "One solution, as changes to the files that the lesson starts with:"
  zh: 下面是一种解法，以相对于本课初始文件的改动给出：
compiling:
  en: Compiling and running on the CPU model...
  zh: 正在编译并在 CPU 模型上运行……
ok: {en: "ok  ", zh: 通过}
fail: {en: FAIL, zh: 失败}
passed:
  en: Lesson {number} passed on the CPU model. Nothing ran on an NPU.
  zh: 第 {number} 课已在 CPU 模型上通过（没有在 NPU 上运行）。
failed:
  en: "Not yet. Edit the files in {folder}, and check again. For a hint: {command}"
  zh: 还没有通过。请修改 {folder} 中的文件后再检查。需要提示可运行：{command}
warned:
  en: "It passes, but the model warns:"
  zh: 虽然通过了，但模型给出了警告：

# Bad usage
no-lesson:
  en: there is no lesson '{name}'. Give a number from 1 to {count}, or a name that `opgen learn` lists
  zh: 没有“{name}”这一课。请给出 1 到 {count} 的编号，或 `opgen learn` 列出的名字
no-action:
  en: "`opgen learn` cannot '{name}'. Choose start, check, hint or solution"
  zh: "`opgen learn` 没有“{name}”这个操作。可用的操作有 start、check、hint 和 solution"
not-started:
  en: "{folder} is missing. Begin the lesson with: {command}"
  zh: "{folder} 不存在。请先开始这一课：{command}"
damaged:
  en: opgen cannot read this record of your progress. Delete it; your lessons' files will stay
  zh: 无法读取这份学习进度记录。删除它即可，各课的文件不受影响

# Checks
building: {en: the host code, zh: Host 侧代码}
lookalike:
  en: "'{character}' on that line is not ASCII. Type it again with the input method off."
  zh: 这一行里的“{character}”是全角字符，请切换到英文输入法后重新输入。
more-shapes:
  en: "{count} more cases"
  zh: 其余 {count} 个用例
changed-operator:
  en: The check needs the operator {op}, with the tensors {tensors}. Put its definition back as it was.
  zh: 检查需要名为 {op} 的算子，其张量为 {tensors}。请把算子原型定义改回原样。
refused:
  en: The operator refuses this input, but should take it.
  zh: 算子拒绝了这个输入，但它本应支持。
not-refused:
  en: These shapes do not broadcast, so InferShape should fail. It gives {actual}.
  zh: 这两个 shape 无法广播，InferShape 应当返回失败，实际却得到了 {actual}。
wrong-shape:
  en: y has the shape {actual}, and should have {expected}.
  zh: y 的 shape 是 {actual}，应为 {expected}。
wrong-values:
  en: "The values are wrong: y{index} is {actual:.6g}, and should be {expected:.6g}."
  zh: 计算结果不对：y{index} 是 {actual:.6g}，应为 {expected:.6g}。
where:
  en: "x{index} is {given:.6g}."
  zh: 对应的 x{index} 是 {given:.6g}。
scalar-loop:
  en: >-
    The values are right, but {elements:,} elements took {scalar:,} GetValue and SetValue calls and {vector:,} vector
    calls. Let each vector call handle a whole tile.
  zh: 结果正确，但处理 {elements:,} 个元素用了 {scalar:,} 次 GetValue/SetValue 和 {vector:,} 次矢量调用。请让每次矢量调用处理一整个 tile。
idle-cores:
  en: The values are right, but one core moves {share:.0%} of the data, on a chip with {cores} cores. Share the work.
  zh: 结果正确，但芯片有 {cores} 个核，而其中一个核就搬运了 {share:.0%} 的数据。请把工作分给各个核。
small-tiles:
  en: The values are right, but the average copy moves only {bytes:,} bytes. Use tiles of 16 KiB or more.
  zh: 结果正确，但平均每次只搬运 {bytes:,} 字节。请使用不小于 16 KiB 的 tile。
single-buffers:
  en: The values are right, but {ub:,} bytes of UB do not hold four tiles. Keep two queues, with two buffers in each.
  zh: 结果正确，但申请的 {ub:,} 字节 UB 放不下四个 tile。请保留两个队列，每个队列两块缓冲区。
small-blocks:
  en: The values are right, but each element of x and w is read from GM {times:.0f} times. Let a block fill L0C.
  zh: 结果正确，但 x 和 w 的每个元素平均要从 GM 读 {times:.0f} 遍。请让一个结果块占满 L0C。
short-bursts:
  en: The values are right, but the average burst in GM is only {bytes:,} bytes. Let a tile in L1 hold 256 of K.
  zh: 结果正确，但 GM 上平均每段连续数据只有 {bytes:,} 字节。请让 L1 里的 tile 在 K 方向取 256。
