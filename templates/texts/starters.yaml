# What `opgen new` lists, in this order. A key is the name of a sample, or a heading for those below it.
# Each says what one would want to write, within 96 columns, with a Chinese character counting two.
usage:
  en: |
    opgen new NAME                 writes a commented spec, for a + b * scale
    opgen new NAME --from SAMPLE   starts from the one below that is nearest to your operator
  zh: |
    opgen new NAME                 写出一份带注释的 spec，内容是 a + b * scale
    opgen new NAME --from SAMPLE   从下面最接近你的算子的一个样例开始

heading-formula:
  en: "From a formula: you write NumPy, and get the whole kernel"
  zh: 从公式生成：用 NumPy 的写法描述计算，得到完整的核函数
relu: {en: "An activation, or any function of each element", zh: 激活函数，或任何逐元素的函数}
gelu: {en: An activation with variants that an attribute chooses between, zh: 由属性选择不同算法的激活函数}
scaled_add: {en: Arithmetic on tensors of any shapes that broadcast, zh: 可以任意广播的张量之间的运算}
bias_add: {en: A bias or a scale for each column, zh: 给每一列加偏置或乘系数}
masked_clip: {en: "Masks, comparisons and a bool output", zh: 掩码、比较，以及 bool 类型的输出}
adam_step: {en: "An optimiser's step, with several outputs and mixed precision", zh: 优化器的一步更新：多个输出，混合精度}
rms_norm: {en: "A normalisation of each row, with a weight", zh: 带权重的逐行归一化}
softmax: {en: Softmax along an axis that the caller picks, zh: 沿调用方指定的轴做 softmax}
reduce_sum: {en: "A sum, mean or maximum over any axes", zh: 沿任意几个轴求和、求均值或最大值}
add_rms_norm: {en: "A residual and a normalisation in one, with an optional bias", zh: 残差相加与归一化融合，偏置可选}
rotary_cache: {en: "Halves that are split and joined, and a look-up in a table", zh: 切分再拼接，并按索引查表}
group_norm_silu: {en: A reduction over groups that a reshape makes, zh: 对 reshape 得到的分组做归约}
cross_entropy: {en: A loss that takes one element of each row by its index, zh: 按索引从每行取一个元素的损失函数}
layer_norm_grad: {en: "A backward pass, which reduces over different axes", zh: 反向传播：沿不同的轴分别归约}
linear_relu: {en: "A matrix product, with a bias and an activation after it", zh: 矩阵乘，后接偏置和激活函数}

heading-skeleton:
  en: "By hand, from a skeleton: you get the tiling and the copies, and write the maths"
  zh: 从骨架手写：Tiling 和搬运已经写好，计算由你来写
skeleton: {en: Your own vector calls on each element, zh: 用自己的矢量调用做逐元素计算}
row_skeleton: {en: "Maths on whole rows, such as a normalisation of your own", zh: 按整行计算，如自定义的归一化}
column_skeleton: {en: "A total for each column, such as a bias's gradient", zh: 每列得到一个结果，如 bias 的梯度}
rotary: {en: "Rows with a look-up in a table, as in rotary embedding", zh: 按行计算并查表，如旋转位置编码}
move_skeleton: {en: "Maths on a transposed, sliced or split input", zh: 对转置、切片或切分后的输入做计算}
gather_skeleton: {en: "Maths on the rows that indices pick from a table", zh: 按索引从表里取出各行，再做计算}
list_skeleton: {en: The same maths on each tensor of a list, zh: 对列表里的每个张量做同样的计算}

heading-shapes:
  en: "Shape rules: you get InferShape and a skeleton, for an output whose shape is..."
  zh: Shape 规则：得到 InferShape 和骨架，适用于输出的 shape 是……
shape_dims: {en: "Worked out from dims and attributes, as in pooling", zh: 由各维和属性算出的，如池化}
shape_leading: {en: "Changed in its last dims only, under any batch dims", zh: 只改变最后几维的，前面的 batch 维任意}
shape_broadcast: {en: "The broadcast of several inputs, with a promoted dtype", zh: 多个输入广播的结果，并做类型提升}
shape_reduce: {en: Reduced along axes that come in a tensor, zh: 沿某个输入张量给出的轴归约的结果}
shape_reshape: {en: "Given by the values of an input, as in reshape", zh: 由某个输入的值给出的，如 reshape}
shape_transpose: {en: "That of the input, with its dims in another order", zh: 输入的各维换了顺序的结果}
shape_slice: {en: A slice of the input, zh: 输入的一个切片}
shape_split: {en: One of several equal parts of the input, zh: 输入等分后的一份}
shape_concat: {en: That of a list of tensors joined along an axis, zh: 张量列表沿某个轴拼接的结果}
shape_bounded: {en: "Known only once the kernel has run, as in nonzero", zh: 核函数运行后才知道的，如 nonzero}
shape_custom: {en: Given by C++ of your own, zh: 由你自己写的 C++ 决定的}

heading-opdef:
  en: "OpDef features: how the operator fits into a graph"
  zh: 原型定义的特性：算子如何接入计算图
check_support: {en: "Take only some shapes, and let the graph send the others elsewhere", zh: 只支持部分 shape，其余的让图另选实现}
select_format: {en: Offer dtypes or formats that depend on the shapes, zh: 根据 shape 提供不同的数据类型或格式}
legacy_proto: {en: "Also register it the older way, with REG_OP and IMPLEMT_INFERFUNC", zh: 同时用旧的 REG_OP 和 IMPLEMT_INFERFUNC 注册}
