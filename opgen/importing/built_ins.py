"""Well-known operators of the toolkit. Its manual forbids a custom operator the type of a built-in one."""

from __future__ import annotations

# A selection from the REG_OP prototypes of CANN 8.1.
_BUILT_INS = """
    Abs Acos Acosh Add AddN AddV2 Addcdiv Addcmul Adds AddLayerNorm AddRmsNorm ApplyAdam ApplyMomentum ArgMaxV2
    ArgMaxWithValue ArgMin Asin Asinh AsinhGrad Assign Atan Atan2 Atanh AvgPool AvgPool3D Axpy BatchMatMul
    BatchMatMulV2 BatchNorm BiasAdd BinaryCrossEntropy BitwiseAnd BitwiseOr BitwiseXor BroadcastTo Cast Ceil
    Celu ClipByValue Concat ConcatD ConcatV2 Const Conv2D Conv3D Cos Cosh Cross Cummax Cummin Cumprod Cumsum
    Data DepthToSpace Diag Div DivNoNan Dot Dropout Elu EluGrad Equal Erf Erfc Erfinv Exp Expand ExpandDims
    Expm1 Eye FastGelu FastGeluGrad Fill Fills FlashAttentionScore Flatten Floor FloorDiv FloorMod Gather
    GatherElements GatherNd GatherV2 Gelu GeluGrad GLU Greater GreaterEqual GroupNorm HardShrink HardSigmoid
    HardSwish Identity InstanceNorm Inv Invert IsClose IsFinite IsInf IsNan L2Loss L2Normalize LayerNorm
    LayerNormV3 LeakyRelu LeakyReluGrad Lerp Less LessEqual Log Log1p LogSigmoid LogSoftmaxV2 LogicalAnd
    LogicalNot LogicalOr LpNorm LpNormV2 MaskedFill MaskedSelect MatMul MatMulV2 MaxPool MaxPool3D Maximum
    Minimum Mish Mod MseLoss Mul Muls Neg NLLLoss NonMaxSuppression NonZero NotEqual OneHot OnesLike Pack Pad
    PadV3 Pdist Permute Pow Power PRelu Range Rank RealDiv Reciprocal ReduceAll ReduceAny ReduceLogSumExp
    ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Relu Relu6 ReluGrad Reshape Resize ReverseV2 Rint
    RmsNorm Roll Round Rsqrt Scale ScatterAdd ScatterElements ScatterMax ScatterNd ScatterSub ScatterUpdate
    Select SelectV2 Selu Shape Sigmoid SigmoidGrad Sign Sin Sinh Size Slice SmoothL1Loss SoftmaxGrad SoftmaxV2
    Softplus Softsign Sort SpaceToDepth Split SplitV Sqrt Square SquaredDifference Squeeze StridedSlice Sub
    SwiGlu Swish Tan Tanh TanhGrad Threshold Tile TopK TopKV2 TransData Transpose Tril Triu Trunc Unique Unpack
    Unsqueeze Where Xdivy Xlogy ZerosLike
"""


def clash_warning(name: str) -> str | None:
    if name not in _BUILT_INS.split():
        return None
    return f"{name} is also the name of a built-in operator, which the toolkit's manual forbids. Consider {name}Custom"
