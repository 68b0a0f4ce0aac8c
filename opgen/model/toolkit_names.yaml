# What the toolkit (CANN 8.1 and 9.1) has and the model lacks. Where code does not compile, this tells whose gap it is.

# Places where pieces of the API have been in one release or another. The model has that API in headers of its own.
api_headers: >-
  lib/*/kernel_operator_*_intf.h lib/matrix/matmul/*.h tiling/*/*_tiling.h tiling/*/*_tiling_intf.h quantization/ascend_*.h
  pad/broadcast.h dav_*/kernel_*.h impl/dav_*/kernel_*.h impl/kernel_*.h kernel_operator_*_impl.h
  kernel_prof_trace_intf_impl.h kernel_tbuf_impl.h kernel_tbufpool_impl.h kernel_tensor_impl.h kernel_tpipe_impl.h
  kernel_tquebind_impl.h kernel_tquesync_impl.h
# Headers of which the model has nothing: those of other parts of the toolkit, and of packages that build on it.
other_headers: >-
  ATen/* acldvppop/* aclnn/* aclnn_kernels/* aclnnop/* aicpu/* aicpu_api/* atvoss/* blaze/* c10/* c_api/* catlass/* cce_stub/*
  ge/* hccl/* hcomm/* impl/* mmpa/* nlohmann/* op_common/* opdev/* pybind11/* runtime/* simt_api/* tensor_api/*
  tensorflow/* tla/* toolchain/* torch/* torch_npu/* acl/ops/* aclnn_*.h */hccl/* */reg_compute/* adv_api/conv*
  lib/conv* hcom_*.h graph/custom_op.h
# Families of names that are too many to list.
families: >-
  asc_\w+ (vconv|vcmpv|vcmpvs|vcmp|copy|load|set|get|img2col\w*|broadcast|scatter|create|mad)_\w+ __\w+ acl[a-zA-Z]\w+
  ACL_\w+ ASC(ENDC?)?_\w+ SECUREC_\w+ ATTR_NAME_\w+ [A-Z]\w+(Impl|Cal|Calc|Check) g_\w+ Hccl\w* Conv[23][dD]\w*
namespaces: AscendC Ops fe ge gert matmul matmul_tiling opgen_model platform_ascendc
# Calls whose tensors and scalars all have one element type in every form.
one_type: >-
  Abs Add Adds Div Duplicate Exp LeakyRelu Ln Max Maxs Min Mins Mul Muls Reciprocal Relu Rsqrt Sqrt Sub Sigmoid Tanh

# Headers by folder, without `.h`.
headers:
  .: >-
    common_types infershape_broadcast_util infershape_elewise_util infershape_reduce_util intri_fmt intri_fun kern_fwk
    kernel_base_types kernel_basic_intf kernel_bf16 kernel_check kernel_check_util kernel_common kernel_cube_intf
    kernel_event kernel_fp16 kernel_log kernel_macros kernel_npu_debug kernel_operator_atomic_intf
    kernel_operator_block_sync_intf kernel_operator_cache_intf kernel_operator_common_intf kernel_operator_conv2d_intf
    kernel_operator_coord kernel_operator_data_copy_check kernel_operator_data_copy_intf
    kernel_operator_determine_compute_sync_intf kernel_operator_dump_tensor_intf kernel_operator_fixpipe_intf
    kernel_operator_gemm_intf kernel_operator_intf kernel_operator_layout kernel_operator_limits_intf
    kernel_operator_mm_bitmode_intf kernel_operator_mm_bitmode_struct kernel_operator_mm_check kernel_operator_mm_intf
    kernel_operator_proposal_intf kernel_operator_scalar_intf kernel_operator_set_atomic_intf
    kernel_operator_swap_mem_intf kernel_operator_sys_var_intf kernel_operator_tensor_trait kernel_operator_utils_intf
    kernel_operator_vec_bilinearinterpalation_intf kernel_operator_vec_bilinearinterpolation_intf
    kernel_operator_vec_binary_intf kernel_operator_vec_binary_scalar_intf kernel_operator_vec_brcb_intf
    kernel_operator_vec_cmpsel_intf kernel_operator_vec_createvecindex_intf kernel_operator_vec_duplicate_intf
    kernel_operator_vec_gather_intf kernel_operator_vec_gather_mask_intf kernel_operator_vec_mulcast_intf
    kernel_operator_vec_reduce_intf kernel_operator_vec_scatter_intf kernel_operator_vec_ternary_scalar_intf
    kernel_operator_vec_transpose_intf kernel_operator_vec_unary_intf kernel_operator_vec_vconv_intf
    kernel_operator_vec_vpadding_intf kernel_pop_stack_buffer kernel_print_lock kernel_process_lock kernel_prof_trace
    kernel_prof_trace_intf kernel_reg kernel_scalar kernel_scalar_convert kernel_struct_aipp kernel_struct_binary
    kernel_struct_brcb kernel_struct_conv2d kernel_struct_data_copy kernel_struct_fixpipe kernel_struct_gather
    kernel_struct_mm kernel_struct_proposal kernel_struct_transpose kernel_struct_unary kernel_struct_vdeq kernel_tensor
    kernel_tensor_base kernel_tpipe kernel_tpipe_base kernel_type kernel_type_conversion_utils kernel_utils
    kernel_utils_base kernel_vec_intf mstx_local_tensor_info securectype stub_def stub_fun stub_reg tikcpp_check_util
    tiling_base_class tiling_base_util
  acl: acl_dump acl_op acl_op_compiler acl_prof acl_rt_allocator acl_tdt acl_tdt_queue
  adv_api: kernel_api tiling_api
  adv_api/activation: >-
    geglu geglu_tiling geglu_tiling_intf gelu gelu_tiling gelu_tiling_intf kernel_operator_geglu_intf
    kernel_operator_gelu_intf kernel_operator_logsoftmax_intf kernel_operator_reglu_intf kernel_operator_sigmoid_intf
    kernel_operator_silu_intf kernel_operator_simple_softmax_intf kernel_operator_softmax_flash_intf
    kernel_operator_softmax_flashv2_intf kernel_operator_softmax_grad_intf kernel_operator_softmax_intf
    kernel_operator_swiglu_intf kernel_operator_swish_intf logsoftmax logsoftmax_tiling logsoftmax_tiling_intf
    logsoftmax_tilingdata reglu reglu_tiling reglu_tiling_intf sigmoid sigmoid_tiling sigmoid_tiling_intf silu
    silu_tiling silu_tiling_intf simplesoftmax softmax softmax_tiling softmax_tiling_intf softmax_tilingdata
    softmax_utils softmaxflash softmaxflashv2 softmaxflashv3 softmaxgrad swiglu swiglu_tiling swiglu_tiling_intf swish
    swish_tiling swish_tiling_intf
  adv_api/cube_group: cube_group_intf
  adv_api/filter: dropout dropout_tiling dropout_tiling_intf kernel_operator_dropout_intf
  adv_api/index: >-
    arithprogression arithprogression_tiling arithprogression_tiling_intf kernel_operator_arithprogression_intf
  adv_api/math: >-
    acos acos_tiling acos_tiling_intf acosh acosh_tiling acosh_tiling_intf asin asin_tiling asin_tiling_intf asinh
    asinh_tiling asinh_tiling_intf atan atan_tiling atan_tiling_intf atan_utils atanh atanh_tiling atanh_tiling_intf
    axpy axpy_tiling axpy_tiling_intf bitwise_and bitwise_and_tiling bitwise_and_utils bitwise_not bitwise_not_tiling
    bitwise_not_utils bitwise_or bitwise_or_tiling bitwise_or_utils bitwise_xor bitwise_xor_tiling bitwise_xor_utils
    ceil ceil_tiling ceil_tiling_intf clamp clamp_tiling clamp_tiling_intf clamp_utils cos cos_tiling cos_tiling_intf
    cos_utils cosh cosh_tiling cosh_tiling_intf cumsum cumsum_tiling cumsum_tiling_intf cumsum_utils digamma
    digamma_tiling digamma_tiling_intf erf erf_tiling erf_tiling_intf erf_utils erfc erfc_tiling erfc_tiling_intf exp
    exp_tiling exp_tiling_intf floor floor_tiling floor_tiling_intf fma fma_tiling fma_utils fmod fmod_tiling fmod_utils
    frac frac_tiling frac_tiling_intf hypot hypot_tiling is_finite is_inf is_inf_tiling is_inf_utils is_nan
    is_nan_tiling is_nan_utils kernel_operator_acos_intf kernel_operator_acosh_intf kernel_operator_asin_intf
    kernel_operator_asinh_intf kernel_operator_atan_intf kernel_operator_atanh_intf kernel_operator_axpy_intf
    kernel_operator_ceil_intf kernel_operator_clamp_intf kernel_operator_cos_intf kernel_operator_cosh_intf
    kernel_operator_digamma_intf kernel_operator_erf_intf kernel_operator_erfc_intf kernel_operator_exp_intf
    kernel_operator_floor_intf kernel_operator_frac_intf kernel_operator_lgamma_intf kernel_operator_log_intf
    kernel_operator_power_intf kernel_operator_round_intf kernel_operator_sign_intf kernel_operator_sin_intf
    kernel_operator_sinh_intf kernel_operator_tan_intf kernel_operator_tanh_intf kernel_operator_trunc_intf
    kernel_operator_xor_intf lgamma lgamma_tiling lgamma_tiling_intf log log_tiling log_tiling_intf logical_and
    logical_and_tiling logical_and_utils logical_ands logical_ands_tiling logical_ands_utils logical_not
    logical_not_tiling logical_not_utils logical_or logical_or_tiling logical_or_utils logical_ors logical_ors_tiling
    logical_ors_utils logical_xor logical_xor_tiling logical_xor_utils philox philox_utils power power_tiling
    power_tiling_intf rint rint_tiling rint_utils round round_tiling round_tiling_intf sign sign_tiling sign_tiling_intf
    sin sin_tiling sin_tiling_intf sin_utils sincos sincos_tiling sincos_utils sinh sinh_tiling sinh_tiling_intf tan
    tan_tiling tan_tiling_intf tanh tanh_tiling tanh_tiling_intf tanh_utils trunc trunc_tiling trunc_tiling_intf where
    where_tiling xor xor_tiling xor_tiling_intf
  adv_api/matmul: bmm_tiling constant_tiling matmul_client matmul_config matmul_tiling_base matmul_tilingdata tiling
  adv_api/normalization: >-
    batchnorm batchnorm_tiling batchnorm_tiling_intf batchnorm_tilingdata deepnorm deepnorm_tiling deepnorm_tiling_intf
    deepnorm_tilingdata groupnorm groupnorm_tiling groupnorm_tilingdata kernel_operator_batchnorm_intf
    kernel_operator_deepnorm_intf kernel_operator_layernorm_intf kernel_operator_layernormgrad_intf
    kernel_operator_layernormgradbeta_intf kernel_operator_rmsnorm_intf kernel_operator_welfordfinalize_intf layernorm
    layernorm_grad_beta_tiling layernorm_grad_beta_tiling_intf layernorm_grad_beta_tilingdata layernorm_grad_tiling
    layernorm_grad_tiling_intf layernorm_grad_tilingdata layernorm_tiling layernorm_tiling_intf layernorm_tilingdata
    layernorm_utils layernormgrad layernormgrad_utils layernormgradbeta normalize normalize_tiling normalize_utils
    rmsnorm rmsnorm_tiling rmsnorm_tiling_intf rmsnorm_tilingdata welfordfinalize welfordfinalize_tiling
    welfordfinalize_tiling_intf welfordfinalize_utils
  adv_api/pad: >-
    broadcast broadcast_tiling broadcast_tiling_intf broadcast_utils kernel_operator_pad_intf pad pad_tiling
    pad_tiling_intf pad_tilingdata
  adv_api/quantization: >-
    antiquantize antiquantize_tiling antiquantize_tiling_intf ascend_antiquant ascend_antiquant_tiling
    ascend_antiquant_tiling_intf ascend_antiquant_utils ascend_dequant ascend_dequant_tiling ascend_dequant_tiling_intf
    ascend_dequant_utils ascend_quant ascend_quant_tiling ascend_quant_tiling_intf ascend_quant_utils dequantize
    dequantize_tiling dequantize_tiling_intf kernel_operator_antiquantize_intf kernel_operator_ascend_antiquant_intf
    kernel_operator_ascend_dequant_intf kernel_operator_ascend_quant_intf kernel_operator_dequantize_intf
    kernel_operator_quantize_intf quantize quantize_tiling quantize_tiling_intf quantize_utils
  adv_api/reduce: >-
    kernel_operator_mean_intf kernel_operator_sum_intf mean mean_tiling mean_tiling_intf mean_utils reduce reduce_common
    reduce_tiling reduce_xor_sum reduce_xor_sum_tiling sum sum_tiling sum_tiling_intf sum_utils
  adv_api/select: >-
    kernel_operator_selectwithbytesmask_intf selectwithbytesmask selectwithbytesmask_tiling
    selectwithbytesmask_tiling_intf
  adv_api/sort: >-
    kernel_operator_topk_intf sort sort_tiling_intf sort_utils sort_utils_constants topk topk_tiling topk_tiling_intf
    topk_tilingdata topk_utils topk_utils_constants
  adv_api/transpose: >-
    confusion_transpose confusion_transpose_tiling confusion_transpose_tiling_intf confusion_transpose_tilingdata
    kernel_operator_confusion_transpose_intf transdata transdata_common transdata_tiling
  adv_api/utils: init_global_memory types
  base: sys_constants sys_macros
  base/context_builder: >-
    context_holder op_context_builder_base op_infer_datatype_context_builder op_infer_shape_context_builder
    op_infer_shape_range_context_builder op_kernel_run_context_builder op_tiling_context_builder
    op_tiling_parse_context_builder
  base/registry: op_impl_space_registry_v2 opp_package_utils
  base/runtime: runtime_attrs_def
  basic_api: >-
    kernel_base_types kernel_basic_intf kernel_common kernel_cube_intf kernel_operator_atomic_intf
    kernel_operator_block_sync_intf kernel_operator_cache_intf kernel_operator_common_intf kernel_operator_conv2d_intf
    kernel_operator_data_copy_intf kernel_operator_determine_compute_sync_intf kernel_operator_dump_tensor_intf
    kernel_operator_fixpipe_intf kernel_operator_gemm_intf kernel_operator_intf kernel_operator_limits_intf
    kernel_operator_list_tensor_intf kernel_operator_mm_bitmode_intf kernel_operator_mm_intf
    kernel_operator_proposal_intf kernel_operator_scalar_intf kernel_operator_set_atomic_intf
    kernel_operator_swap_mem_intf kernel_operator_sys_var_intf kernel_operator_utils_intf
    kernel_operator_vec_bilinearinterpolation_intf kernel_operator_vec_binary_intf
    kernel_operator_vec_binary_scalar_intf kernel_operator_vec_brcb_intf kernel_operator_vec_cmpsel_intf
    kernel_operator_vec_createvecindex_intf kernel_operator_vec_duplicate_intf kernel_operator_vec_gather_intf
    kernel_operator_vec_gather_mask_intf kernel_operator_vec_mulcast_intf kernel_operator_vec_reduce_intf
    kernel_operator_vec_scatter_intf kernel_operator_vec_ternary_scalar_intf kernel_operator_vec_transpose_intf
    kernel_operator_vec_unary_intf kernel_operator_vec_vconv_intf kernel_operator_vec_vpadding_intf
    kernel_prof_trace_intf kernel_struct_aipp kernel_struct_binary kernel_struct_brcb kernel_struct_conv2d
    kernel_struct_data_copy kernel_struct_fixpipe kernel_struct_gather kernel_struct_mm kernel_struct_proposal
    kernel_struct_transpose kernel_struct_unary kernel_struct_vdeq kernel_tensor kernel_tpipe kernel_type
    kernel_vec_intf
  basic_api/core_mng/roc: kernel_operator_cube_group_intf kernel_operator_group_barrier_intf
  basic_api/op_frame: elemwise_frame
  context: context_ascendc_log context_builder context_builder_impl
  debug: asc_assert asc_dump asc_printf asc_time
  exe_graph/runtime: >-
    base_type compute_node_info context_extend exe_res_generation_context expand_dims_type extended_kernel_context
    kernel_context kernel_run_context op_execute_context op_execute_launch_context op_execute_prepare_context range
    runtime_tensor storage_format stride tensor_data tiling_data
  graph: >-
    attr_value compiler_def error_codes gnode graph graph_buffer infer_format_context inference_context operator_factory
    resource_context
  lib: kernel_api matmul_intf tiling_api
  lib/activation: >-
    geglu geglu_tiling geglu_tiling_intf gelu gelu_tiling gelu_tiling_intf kernel_operator_geglu_intf
    kernel_operator_gelu_intf kernel_operator_logsoftmax_intf kernel_operator_reglu_intf kernel_operator_sigmoid_intf
    kernel_operator_silu_intf kernel_operator_simple_softmax_intf kernel_operator_softmax_flash_intf
    kernel_operator_softmax_flashv2_intf kernel_operator_softmax_grad_intf kernel_operator_softmax_intf
    kernel_operator_swiglu_intf kernel_operator_swish_intf logsoftmax logsoftmax_tiling logsoftmax_tiling_intf
    logsoftmax_tilingdata reglu reglu_tiling reglu_tiling_intf sigmoid sigmoid_tiling sigmoid_tiling_intf silu
    silu_tiling silu_tiling_intf simplesoftmax softmax softmax_tiling softmax_tiling_intf softmax_tilingdata
    softmax_utils softmaxflash softmaxflashv2 softmaxflashv3 softmaxgrad swiglu swiglu_tiling swiglu_tiling_intf swish
    swish_tiling swish_tiling_intf
  lib/cube_group: cube_group_intf
  lib/filter: dropout dropout_tiling dropout_tiling_intf kernel_operator_dropout_intf
  lib/index: >-
    arithprogression arithprogression_tiling arithprogression_tiling_intf kernel_operator_arithprogression_intf
  lib/math: >-
    acos acos_tiling acos_tiling_intf acosh acosh_tiling acosh_tiling_intf asin asin_tiling asin_tiling_intf asinh
    asinh_tiling asinh_tiling_intf atan atan_tiling atan_tiling_intf atan_utils atanh atanh_tiling atanh_tiling_intf
    axpy axpy_tiling axpy_tiling_intf bitwise_and bitwise_and_tiling bitwise_and_utils bitwise_not bitwise_not_tiling
    bitwise_not_utils bitwise_or bitwise_or_tiling bitwise_or_utils bitwise_xor bitwise_xor_tiling bitwise_xor_utils
    ceil ceil_tiling ceil_tiling_intf clamp clamp_tiling clamp_tiling_intf clamp_utils cos cos_tiling cos_tiling_intf
    cos_utils cosh cosh_tiling cosh_tiling_intf cumsum cumsum_tiling cumsum_tiling_intf cumsum_utils digamma
    digamma_tiling digamma_tiling_intf erf erf_tiling erf_tiling_intf erf_utils erfc erfc_tiling erfc_tiling_intf exp
    exp_tiling exp_tiling_intf floor floor_tiling floor_tiling_intf fma fma_tiling fma_utils fmod fmod_tiling fmod_utils
    frac frac_tiling frac_tiling_intf hypot hypot_tiling is_finite is_inf is_inf_tiling is_inf_utils is_nan
    is_nan_tiling is_nan_utils kernel_operator_acos_intf kernel_operator_acosh_intf kernel_operator_asin_intf
    kernel_operator_asinh_intf kernel_operator_atan_intf kernel_operator_atanh_intf kernel_operator_axpy_intf
    kernel_operator_ceil_intf kernel_operator_clamp_intf kernel_operator_cos_intf kernel_operator_cosh_intf
    kernel_operator_digamma_intf kernel_operator_erf_intf kernel_operator_erfc_intf kernel_operator_exp_intf
    kernel_operator_floor_intf kernel_operator_frac_intf kernel_operator_lgamma_intf kernel_operator_log_intf
    kernel_operator_power_intf kernel_operator_round_intf kernel_operator_sign_intf kernel_operator_sin_intf
    kernel_operator_sinh_intf kernel_operator_tan_intf kernel_operator_tanh_intf kernel_operator_trunc_intf
    kernel_operator_xor_intf lgamma lgamma_tiling lgamma_tiling_intf log log_tiling log_tiling_intf logical_and
    logical_and_tiling logical_and_utils logical_ands logical_ands_tiling logical_ands_utils logical_not
    logical_not_tiling logical_not_utils logical_or logical_or_tiling logical_or_utils logical_ors logical_ors_tiling
    logical_ors_utils logical_xor logical_xor_tiling logical_xor_utils philox philox_utils power power_tiling
    power_tiling_intf rint rint_tiling rint_utils round round_tiling round_tiling_intf sign sign_tiling sign_tiling_intf
    sin sin_tiling sin_tiling_intf sin_utils sincos sincos_tiling sincos_utils sinh sinh_tiling sinh_tiling_intf tan
    tan_tiling tan_tiling_intf tanh tanh_tiling tanh_tiling_intf tanh_utils trunc trunc_tiling trunc_tiling_intf where
    where_tiling xor xor_tiling xor_tiling_intf
  lib/matmul: bmm_tiling matmul_client matmul_config matmul_tiling_base matmul_tilingdata
  lib/matrix/matmul: matmul
  lib/normalization: >-
    batchnorm batchnorm_tiling batchnorm_tiling_intf batchnorm_tilingdata deepnorm deepnorm_tiling deepnorm_tiling_intf
    deepnorm_tilingdata groupnorm groupnorm_tiling groupnorm_tilingdata kernel_operator_batchnorm_intf
    kernel_operator_deepnorm_intf kernel_operator_layernorm_intf kernel_operator_layernormgrad_intf
    kernel_operator_layernormgradbeta_intf kernel_operator_rmsnorm_intf kernel_operator_welfordfinalize_intf layernorm
    layernorm_grad_beta_tiling layernorm_grad_beta_tiling_intf layernorm_grad_beta_tilingdata layernorm_grad_tiling
    layernorm_grad_tiling_intf layernorm_grad_tilingdata layernorm_tiling layernorm_tiling_intf layernorm_tilingdata
    layernorm_utils layernormgrad layernormgrad_utils layernormgradbeta normalize normalize_tiling normalize_utils
    rmsnorm rmsnorm_tiling rmsnorm_tiling_intf rmsnorm_tilingdata welfordfinalize welfordfinalize_tiling
    welfordfinalize_tiling_intf welfordfinalize_utils
  lib/pad: >-
    broadcast broadcast_tiling broadcast_tiling_intf broadcast_utils kernel_operator_pad_intf pad pad_tiling
    pad_tiling_intf pad_tilingdata
  lib/quantization: >-
    antiquantize antiquantize_tiling antiquantize_tiling_intf ascend_antiquant ascend_antiquant_tiling
    ascend_antiquant_tiling_intf ascend_antiquant_utils ascend_dequant ascend_dequant_tiling ascend_dequant_tiling_intf
    ascend_dequant_utils ascend_quant ascend_quant_tiling ascend_quant_tiling_intf ascend_quant_utils dequantize
    dequantize_tiling dequantize_tiling_intf kernel_operator_antiquantize_intf kernel_operator_ascend_antiquant_intf
    kernel_operator_ascend_dequant_intf kernel_operator_ascend_quant_intf kernel_operator_dequantize_intf
    kernel_operator_quantize_intf quantize quantize_tiling quantize_tiling_intf quantize_utils
  lib/reduce: >-
    kernel_operator_mean_intf kernel_operator_sum_intf mean mean_tiling mean_tiling_intf mean_utils reduce reduce_common
    reduce_tiling reduce_xor_sum reduce_xor_sum_tiling sum sum_tiling sum_tiling_intf sum_utils
  lib/select: >-
    kernel_operator_selectwithbytesmask_intf selectwithbytesmask selectwithbytesmask_tiling
    selectwithbytesmask_tiling_intf
  lib/sort: >-
    kernel_operator_topk_intf sort sort_tiling_intf sort_utils sort_utils_constants topk topk_tiling topk_tiling_intf
    topk_tilingdata topk_utils topk_utils_constants
  lib/std: algorithm tuple type_traits utility
  lib/transpose: >-
    confusion_transpose confusion_transpose_tiling confusion_transpose_tiling_intf confusion_transpose_tilingdata
    kernel_operator_confusion_transpose_intf transdata transdata_common transdata_tiling
  lib/utils: init_global_memory types
  log: asc_cpu_log error_code log
  op_graph: op_fallback op_fallback_internal
  op_host: >-
    infershape_broadcast_util infershape_elewise_util infershape_reduce_util tiling_base_class tiling_base_util
  op_host/util: bfloat16 const_util fp16 math_util opbase_export platform_util shape_util
  op_kernel: load_store_utils math_util platform_util
  platform: platform_info_def platform_infos_lite_def
  register: >-
    device_op_impl_registry op_bin_info op_ct_impl_kernel_registry op_ct_impl_registry op_ct_impl_registry_api
    op_def_factory op_impl_kernel_registry op_lib_register register register_base register_custom_pass
    register_error_codes register_fmk_types register_types
  register/scope: scope_fusion_pass_register
  std: algorithm cmath tuple type_traits utility
  tiling/context: context_builder
  tiling/platform: platform_ascendc_log
  util: bfloat16 const_util fp16 math_util opbase_export platform_util shape_util
  utils: common_types extern_math_util init_global_memory
  utils/base: sys_constants sys_macros
  utils/context: context_ascendc_log context_builder context_builder_impl
  utils/log: asc_cpu_log
  utils/std: algorithm cmath tuple type_traits utility
  utils/tiling/platform: platform_ascendc_log

# Calls that the model has, by the least and the most arguments that the toolkit takes.
arguments:
  0-0: >-
    AuxGetC0Size DataSyncBarrier DisableDmaAtomic GetAccVal GetBlockIdx GetBlockNum GetC0Size GetCtrlSpr
    GetDataBlockSizeInBytes GetGatherMaskRemainCount GetReduceRepeatSumSpr GetSaturationFlag GetSubBlockIdx
    GetSubBlockNum GetSysWorkSpacePtr GetSystemCycle GetTPipePtr GetTaskRatio GetTaskRation InitSocState
    IsHalfByteDataType MetricsProfStart MetricsProfStop Nop PipeBarrier ResetMask SetAtomicAdd SetAtomicMax SetAtomicMin
    SetAtomicNone SetAtomicType SetMMColumnMajor SetMMRowMajor SetMaskCount SetMaskNorm SetNextTaskStart SupportBytes
    SupportEnum SupportType Trap WaitPreTaskEnd
  0-1: GetBitSize GetShapeSize GetUbBlockSize GetVRegSize GetWorkspaceSize Int
  1-1: >-
    CountBitsCntSameAsSignBit CountLeadingZero CrossCoreSetFlag CrossCoreWaitFlag DataCacheCleanAndInvalid
    EnsureNotScalar From GetAicCoreNum GetAivCoreNum GetBitCount GetCacheLineSize GetCmpMask GetFormatName GetMMConfig
    GetNddmaDcacheSize GetOpInfo GetPhyType GetPrimaryFormat GetSFFValue GetSafeStr GetScalarBitcodeValue
    GetSectorCacheLineSize GetSimtMaxDCacheSize GetSimtMaxThreadNum GetSizeByDataType GetSortLen GetSortOffset
    GetSubFormat GetUbSize GmAlloc GmFree HasSubFormat ICachePreLoad InferShape4Elewise InferShape4Reduce
    IsRegbaseSocVersion IsUnknownRank IsUnknownShape LastPow2 MakeTensorTrait PhyPosIsGM PhyPosIsL0C PhyPosIsL1
    PhyPosIsUB PrintTimeStamp Prod ReadGmByPassDCache Release ScalarCast ScalarCountLeadingZero ScalarGetCountOfValue
    ScalarGetSFFValue SetCmpMask SetCtrlSpr SetFixPipeClipRelu SetFixpipePreQuantFlag SetFlag SetHF32Mode
    SetHF32TransMode SetKernelMode SetLoadDataBoundary SetLoadDataPaddingValue SetLoadDataRepeat SetMMLayoutTransform
    SetPadValue SetSaturationFlag SetUnknownRank ToBfloat16 ToFloat ToMatmulConfig ToString WaitFlag
  0-2: GetPosition
  1-2: >-
    GetAbsAddr GetMatmulApiTiling GetReduceMaxMinCount GetReduceRepeatMaxMinSpr InferShape4Broadcast
    IsBasicBlockInSoftMax PopStackBuffer SetVectorMask
  2-2: >-
    Align AlignDown AlignUp AlogCheckDebugLevel BatchMatmulGetTmpBufSize BatchMatmulGetTmpBufSizeV2 CeilAlign CeilAlignT
    CeilDiv CeilDivision CeilNoLog CeilT CheckAxisBounds CheckLogLevel ConstCeil DataCachePreload DivCeil FloorAlign
    FloorDiv GetArangeMaxMinTmpSize GetArithProgressionMaxMinTmpSize GetAscendQuantTmpBufferFactorSize GetGeluMaxTmpSize
    GetGeluMinTmpSize GetNormalizeConfig GetSizeInBytes GetValueToInteger GetValueToShape InitConstValue
    InitDetermineComputeWorkspace IsFloatEqual Load MakeLayout MatmulGetTmpBufSize MatmulGetTmpBufSizeV2
    MultiCoreMatmulGetTmpBufSize MultiCoreMatmulGetTmpBufSizeV2 NotifyNextBlock OOMCheckAddrRange SetFixPipeAddr
    SetUnknownShape WaitPreBlock WriteGmByPassDCache
  0-3: SyncAll
  1-3: SetDeqScale SetFixPipeConfig
  2-3: BroadcastShape Crd2Idx Fill InitOutput Log Log10 Store
  3-3: >-
    GetAscendDequantTmpBufferFactorSize GetConcatTmpSize GetConstInt GetConstIntToShape GetSortTmpSize InitGlobalMemory
    LoadDataWithTranspose Reduce SetFixpipeNz2ndFlag Silu SplitIntoEqualByFactor SplitIntoEqualByParts TransDataTo5HD
  2-4: >-
    Acos Acosh Arange Asin Asinh Atan Atanh Ceil Cos Cosh Erf Erfc Frac Log2 SetFmatrix Sigmoid Sign Sin Sinh Tan Tanh
    Trunc
  3-4: DataCopyPad Digamma DumpTensor FasterGelu FasterGeluV2 Fixpipe Floor Gelu Lgamma Mean Round Sum TransData
  4-4: >-
    ArithProgression Brcb Concat DlogRecord DumpAccChkPoint Extract GetAscendDequantMaxMinTmpSize
    GetAscendQuantMaxMinTmpSize GetConfusionTransposeOnlyTilingInfo GetGeluMaxMinTmpSize GetMrgSortResult
    GetPadMaxMinTmpSize GetRoundTmpBufferFactorSize IBSet IBWait LoadDataWithSparse LogSoftMaxTilingFunc MmadWithSparse
    ReduceDimsWithKeepDims ReduceDimsWithoutKeepDims SoftMaxTilingFunc Sort32 Swish UnPadTilingFunc
  2-5: Transpose
  3-5: Abs CastDeq CastDequant Copy DataCopy Exp Fmod GeGLU Ln LoadData Not Power Reciprocal Relu Rsqrt Sqrt Xor
  4-5: >-
    Broadcast ClampMax ClampMin ConfusionTranspose CumSum GetRmsNormMaxMinTmpSize Mmad Pad ReGlu ReduceAll ReduceAny
    ReduceMean ReduceProd ReduceXorSum SoftMaxFlashTilingFunc SoftMaxGradTilingFunc UnPad
  5-5: >-
    AdjustSoftMaxRes AlogRecord Clamp Gatherb GetClampMaxMinTmpSize GetConfusionTransposeMaxMinTmpSize
    GetConfusionTransposeTilingInfo GetDropOutMaxMinTmpSize GetExpMaxMinTmpSize GetLayerNormGradBetaMaxMinTmpSize
    GetLayerNormGradBetaNDTilingInfo GetLayerNormGradMaxMinTmpSize GetLayerNormGradNDTilingInfo
    GetLayerNormNDTillingInfo GetLog2MaxMinTmpSize GetReGluMaxMinTmpSize GetReduceXorSumMaxMinTmpSize GetSiluTmpSize
    GetSumMaxMinTmpSize GetSwiGLUMaxMinTmpSize GetSwishTmpSize GetTransposeMaxMinTmpSize GetTransposeTilingInfo
    GetUnPadMaxMinTmpSize GetWelfordFinalizeMaxMinTmpSize PadTilingFunc ReduceDims
  0-6: GetIBShareNormConfig GetSpecialMDLConfig Max Min
  1-6: Add Cast
  2-6: Duplicate
  3-6: AscendDequant CreateVecIndex GetBasicConfig MrgSort Sort
  4-6: >-
    AddDeqRelu AddRelu AddReluCast Adds And Axpy Div FusedMulAdd FusedMulAddRelu GetSoftMaxFlashV2MaxTmpSize
    GetSoftMaxFlashV2MinTmpSize LeakyRelu Maxs Mins Mul MulAddDst MulAddRelu MulCast Muls Or ReduceSum ShiftLeft
    SoftmaxGradFront Sub SubRelu SubReluCast SwiGLU
  5-6: DropOut GetLayerNormNDTilingInfo GetRmsNormTilingInfo LayerNormGradBeta RmsNorm
  6-6: >-
    GetCumSumMaxMinTmpSize GetDeepNormMaxMinTmpSize GetGroupNormMaxMinTmpSize GetGroupNormNDTilingInfo
    GetMeanMaxMinTmpSize GetPowerTmpBufferFactorSize GetRoundMaxMinTmpSize SelectWithBytesMask
  3-7: Gather ReduceDataBlock SoftMax
  4-7: AscendAntiQuant Compare Compares GatherMask ReduceMax ReduceMin Scatter ShiftRight SoftmaxGrad
  5-7: CompareScalar GetLayerNormMaxMinTmpSize SimpleSoftMax VectorPadding WelfordFinalize
  6-7: >-
    GetBatchNormMaxMinTmpSize GetBatchNormNDTilingInfo GetSoftMaxFlashV3MaxMinTmpSize LogSoftMax
    SoftMaxFlashV3TilingFunc WelfordUpdate
  7-7: >-
    BlockReduceMax BlockReduceMin BlockReduceSum GetAscendAntiQuantMaxMinTmpSize GetAscendAntiQuantTmpBufferFactorSize
    GetBroadCastMaxMinTmpSize GetDeepNormTilingInfo GetPowerMaxMinTmpSize GetSortMaxMinTmpSize GetTransDataMaxMinTmpSize
    GetWelfordUpdateMaxMinTmpSize PairReduceSum ReducePairElem WholeReduceSum
  4-8: AscendQuant Select SoftMaxFlashV2TilingFunc
  7-8: ReduceRepeat WholeReduceMax WholeReduceMin
  8-8: GetNormalizeMaxMinTmpSize GetSelectMaxMinTmpSize GetSelectWithBytesMaskMaxMinTmpSize RepeatReduceSum
  1-9: GetTQueConfig
  8-9: BatchNorm GroupNorm
  9-9: TopKTilingFunc
  0-10: GetNormalConfig
  8-10: LayerNorm TopK
  9-10: Normalize
  8-11: SoftmaxFlash SoftmaxFlashV2
  9-11: LayerNormGrad
  10-11: DeepNorm GetTopKMaxMinTmpSize
  11-11: BilinearInterpolation
  11-12: SoftmaxFlashV3
  0-13: GetMDLConfig

# What the model lacks of the classes and enumerations that it has.
members:
  AiCoreParams: ""
  AnchorInstanceInfo: SetInstanceStart SetInstantiationNum
  AntiQuantShapeInfo: ""
  AscendCUtils: >-
    CalIntriInfo CheckGmMemOverflow CheckGmMemOverflowDn2Nz CheckGmMemOverflowNd2Nz CheckGmMemOverflowNddma
    CheckGmMemOverflowNormal FreeTemporaryBuffer FreeTemporaryFbBuffer GetGMLen GetTemporaryBufferAddr
    GetTemporaryFbBufferAddr InitCoupledArchSpr InitSplitArchSpr OOMCheckAddrIsOverflow
  AscendQuantConfig: hasOffset kDim roundMode
  AscendString: Find Hash
  BatchMatmulTiling: >-
    CheckSetParam Compute EnableBias GetBaseK GetBaseM GetBaseN GetTiling MnmAdjust PrintTilingData PrintTilingDataInfo
    SetALayout SetAType SetBLayout SetBType SetBatch SetBatchInfoForNormal SetBatchNum SetBias SetBiasType
    SetBufferSpace SetCLayout SetCType SetDequantType SetDoubleBuffer SetFinalTiling SetFixSplit SetMadType
    SetMatmulConfigParams SetOrgShape SetScaleAType SetScaleBType SetShape SetSingleBatch SetSparse SetSplitRange
    SetTraverse aLayoutInfoB aLayoutInfoD aLayoutInfoG aLayoutInfoN aLayoutInfoS alignSingleK alignSingleM alignSingleN
    bLayoutInfoB bLayoutInfoD bLayoutInfoG bLayoutInfoN bLayoutInfoS baseK baseM baseN batchNum blockDim cLayoutInfoB
    cLayoutInfoG cLayoutInfoN cLayoutInfoS1 cLayoutInfoS2 deqType enVecND2NZ enableL1CacheUB isBMNKBmm isBias
    isSupportL0c2Out maxSingleK maxSingleM maxSingleN minSingleK minSingleM minSingleN mmConfigType orgKa orgKb orgM
    orgN scheduleType singleBatchM singleBatchN singleCoreK singleCoreM singleCoreN singleK singleM singleN socVersion
  BatchOutMode: ""
  BinaryRepeatParams: ""
  BrcbRepeatParams: ""
  CompileInfoCommon: ""
  CompileTimeTensorDesc: >-
    Extend GetExpandDimsType IsExist SetDataType SetExist SetExpandDimsType SetOriginFormat SetStorageFormat
  ComputeNodeInfo: >-
    CalcSize Init MutableAttrs MutableInputInstanceInfo MutableInputTdInfo MutableOutputInstanceInfo MutableOutputTdInfo
    SetNodeName SetNodeType place_holder
  Conditional: type
  ContinuousVector: Create Init MutableData SetSize elements uint8_t
  ContinuousVectorVector: Add GetOffset GetOverHeadLength Init SetOffset
  CopyRepeatParams: ""
  CumSumConfig: ""
  CumSumInfo: ""
  DataCopyCO12DstParams: ""
  DataCopyEnhancedParams: ""
  DataCopyExtParams: ""
  DataCopyPadExtParams: TYPE
  DataCopyPadParams: isPad leftPadding paddingValue rightPadding
  DataCopyParams: fixShiftVal
  DataType: DT_BFLOAT16 DT_HIFLOAT4
  DequantParams: ""
  DropOutShapeInfo: ""
  ExtendedKernelContext: >-
    GetComputeNodeExtend GetContext GetDynamicInputDesc GetDynamicInputPointer GetDynamicOutputPointer GetExtendInfo
    GetInput GetInputDesc GetInputNum GetInputPointer GetInputStrPointer GetInputValue GetKernelExtend GetKernelName
    GetKernelType GetOptionalInputDesc GetOutput GetOutput2 GetOutputNum GetOutputPointer GetRequiredInputDesc
    IsInlineSize MutableInput MutableInputPointer
  FixpipeConfig: enableFixVal isToUB
  FixpipeParams: ""
  FixpipeParamsV220: ""
  Format: ""
  GatherMaskParams: ""
  GatherRepeatParams: ""
  GetDstType: Type
  GetMmDstType: ""
  GlobalTensor: >-
    AlignPtr DcciCacheLine DcciReadCache DcciWriteCache GetLayout GetShapeInfo GetTensorTrait LiteLayoutType LiteType
    ReinterpretCast SetLayout SetShapeInfo SetTensorTrait TensorTrait lastReadCacheAddr lastWriteCacheAddr tPos trait
  GroupBarrier: __WriteCurrentValue arriveSize barrierInfoArrive barrierInfoWait counter hasArrive waitSize
  HcclServerType: HCCL_SERVER_TYPE_AICPU HCCL_SERVER_TYPE_END
  InferDataTypeContext: >-
    GetAttrs GetComputeNodeExtend GetComputeNodeInfo GetComputeNodeInputNum GetComputeNodeOutputNum GetContext
    GetDynamicInputDataType GetDynamicInputDesc GetDynamicInputPointer GetDynamicOutputPointer GetExtendInfo GetInput
    GetInputDataType GetInputDesc GetInputNum GetInputPointer GetInputStrPointer GetInputValue GetIrInputInstanceInfo
    GetIrOutputInstanceInfo GetKernelExtend GetKernelName GetKernelType GetNodeName GetNodeType GetOptionalInputDataType
    GetOptionalInputDesc GetOutput GetOutput2 GetOutputDesc GetOutputNum GetOutputPointer GetRequiredInputDataType
    GetRequiredInputDesc IsInlineSize MutableInput MutableInputPointer
  InferShapeContext: >-
    GetAttrs GetComputeNodeExtend GetComputeNodeInfo GetComputeNodeInputNum GetComputeNodeOutputNum GetContext
    GetDynamicInputDesc GetDynamicInputPointer GetDynamicInputShape GetDynamicInputTensor GetDynamicOutputPointer
    GetExtendInfo GetInput GetInputDesc GetInputNum GetInputPointer GetInputShape GetInputStrPointer GetInputTensor
    GetInputValue GetIrInputInstanceInfo GetIrOutputInstanceInfo GetKernelExtend GetKernelName GetKernelType GetNodeName
    GetNodeType GetOptionalInputDesc GetOptionalInputShape GetOptionalInputTensor GetOutput GetOutput2 GetOutputDesc
    GetOutputNum GetOutputPointer GetRequiredInputDesc GetRequiredInputShape GetRequiredInputTensor IsInlineSize
    MutableInput MutableInputPointer
  InferShapeRangeContext: >-
    GetAttrs GetComputeNodeExtend GetComputeNodeInfo GetComputeNodeInputNum GetComputeNodeOutputNum GetContext
    GetDynamicInputDesc GetDynamicInputPointer GetDynamicInputShapeRange GetDynamicInputTensorRange
    GetDynamicOutputPointer GetExtendInfo GetInput GetInputDesc GetInputNum GetInputPointer GetInputShapeRange
    GetInputStrPointer GetInputTensorRange GetInputValue GetIrInputInstanceInfo GetIrOutputInstanceInfo GetKernelExtend
    GetKernelName GetKernelType GetNodeName GetNodeType GetOptionalInputDesc GetOptionalInputShapeRange
    GetOptionalInputTensorRange GetOutput GetOutput2 GetOutputDesc GetOutputNum GetOutputPointer GetRequiredInputDesc
    GetRequiredInputShapeRange GetRequiredInputTensorRange IsInlineSize MutableInput MutableInputPointer
  InitConstValueParams: ""
  IsResetLoad3dConfig: ""
  IterateMode: ""
  KernelContext: >-
    GetComputeNodeExtend GetContext GetInput GetInputNum GetInputPointer GetInputStrPointer GetInputValue
    GetKernelExtend GetOutput GetOutput2 GetOutputNum GetOutputPointer IsInlineSize MutableInput MutableInputPointer
  KernelMetaType: KERNEL_TYPE_MAX
  LayerNormConfig: ""
  LayerNormGradShapeInfo: ""
  LayerNormPara: ""
  Layout: GetValue tuple value
  ListTensorDesc: listTensorDesc
  LoadData2DParams: ""
  LoadData2DParamsV2: ""
  LoadData2dTransposeParams: ""
  LoadData3DParamsV2: >-
    CheckLocalMemoryIAParam FmatrixMode InitConstValueParams LoadData2dTransposeParamsV2 LoadData3DParamsV2Pro
    LoadDataRepeatParam LoadDataRepeatParamWithStride LoadImageToLocalParams MmadParams channelSize dilationFilterH
    dilationFilterW enDualSrc enSmallK enTranspose fMatrixCtrl filterH filterSizeH filterSizeW filterW kExtension
    kStartPt mExtension mStartPt strideH strideW
  LoadData3DParamsV2Pro: enDualSrc
  LoadDataRepeatParam: dstStride
  LocalMemAllocator: ""
  LocalTensor: >-
    BaseGlobalTensor BaseTensor BaseTensorTraitTensor CreateTensor GetBufferHandle GetShapeInfo GetTensorTrait Print
    PrintFp4E1M2 PrintFp4E2M1 PrintTypicalFloat SetLayout SetShapeInfo TensorTrait ToFile trait
  MatmulApiStaticTiling: >-
    ALayoutInfoB ALayoutInfoD ALayoutInfoG ALayoutInfoN ALayoutInfoS BLayoutInfoB BLayoutInfoD BLayoutInfoG BLayoutInfoN
    BLayoutInfoS BatchNum CLayoutInfoB CLayoutInfoG CLayoutInfoN CLayoutInfoS1 CLayoutInfoS2 Ka Kb baseK baseM baseN
    dbL0A dbL0B dbL0C depthA1 depthAL1CacheUB depthB1 depthBL1CacheUB isBias iterateOrder mxTypePara shareL0CSize
    shareL1Size shareMode shareUbSize singleCoreK singleCoreM singleCoreN stepKa stepKb stepM stepN transLength
    usedCoreNum
  MatmulApiTiling: >-
    CheckSetParam Compute EnableBias EnableL1BankConflictOptimise GetBaseK GetBaseM GetBaseN GetTiling MnmAdjust
    PrintTilingData PrintTilingDataInfo SetALayout SetAType SetBLayout SetBType SetBatchInfoForNormal SetBatchNum
    SetBias SetBiasType SetBufferSpace SetCLayout SetCType SetDequantType SetDoubleBuffer SetFinalTiling SetFixSplit
    SetMadType SetMatmulConfigParams SetOrgShape SetScaleAType SetScaleBType SetShape SetSparse SetSplitRange
    SetTraverse aLayoutInfoB aLayoutInfoD aLayoutInfoG aLayoutInfoN aLayoutInfoS alignSingleK alignSingleM alignSingleN
    bLayoutInfoB bLayoutInfoD bLayoutInfoG bLayoutInfoN bLayoutInfoS baseK baseM baseN batchM batchN batchNum blockDim
    cLayoutInfoB cLayoutInfoG cLayoutInfoN cLayoutInfoS1 cLayoutInfoS2 deqType enVecND2NZ enableL1CacheUB isBMNKBmm
    isBias isSupportL0c2Out maxSingleK maxSingleM maxSingleN minSingleK minSingleM minSingleN mmConfigType orgKa orgKb
    orgM orgN scheduleType singleBatchM singleBatchN singleCoreK singleCoreM singleCoreN singleK singleM singleN
    socVersion
  MatmulApiTilingBase: >-
    CheckSetParam Compute MnmAdjust PrintTilingData PrintTilingDataInfo SetFinalTiling SetScaleAType SetScaleBType
    aLayoutInfoB aLayoutInfoD aLayoutInfoG aLayoutInfoN aLayoutInfoS alignSingleK alignSingleM alignSingleN bLayoutInfoB
    bLayoutInfoD bLayoutInfoG bLayoutInfoN bLayoutInfoS batchM batchN batchNum blockDim cLayoutInfoB cLayoutInfoG
    cLayoutInfoN cLayoutInfoS1 cLayoutInfoS2 deqType enVecND2NZ enableL1CacheUB isBMNKBmm isSupportL0c2Out maxSingleK
    maxSingleM maxSingleN minSingleK minSingleM minSingleN mmConfigType orgKa orgKb orgM orgN scheduleType singleBatchM
    singleBatchN singleCoreK singleK singleM singleN socVersion
  MatmulBatchParams: ""
  MatmulBiasParams: ""
  MatmulClient: >-
    BiasT ClearBias ComputeAL1Size CopyGlobalAddr CopyND2NZOnTheFly CopyND2NZOnTheFlyWithTail
    CopyND2NZOnTheFlyWithoutTail CopyNDBlock CopyScaleUbAToL1 CopyScaleUbBToL1 CopyToUB CopyToUBBatch
    CopyToUBBatchNDAlign CopyToUBPad CopyUB2L1ND2NZ CopyUB2L1NZ2NZ CopyUBND2UBNZ CopyUbAToL1 CopyUbAToL1ForND
    CopyUbAToL1StaticTiling CopyUbBToL1 CopyUbBToL1ForND CopyUbBiasToL1 CopyUbNZ2NZForScale DisableBias DstT End
    GetCubeObjConfig GetGMAddrAndCopyUB GetGlobalAddr GetOffsetC GetTensorCWithoutGm GetTscmAddr GetVecTensor Init
    InitKfcClient InitStatic IsSharedObj Iterate IterateAll IterateAllCPU ND2ScaleZZ NDPadZeros NDTrans2NZ PostMessage
    PrepareABFromGM PrepareABFromUb ScaleAUbSizeCheck ScaleBUbSizeCheck ScaleT SetBias SetHF32 SetLocalWorkspace
    SetOrgShape SetQuantScalar SetQuantVector SetSelfDefineData SetSingleShape SetSparseIndex SetTail SetTensorA
    SetTensorAWithCopy SetTensorB SetTensorBWithCopy SetTensorScaleA SetTensorScaleB SetUserDefInfo SetWorkspace SrcAT
    SrcBT TailPadZero TransDataForScale UbASizeCheck UbBSizeCheck cacheWorkspaceAddr client cubeTiling curProcess
    devEvtID enableABShare enableMixDualMaster instIdx isSyncGetC tpipe waitFixpId
  MatmulConfig: decompMode
  MatmulConfigParams: ""
  MatmulFuncParams: decompMode
  MatmulImpl: >-
    AType BType BiasT BiasType CType CallBack ClearBias DisableBias DstT End GetOffsetC GetSubBlockIdx GetTensorC Init
    Iterate IterateAll L0cT SetAntiQuantScalar SetAntiQuantVector SetBias SetHF32 SetLocalWorkspace SetOrgShape
    SetQuantScalar SetQuantVector SetSelfDefineData SetSingleShape SetSparseIndex SetSubBlockIdx SetTail SetTensorA
    SetTensorAWithCopy SetTensorB SetTensorBWithCopy SetUserDefInfo SetWorkspace SrcAT SrcBT SrcT
  MatmulQuantParams: ""
  MatmulShapeParams: ""
  MatmulType: ""
  MeanParams: ""
  MmadParams: disableGemv fixShiftVal
  MrgSort4Info: ""
  MrgSortSrcList: ""
  MultiCoreMatmulTiling: >-
    CheckSetParam Compute EnableBias EnableL1BankConflictOptimise GetBaseK GetBaseM GetBaseN GetTiling MnmAdjust
    PrintTilingData PrintTilingDataInfo SetALayout SetAType SetBLayout SetBType SetBatchInfoForNormal SetBatchNum
    SetBias SetBiasType SetBufferSpace SetCLayout SetCType SetDequantType SetDoubleBuffer SetFinalTiling SetFixSplit
    SetMadType SetMatmulConfigParams SetOrgShape SetScaleAType SetScaleBType SetShape SetSparse SetSplitRange
    SetTraverse aLayoutInfoB aLayoutInfoD aLayoutInfoG aLayoutInfoN aLayoutInfoS alignSingleK alignSingleM alignSingleN
    bLayoutInfoB bLayoutInfoD bLayoutInfoG bLayoutInfoN bLayoutInfoS baseK baseM baseN batchM batchN batchNum blockDim
    cLayoutInfoB cLayoutInfoG cLayoutInfoN cLayoutInfoS1 cLayoutInfoS2 deqType enVecND2NZ enableL1CacheUB isBMNKBmm
    isBias isSupportL0c2Out maxSingleK maxSingleM maxSingleN minSingleK minSingleM minSingleN mmConfigType orgKa orgKb
    orgM orgN scheduleType singleBatchM singleBatchN singleK singleM singleN socVersion
  Nd2NzParams: ""
  NormalizeConfig: ""
  NormalizePara: ""
  NumericLimits: ""
  Nz2NdParams: ""
  Nz2NdParamsFull: ""
  OpAICoreConfig: >-
    AclnnFallBackGenerator AclnnOpGenerator AddCfgItem CfgGenerator Generator GeneratorFactory GetCfgInfo GetCfgKeys
    GetConfigValue GetInputs GetOutputs Input OpDef OpParamTrunk OpProtoGenerator Output
  OpAICoreDef: >-
    AclnnFallBackGenerator AclnnOpGenerator CfgGenerator Generator GeneratorFactory GetAICoreConfigs GetCheckSupport
    GetOpSelectFormat GetOpSpecInfo GetOpSupportInfo GetParamGeneralize GetTiling Log OpDef OpParamTrunk
    OpProtoGenerator SetOpSpecInfo SetOpSupportInfo SetParamGeneralize
  OpAttrDef: >-
    AclnnFallBackGenerator AclnnOpGenerator CfgGenerator Generator GeneratorFactory GetAttrDefaultVal GetCfgDataType
    GetComment GetName GetProtoDataType GetVersion IsRequired OpDef OpParamTrunk OpProtoGenerator
  OpDef: >-
    AclnnFallBackGenerator AclnnOpGenerator AddAttr ArrParam CfgGenerator CheckIncompatible DfsDataType DfsFormat
    DfsFullPermutation DfsParam FindAttr FullPermutation Generator GeneratorFactory GetAttrs GetBrief GetCateGory
    GetConstraints GetFollowMap GetFollowShapeMap GetFollowTypeMap GetFormatMatchMode GetInferDataType GetInferShape
    GetInferShapeRange GetInputs GetMergeInputs GetMergeInputsOutputs GetMergeOutputs GetNonListLen GetOpType
    GetOrCreateAttr GetOutputs GetParamDef GetRestrictions GetSee GetThirdPartyFwkCopat Input IsEnableFallBack
    IsNonListFormats IsNonListTypes MergeParam OpParamTrunk OpProtoGenerator Output PortFollowInfo PortStat SetDefaultND
    SetPermutedParam UpdateInput UpdateOutput
  OpImplRegisterV2: >-
    CalcOpParam CheckSupport CompileInfoCreatorFunc CompileInfoDeleterFunc CreateCompileInfo DeleteCompileInfo
    ExceptionDumpFunc ExceptionDumpParseFunc GenSimplifiedKeyKernelFunc GenerateTask InferFormat InferFormatFunc
    KernelFunc OP_CHECK_FUNC_V2 Op2StageExecuteFuncs OpCalcParamKernelFunc OpExecFunc OpExecLaunchFunc OpExecPrepareFunc
    OpExecuteFunc OpGenTaskKernelFunc OpSelectFormat OpType PrivateAttrList PrivateAttrSet
  OpMC2Def: >-
    AclnnFallBackGenerator AclnnOpGenerator CfgGenerator Generator GeneratorFactory GetHcclGroups OpParamTrunk
    OpProtoGenerator
  OpParamDef: >-
    AclnnFallBackGenerator AclnnOpGenerator CfgGenerator Generator GeneratorFactory GetAutoContiguous GetComment
    GetDataTypes GetDataTypesForBin GetDataTypesList GetDependScope GetFollowName GetFollowType GetFormats
    GetFormatsForBin GetFormatsList GetIgnoreContiguous GetInitValue GetInitValueList GetInitValueType
    GetOriginDataTypes GetParamName GetParamType GetScalarName GetScalarType GetUnknownShapeFormats GetValueDepend
    GetVersion IsDtype IsDtypeList IsFormat IsFormatList IsOutputShapeDependOnCompute IsScalar IsScalarList
    IsScalarNameSet IsScalarOrScalarList IsScalarTypeSet IsSetDtypeForBin IsSetFormatForBin IsValueDepend MergeParam
    OpDef OpParamTrunk OpProtoGenerator
  Operator: >-
    ATTRIBUTED_DEPRECATED AddControlInput AttrRegister BreakConnect DataTypeRegister DynamicInputRegister
    DynamicInputRegisterByIndex DynamicOutputRegister GetAllAttrNamesAndTypes GetAllIrAttrNamesAndTypes
    GetDynamicSubgraph GetDynamicSubgraphBuilder GetInferenceContext GetInputAttr GetInputConstDataOut GetName GetNode
    GetOpType GetOperatorImplPtr GetOutput GetOutputAttr GetSubgraph GetSubgraphBuilder GetSubgraphNames
    GetSubgraphNamesCount GraphUtils GraphUtilsEx InferFormatFuncRegister InferFuncRegister InferShapeAndType
    InputRegister IsEmpty MultiThreadGraphBuilder NodeUtils NodeUtilsEx OpAscendString OpBytes OpDescUtils
    OpListAcendString OpListAscendString OpListNamedAttrs OpListString OpListTensor OpListType OpNamedAttrs OpTensor
    OpType OptionalInputRegister OutputRegister RequiredAttrRegister RequiredAttrWithTypeRegister SetAttr
    SetInferenceContext SetInput SetInputAttr SetOutputAttr SetSubgraphBuilder SubgraphCountRegister SubgraphRegister
    UpdateDynamicInputDesc UpdateInputDesc VerifierFuncRegister VerifyAll VerifyAllAttr
  Option: ""
  OptionalInfos: >-
    GetCoreType GetFixPipeDtypeMap GetL1FusionFlag SetAICoreNum SetCoreType SetFixPipeDtypeMap SetL1FusionFlag
    SetSocVersion SetSocVersionWithLock
  PadParams: ""
  PlatFormInfos: >-
    GetAICoreIntrinsicDtype GetFixPipeDtypeMap GetLocalMemBw GetVectorCoreIntrinsicDtype Init InitByInstance
    LoadFromBuffer SaveToBuffer SetAICoreIntrinsicDtype SetCoreNum SetCoreNumByCoreType SetFixPipeDtypeMap
    SetPlatformRes SetPlatformResWithLock SetVectorCoreIntrinsicDtype
  PlatformAscendC: GetCoreMemBw GetPlatFormInfo GetResCubeGroupWorkSpaceSize GetResGroupBarrierWorkSpaceSize
  PlatformAscendCManager: PlatformAscendCInit PlatformAscendCManagerInit SocVersionMap platformInfo platformInitMtx
  PlatformInfo: l0ASize l0BSize l0CSize l1Size socVersion ubSize
  PlatformInfoManager: >-
    AssemblePlatformInfoVector FillupFixPipeInfo Finalize GetPlatFormInfosLite GetPlatformInfo GetPlatformInfos
    GetPlatformInstanceByDevice GetRuntimePlatformInfosByDevice GetSoFilePath InitRuntimePlatformInfos LoadConfigFile
    LoadIniFile ParseAICoreMemoryRates ParseAICoreSpec ParseAICoreintrinsicDtypeMap ParseBufferOfAICoreMemoryRates
    ParseBufferOfAICoreSpec ParseCPUCache ParseCubeOfAICoreSpec ParsePlatformInfo ParsePlatformInfoFromStrToStruct
    ParsePlatformRes ParseSocInfo ParseSoftwareSpec ParseUBOfAICoreMemoryRates ParseUBOfAICoreSpec
    ParseUnzipOfAICoreSpec ParseVectorCoreMemoryRates ParseVectorCoreSpec ParseVectorCoreintrinsicDtypeMap ParseVersion
    RealPath SetOptionalCompilationInfo Trim UpdatePlatformInfos UpdateRuntimePlatformInfosByDevice
  QuantParams: ""
  Range: ""
  RuntimeAttrs: GetListListFloat GetPointerByIndex GetTensor
  SaturationMode: CAST FLOAT FLOAT8 INT
  SelectWithBytesMaskShapeInfo: ""
  Shape: AppendDim IsScalar SetDimNum SetScalar kInvalidDimValue kMaxDimNum
  ShapeInfo: ""
  SizeOfBits: value
  SliceInfo: ""
  SoftMaxParams: ""
  SoftMaxShapeInfo: ""
  SoftmaxConfig: ""
  SortConfig: ""
  SparseMatmulType: format ibShare isTrans layout pos srcPos
  SplitResult: ""
  StorageFormat: GetExpandDimsType MutableExpandDimsType SetExpandDimsType SetOriginFormat SetStorageFormat
  StorageShape: MutableShape
  SumParams: ""
  SysTilingTempBufSize: ""
  TBuf: >-
    AllocBuffer Buf2Tensor CubeOutBuffer DEBUG_CODE FreeAllEvent FreeBuffer GetBufLen GetBufferAddr GetNext GetState
    GetTQueHeadAddr GetTensorCountInQue HasIdleBuffer HasTensorInQue PopStackBuffer SetTBufPoolHandle SetTpipeBuf
    TBufPool TPipe TQue TQueBind UseBufIdSync VacantInQue bufIdOffset bufLen bufPoolHandle bufStart config dstHardType
    dstPipe dstPosition enQueEvt enableGlobalManageQue enableLoopQueue freeBufEvt isTQue maxBlockNum maxBufferBlock
    nd2nz nz2nd offset queDepth scmBlockGroup shiftBits srcHardType srcPipe srcPosition
  TBufPool: Init InitConstBuffer TPipe TQue bufSize dstHardType dstPos freeBufEvt isTbufPool srcHardType srcPos
  TBuffAddr: absAddr bufferAddr bufferHandle dataLen logicPos
  TCubeTiling: >-
    ALayoutInfoB ALayoutInfoD ALayoutInfoG ALayoutInfoN ALayoutInfoS BLayoutInfoB BLayoutInfoD BLayoutInfoG BLayoutInfoN
    BLayoutInfoS BatchNum CLayoutInfoB CLayoutInfoG CLayoutInfoN CLayoutInfoS1 CLayoutInfoS2 Ka Kb baseK baseM baseN
    batchM batchN dbL0A dbL0B dbL0C depthA1 depthAL1CacheUB depthB1 depthBL1CacheUB isBias iterateOrder reserved
    shareL0CSize shareL1Size shareMode shareUbSize singleBatchM singleBatchN singleCoreK singleCoreM singleCoreN stepKa
    stepKb stepM stepN transLength usedCoreNum
  TPipe: >-
    AllocAddrs AllocCrossSyncId AllocMutexID AllocTscmBufId AuxShareBufStart GetBaseAddr GetQueueEndAddress
    InitShareBufEnd InitShareBufStart InitSocState PopStackBuffer ReleaseMutexID ResetPool SetBufferCtx TBufPool TQue
    TscmInitBuffer
  TQueBind: >-
    AllocBuffer Buf2Tensor CubeOutBuffer DEBUG_CODE FreeBuffer GetBufferAddr GetNext GetState GetTQueHeadAddr
    SetTBufPoolHandle TBufPool TPipe TQue UseBufIdSync bufIdOffset bufPoolHandle bufStart config dstHardType dstPipe
    dstPosition enQueEvt enableGlobalManageQue enableLoopQueue freeBufEvt isTQue maxBlockNum maxBufferBlock nd2nz nz2nd
    queDepth scmBlockGroup shiftBits srcHardType srcPipe srcPosition
  TQueConfig: ""
  TQueSync: ""
  Tensor: >-
    ATTRIBUTED_DEPRECATED Clone CreateFollowing DeleteFunc GetAddr GetExpandDimsRule GetExpandDimsType GetFormat
    GetOriginFormat GetOriginShape GetOriginShapeDim GetOriginShapeDimNum GetPlacement GetShape GetShapeDim
    GetShapeDimNum GetShapeSize GetStorageFormat GetStorageShape GetTensorData GetVersion IsValid MutableFormat
    MutableOriginShape MutableStorageShape MutableTensorData NewFollowingTensor ResetData SetData SetDataType
    SetExpandDimsRule SetExpandDimsType SetFormat SetOriginFormat SetOriginShapeDim SetOriginShapeDimNum SetPlacement
    SetShapeDim SetShapeDimNum SetSize SetStorageFormat SetTensorDesc SetVersion TensorAdapter TensorV2 impl
  TensorDesc: >-
    ATTRIBUTED_DEPRECATED GetConstData GetDataType GetExpandDimsRule GetFormat GetName GetOriginFormat GetOriginShape
    GetPlacement GetRealDimCnt GetShapeRange GetSize SetConstData SetDataType SetExpandDimsRule SetFormat SetName
    SetOriginFormat SetOriginShape SetPlacement SetRealDimCnt SetReuseInputIndex SetShape SetShapeRange SetSize
    SetUnknownDimNumShape TensorAdapter Update impl tensorDesc
  TensorPlacement: kTensorPlacementEnd
  TensorPlacementUtils: IsOnDeviceHbm IsOnDeviceP2p IsOnHostFollowing IsOnHostNotFollowing
  TensorTrait: ""
  TensorType: >-
    ALL BasicType ComplexDataType FLOAT FloatingDataType IndexNumberType IntegerDataType NumberType OrdinaryType
    QuantifiedType RealNumberType SignedDataType UnaryDataType UnsignedDataType
  TilingBaseClass: DefaultTilingInfoDump GetTensorDebugStr GetTilingContextDebugStr GetTilingDataDebugStr
  TilingContext: >-
    DynamicInputIsView FallibleTilingOutputIndex GetAicpuBlockDim GetAicpuNumBlocks GetAttrs GetComputeNodeExtend
    GetComputeNodeInfo GetComputeNodeInputNum GetComputeNodeOutputNum GetContext GetDynUBufSize GetDynamicInputDesc
    GetDynamicInputOffset GetDynamicInputPointer GetDynamicInputShape GetDynamicInputStride GetDynamicInputTensor
    GetDynamicOutputPointer GetExtendInfo GetInput GetInputDesc GetInputNum GetInputOffset GetInputPointer GetInputShape
    GetInputStrPointer GetInputStride GetInputTensor GetInputValue GetInputViewTensor GetIrInputInstanceInfo
    GetIrOutputInstanceInfo GetKernelExtend GetKernelName GetKernelType GetNodeName GetNodeType GetOptionalInputDesc
    GetOptionalInputOffset GetOptionalInputShape GetOptionalInputStride GetOptionalInputTensor GetOutput GetOutput2
    GetOutputDesc GetOutputNum GetOutputOffset GetOutputPointer GetOutputStride GetOutputViewTensor GetRequiredInputDesc
    GetRequiredInputOffset GetRequiredInputShape GetRequiredInputStride GetRequiredInputTensor GetSimtBlockDim
    GetSimtGridDim GetTilingCond InputIsView IsInlineSize MutableInput MutableInputPointer OptionalInputIsView
    OutputIsView RequiredInputIsView SetAicpuBlockDim SetAicpuNumBlocks SetSimtBlockDim SetSimtGridDim SetTilingCond
    TilingOutputIndex kFallibleOutputNum kOutputAicpuBlockDim kOutputAicpuNumBlocks kOutputAtomicCleanFlag
    kOutputBlockDim kOutputDynUBufSize kOutputLocalMemorySize kOutputNum kOutputScheduleMode kOutputSimdNumBlocks
    kOutputSimtBlockDim kOutputSimtGridDim kOutputTilingCond kOutputTilingData kOutputTilingKey kOutputWorkspace
    kTilingStatus
  TilingData: AppendConvertedAttrVal CalcTotalSize CreateCap Expand Init uint8_t
  TilingDef: >-
    CheckAlignAndGenPlaceHolder GeLogError GetFieldInfo InitData feature_bit_flag inited_data_ptr reserved_buf
    saveBufferPtr
  TilingParseContext: >-
    GetAttrs GetComputeNodeExtend GetComputeNodeInfo GetComputeNodeInputNum GetComputeNodeOutputNum GetContext
    GetDynamicInputDesc GetDynamicInputPointer GetDynamicOutputPointer GetExtendInfo GetInput GetInputDesc GetInputNum
    GetInputPointer GetInputStrPointer GetInputValue GetIrInputInstanceInfo GetIrOutputInstanceInfo GetKernelExtend
    GetKernelName GetKernelType GetNodeName GetNodeType GetOptionalInputDesc GetOutput GetOutput2 GetOutputDesc
    GetOutputNum GetOutputPointer GetRequiredInputDesc IsInlineSize MutableInput MutableInputPointer
  TilingPlacement: ""
  TopKInfo: ""
  TransDataConfig: ""
  TransDataParams: ""
  TransDataTo5HDParams: ""
  TransposeParamsExt: ""
  TypeUtils: AscendStringToDataType AscendStringToFormat DataFormatToFormat
  TypedContinuousVector: Create GetCapacity Init MutableData SetSize elements uint8_t
  UnPadParams: ""
  UnaryRepeatParams: ""
  VdeqInfo: ""
  WelfordFinalizeConfig: ""
  WelfordFinalizePara: rRecWithCorrection
  WelfordUpdateConfig: ""
  WelfordUpdateParam: ""
  aclrtEventRecordedStatus: ""
  aclrtLastErrLevel: ""
  aclrtMemMallocPolicy: ACL_MEM_ACCESS_USER_SPACE_READONLY
  aclrtMemcpyKind: >-
    ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE ACL_MEMCPY_INNER_DEVICE_TO_DEVICE ACL_MEMCPY_INTER_DEVICE_TO_DEVICE
  aclrtRunMode: ""
  aclrtStreamStatus: ""
  bfloat16: >-
    FP32 IsZero NAN_VALUE ZERO_VALUE complex128 complex64 epsilon float_isnan highest lowest min_positive_normal
    round_to_bfloat16
  is_floating_point: IsUnqualifiedAnyOf value
  is_integral: IsUnqualifiedAnyOf type value value_type
  remove_cvref: type
  tagFp16: IsInf int16_t int32_t int8_t toInt16 toInt32 toInt8 toUInt16 toUInt32 toUInt8 uint32_t uint8_t
  tuple: GetValue value
  tuple_element: GetValue tuple tuple_t type value

# Functions, types, constants, namespaces and macros that the model lacks.
names: >-
  ADDDEQRELU_MASK_MODE_ONE ADDDEQRELU_MASK_MODE_TWO ADETECT AICPU_INFER_SHAPE_ERROR AIC_TYPE AICoreMemoryRatesKey
  AICoreSpecKey AIPP_OFFSET_CH1 AIPP_OFFSET_CH2 AIPP_OFFSET_CH3 AIPP_OFFSET_CPADDING_MODE AIPP_OFFSET_CSC_ENABLE
  AIPP_OFFSET_CSC_IN_CH0 AIPP_OFFSET_CSC_IN_CH1 AIPP_OFFSET_CSC_IN_CH2 AIPP_OFFSET_CSC_OUT_CH0 AIPP_OFFSET_CSC_OUT_CH1
  AIPP_OFFSET_CSC_OUT_CH2 AIPP_OFFSET_DTC_CH1 AIPP_OFFSET_DTC_ROUND_MODE AIPP_OFFSET_FORMAT AIPP_OFFSET_PADDING_MODE
  AIPP_OFFSET_SINGLE_LINE AIPP_OFFSET_SWAP_AX AIPP_OFFSET_SWAP_RB AIPP_OFFSET_SWAP_UV AIPP_OUTPUT_CHANNEL_NUM
  AIPP_OUTPUT_PADDING_MODE0_CHANNEL_NUM AIPP_XRGB8888_OUTPUT_CHANNEL_NUM AIPP_YUV400_OUTPUT_CHANNEL_NUM
  AIPP_YUV420_SRC0_CHANNEL_NUM AIVECTOR AIV_CORE_NUM AIV_IN_GROUP_CORE_NUM AIV_TYPE AI_CORE_INTRINSIC_DTYPE_MAP
  AI_CORE_MEMORY_RATES AI_CORE_SPEC ALL_LABEL_END ALL_LABEL_SIZE AML ANDROID_NN ANTIQUANT_DEFAULT_CFG APP ARG_STEP
  ASCC_ASCENDC_ASSERT ASCC_ENUM_DATAFORMAT ASCC_ENUM_REDUCEPATTERN ASCC_PARAM_BLOCK_CUBE ASCC_PARAM_CUBE_MAX_SIZE
  ASCC_PARAM_ONE_BLK_SIZE ASCC_PARAM_TRANSDATACONFIG ASCC_STRUCT_ITERATEORDER ASCC_STRUCT_SORTCONFIG ASCENDCKERNEL
  ASCENDCL ASSERT_MSG ASYS ATOMIC_BF16 ATOMIC_F16 ATOMIC_F32 ATOMIC_NONE ATOMIC_S16 ATOMIC_S32 ATOMIC_S8 ATOMIC_SUM
  ATRACE ATTRIBUTED_DEPRECATED ATTRIBUTED_NOT_SUPPORT ATTR_AscendString ATTR_Bool ATTR_Bytes ATTR_Float ATTR_Int
  ATTR_ListAscendString ATTR_ListBool ATTR_ListFloat ATTR_ListInt ATTR_ListListInt ATTR_ListNamedAttrs ATTR_ListString
  ATTR_ListTensor ATTR_ListType ATTR_NamedAttrs ATTR_String ATTR_Tensor ATTR_Type AUDIO AUTO AVGPooling AbsSub
  AclnnOpGenerator AddC AddNameArg AddOverflow AddrReg AddsCommon AiCoreMemoryRates AiCoreSpec AippChannelPaddingParams
  AippColorSpaceConvParams AippDataTypeConvParams AippInputFormat AippPaddingParams AippParams AippSingleLineParams
  AippSwapParams AllocMutexID AlltoAllvWrite Ands AndsCommon AntiQuantConfig AntiQuantMode AntiQuantize
  AntiQuantizeConfig AntiQuantizeParams AntiQuantizePolicy AntiquantParams AnyValue ArgInfoT AscendCExit
  AscendCNpuCheckEnInterruptExit AscendDeQuantConfig AscendDeQuantParam AscendDeQuantPolicy AscendDequantParams
  AscendQuantParam AscendQuantPolicy AssertPrint Async AsyncAnyValue AtanAlgo AtanConfig AtomicAdd AtomicCas AtomicDtype
  AtomicExch AtomicMax AtomicMin AtomicOp AtomicType AttachF16Mul AttrDataType AttrValue AutoMappingByOpFn
  AutoMappingByOpFnDynamic AutoMappingFn AutoMappingFnDynamic AutoMappingSubgraphIOIndexFunc
  AutoMappingSubgraphIOIndexFuncRegister AutoMappingSubgraphIndex AuxGetFactor B16_TMP_ELE_LEN B32_BIT_SIZE
  B32_TMP_ELE_LEN B4_BYTE_SIZE_PER_REPEAT B64_DATA_NUM_PER_REPEAT B8_COPY_COL B8_TMP_ELE_LEN B8_TRANS_FRACTAL
  B8_TRANS_LEN B8_TRANS_ROW BBOX BF16_TO_FP32_MAN_LEN BISHENG_BUILTIN_TYPE_PROXY BIT_32_LEN BIT_64_LEN BIT_WIDTH
  BLOCK_COUT BLOCK_INFO_BLOCKNUM_POS BLOCK_INFO_CORE_POS BLOCK_INFO_DUMPOFFSET_POS BLOCK_INFO_DUMP_ADDR
  BLOCK_INFO_LEN_POS BLOCK_INFO_MAGIC_NUM BLOCK_INFO_MAGIC_POS BLOCK_INFO_RSV_POS BLOCK_STRIDE_POS_IN_SM BM_DISABLE
  BM_ENABLE BROADCAST_INFER B_TYPE_BIN_VERSION_INFO B_TYPE_DEBUG_INFO B_TYPE_DYNAMIC_PARAM B_TYPE_OPTIONAL_PARAM
  B_TYPE_SK_INFO BacktracePrint BarrierInfo BaseGlobalTensor BaseLocalTensor BaseTensor BaseTlv BasicAPIMaskStruct
  BatchNormParams BatchOffsetInfo BatchSchedulerContext Bf16ToFp32 BinaryConfig BinaryDefaultType BinaryMetaAscFeature
  BinaryMetaDebug BinaryMetaDynamicParam BinaryMetaOptionalParam BinaryMetaType BinaryMetaVersion BinaryScalarOp
  BitwiseAnd BitwiseAndConfig BitwiseNot BitwiseNotConfig BitwiseOr BitwiseOrConfig BitwiseXor BitwiseXorConfig
  BlockInfo BlockRingBufInfo BmmOffset BoolInst BroadCastInfer BroadCastVecToMM BroadcastTiling BufIdTracker BufInfoAux
  BufPoolExtra Buff Buffer BufferPool BufferPtr BuildCopyApiParams BuildExp BuildVecBilinearInterpolationApiParams
  BuildVecBinaryApiParams BuildVecBinaryApiParamsCmp BuildVecBinaryApiParamsDiffType BuildVecBinaryParams
  BuildVecBinaryParamsDiffType BuildVecBinaryParamsPos0 BuildVecBinaryParamsPos1 BuildVecCmpRgtApiParams
  BuildVecGatherApiParams BuildVecReduceOtherParams BuildVecReduceOtherWhlParams BuildVecReduceWithCalIndexParams
  BuildVecReduceWithoutCalIndexParams BuildVecScatterParams BuildVecSelectApiParams BuildVecUnaryParams
  BuildVecUnaryParamsPos0 BuildVecUnaryParamsPos1 CAFFE CALCOUNT_MODE CAMERA CANN_ASC_ENABLE_FIX_SHIFT CAST_MODE_BIT CCE
  CCECPU CCE_AICORE_INTRINSICS_TYPES CCE_GET_VA_INTRINSIC CCE_INTRINSIC CCE_INTRINSIC_CREATE_MATRIX
  CCE_INTRINSIC_L0_SET_VALUE CCE_INTRINSIC_MMAD_FBUF_ADDR CCE_INTRINSIC_MMAD_FBUF_ADDR_CFG
  CCE_INTRINSIC_MMAD_FBUF_ADDR_CFG_I8_L300 CCE_INTRINSIC_MMAD_FBUF_ADDR_CFG_L300
  CCE_INTRINSIC_MMAD_FBUF_ADDR_CFG_L300_OTHER CCE_INTRINSIC_MMAD_FBUF_ADDR_CFG_LONG_PARAS
  CCE_INTRINSIC_MMAD_FBUF_ADDR_CFG_S8S16_L300 CCE_INTRINSIC_MMAD_FBUF_ADDR_OTHER CCE_INTRINSIC_MMAD_FBUF_ADDR_OTHER_CFG
  CCE_INTRINSIC_MMAD_FBUF_ADDR_OTHER_CFG_LONG_PARAS CCE_INTRINSIC_MMAD_FBUF_ADDR_PARA_GEMV
  CCE_INTRINSIC_MMAD_FBUF_ADDR_PARA_GEMV_2 CCE_INTRINSIC_MMAD_PARA_GEMV CCE_INTRINSIC_MMAD_PARA_GEMV_2
  CCE_INTRINSIC_MMAD_SP_FBUF_ADDR CCE_INTRINSIC_MMAD_SP_FBUF_ADDR_CFG CFG_NZ_FIX CHECK_INNER_NODE_CONDITION CLAMPMODE
  COMMON_INFER_VERIFY_FUNC COMPILE_ONLINE CONSTANT_PADDING CONSTANT_PADDING_Type CONST_MASK_VALUE CONV2D_DILATION
  CONV2D_IMG_SIZE CONV2D_KERNEL_SIZE CONV2D_PAD CONV2D_STRIDE CONV2D_SUPPORT_TYPE CONV_UB_TO_UB COUNTER_BASE CPU
  CPUCache CPUCacheKey CPU_CACHE CRFMODE_DEQSCALE_DEQ16 CRFMODE_DEQSCALE_DEQ2S16 CRFMODE_DEQSCALE_DEQ8
  CRFMODE_DEQSCALE_DEQS16 CRFMODE_DEQSCALE_VDEQ16 CRFMODE_DEQSCALE_VDEQ2S16 CRFMODE_DEQSCALE_VDEQ8
  CRFMODE_DEQSCALE_VDEQS16 CRFMODE_NONE CRMODE_DEQSCALE_DEQ16 CRMODE_DEQSCALE_DEQ8 CRMODE_DEQSCALE_DEQS16
  CRMODE_DEQSCALE_VDEQ16 CRMODE_DEQSCALE_VDEQ8 CRMODE_DEQSCALE_VDEQS16 CRMODE_F16_MUL CRMODE_F16toF32_NONE
  CRMODE_F32toF16_NONE CRMODE_F32toF16_RELU CRMODE_NONE CRMODE_NONE_RELU CRMODE_S32toF16_DEQSCALE_SPR
  CRMODE_S32toF16_NONE CSIZE0 CSIZE1 CTRL_46_BIT CTRL_47_BIT CTRL_48_BIT CTRL_53_BIT CTilingDataClassFactory
  CUBE_INNER_ERROR CUBE_INNER_ERROR_PLUGIN CXT_ASCENDC_LOGD CXT_ASCENDC_LOGE CXT_ASCENDC_LOGI CXT_ASCENDC_LOGW
  C_DT_HIFLOAT4 C_DT_MAX C_DataType C_FORMAT_ALL C_FORMAT_BN_WEIGHT C_FORMAT_C1HWC0 C_FORMAT_C1HWNC0 C_FORMAT_C1HWNCoC0
  C_FORMAT_CHWN C_FORMAT_CN C_FORMAT_DHWNC C_FORMAT_END C_FORMAT_FILTER_HWCK C_FORMAT_FRACTAL_DECONV
  C_FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS C_FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS C_FORMAT_FRACTAL_DECONV_TRANSPOSE
  C_FORMAT_FRACTAL_NZ_C0_16 C_FORMAT_FRACTAL_NZ_C0_2 C_FORMAT_FRACTAL_NZ_C0_32 C_FORMAT_FRACTAL_NZ_C0_4
  C_FORMAT_FRACTAL_NZ_C0_8 C_FORMAT_FRACTAL_ZN_LSTM C_FORMAT_FRACTAL_ZN_RNN C_FORMAT_FRACTAL_ZZ
  C_FORMAT_FRACTAL_Z_3D_TRANSPOSE C_FORMAT_FRACTAL_Z_C04 C_FORMAT_FRACTAL_Z_G C_FORMAT_FRACTAL_Z_WINO C_FORMAT_FSR_NCHW
  C_FORMAT_HASHTABLE_LOOKUP_HITS C_FORMAT_HASHTABLE_LOOKUP_KEYS C_FORMAT_HASHTABLE_LOOKUP_LOOKUPS
  C_FORMAT_HASHTABLE_LOOKUP_OUTPUT C_FORMAT_HASHTABLE_LOOKUP_VALUE C_FORMAT_MAX C_FORMAT_MD C_FORMAT_NC
  C_FORMAT_NC1C0HWPAD C_FORMAT_NC1HWC0_C04 C_FORMAT_NC1KHKWHWC0 C_FORMAT_ND_RNN_BIAS C_FORMAT_NHWC1C0 C_FORMAT_NULL
  C_FORMAT_NYUV C_FORMAT_NYUV_A C_FORMAT_RESERVED C_Format C_TYPE_MAX C_TYPE_USE_SYNC Cache CalcNBatchoffset
  CalculateConv2dTiling CalculateGemmTiling CalculatesShiftedBit CallRelease Capacity CastTrait CfgGenerator Chain
  ChannelSizeRemainder CharPtrCmp Clamp ClampConfig ClearSpr ClipReluMode ComSortInnerLoopTail CompareScalarCommon
  Complex ComputeCost ComputeGraph ComputeGraphPtr ConditionalMulti ConfusionTranspose012Tiling
  ConfusionTranspose0213Tiling ConfusionTranspose021Tiling ConfusionTranspose102Tiling ConfusionTranspose210Tiling
  ConfusionTranspose2ND012NTiling ConfusionTranspose2NZ012NTiling ConfusionTransposeOnlyTiling ConstDefiner
  ConstGraphPtr ConstTensorAddress ConstTensorAddressPtr ConstantType ConstantsInternal ContextBuilder ContextHolder
  ContextHolderVoid Conv2D Conv2DExecMn Conv2DExecMnNopingpong Conv2DExecMnPingPong Conv2DExecNm Conv2DExecNmNopingpong
  Conv2DExecNmPingPong Conv2dParams Conv2dTilling Conv3D Conv3DBackpropFilter Conv3DBackpropInput ConvReluFix_t
  ConvRelu_t ConvertScalarType ConvertToAscendString ConvertToListAscendString ConvertToOpApiFunc ConvertType
  ConvertTypes Coordinate CopyGMParams CopyName CopyTiling CoreType CosAlgo CosConfig Coshape Cosize Crd2IdxITT
  Crd2IdxTTT CreateAddrReg CreateCubeResGroup CreateMask CrossCoreSyncType CubeMsgState CubeResGroupHandle
  CustomAllocateStreamPassFunc CustomPassContext CustomPassFunc CustomPassStage CvtMode1 CvtMode2 CvtMode_t DATA_EXP_0
  DATA_EXP_1 DATA_EXP_2 DATA_EXP_3 DEBUG_CODE DECLARE_ERRORNO DECLARE_ERRORNO_COMMON DEFAULT_BINARY_CONFIG
  DEFAULT_BITWISE_AND_CONFIG DEFAULT_BITWISE_NOT_CONFIG DEFAULT_BITWISE_OR_CONFIG DEFAULT_BITWISE_XOR_CONFIG DEFAULT_CFG
  DEFAULT_CLAMP_CONFIG DEFAULT_DIV_CONFIG DEFAULT_EXP_CONFIG DEFAULT_FMA_CONFIG DEFAULT_FMOD_CONFIG
  DEFAULT_IS_INF_CONFIG DEFAULT_IS_NAN_CONFIG DEFAULT_LN_CONFIG DEFAULT_LOGICAL_ANDS_CONFIG DEFAULT_LOGICAL_AND_CONFIG
  DEFAULT_LOGICAL_NOT_CONFIG DEFAULT_LOGICAL_ORS_CONFIG DEFAULT_LOGICAL_OR_CONFIG DEFAULT_LOGICAL_XOR_CONFIG
  DEFAULT_Log10_CONFIG DEFAULT_Log2_CONFIG DEFAULT_Log_CONFIG DEFAULT_RECIPROCAL_CONFIG DEFAULT_REDUCE_DST_REP_SRIDE
  DEFAULT_REPEAT_STRIDE_MODE DEFAULT_RINT_CONFIG DEFAULT_RSQRT_CONFIG DEFAULT_SINCOS_CONFIG DEFAULT_SORT_CONFIG
  DEFAULT_SQRT_CONFIG DEFAULT_SYNC_ALL_CONFIG DEFAULT_TANH_CONFIG DEFINE_BISHENG_BUILTIN_TYPE_PROXY DEPEND_COMPUTE
  DEPEND_CONST_VALUE DEPEND_IN_SHAPE DEPEND_SHAPE_RANGE DEVICE_IMPL_OP_OPTILING DEVMM DI_featuremap DI_others DI_t
  DLOG_TYPE_MAX DLOG_TYPE_RUN DOMI_TENSOR_BN_WEIGHT DOMI_TENSOR_CHWN DOMI_TENSOR_DHWCN DOMI_TENSOR_DHWNC
  DOMI_TENSOR_FILTER_HWCK DOMI_TENSOR_FRACTAL_DECONV DOMI_TENSOR_FRACTAL_Z DOMI_TENSOR_FSR_NCHW DOMI_TENSOR_NC1C0HWPAD
  DOMI_TENSOR_NC1HWC0 DOMI_TENSOR_NCDHW DOMI_TENSOR_NCHW DOMI_TENSOR_ND DOMI_TENSOR_NDHWC DOMI_TENSOR_NHWC
  DOMI_TENSOR_NHWC1C0 DOMI_TENSOR_RESERVED DP DRV DSARandomKey DSA_RANDOM DSS DST_BURST_LEN_SIZE_ELE DTYPE_BIT_TAB
  DTYPE_BYTE_TAB DT_HIFLOAT4 DUAL_MODE0 DUAL_MODE1 DUAL_MODE2 DUAL_MODE3 DUAL_MODE4
  DUMMY_MATMUL_QUANTPRE_SCALE_VECTOR_CFGBIT DUMMY_SHAPE DUMP_CORE_COUNT DUMP_EXC_FLAG DUMP_INTRA_BLOCK_ID
  DUMP_MESSAGE_HEAD_ADDR_POS DUMP_MESSAGE_HEAD_BUFFERID_POS DUMP_MESSAGE_HEAD_DATA_TYPE_POS DUMP_MESSAGE_HEAD_DESC_POS
  DUMP_MESSAGE_HEAD_DUMP_SIZE_POS DUMP_MESSAGE_HEAD_LEN_POS DUMP_MESSAGE_HEAD_POSITION_POS DUMP_MESSAGE_HEAD_RSV_POS
  DUMP_MESSAGE_HEAD_TYPE_POS DUMP_META_BLOCK_DIM_POS DUMP_META_CORE_TYPE_POS DUMP_META_LEN_POS DUMP_META_RSV_POS
  DUMP_META_SIMT_THREAD_ID_POS DUMP_META_TASK_RATION DUMP_META_TYPE_POS DUMP_MSG_HEAD_SIZE DUMP_SCALAR_POS
  DUMP_SHAPE_MESSAGE_HEAD_DIM_POS DUMP_SHAPE_MESSAGE_HEAD_LEN_POS DUMP_SHAPE_MESSAGE_HEAD_RSV_POS
  DUMP_SHAPE_MESSAGE_HEAD_SHAPE_START_POS DUMP_SHAPE_MESSAGE_HEAD_TYPE_POS DUMP_SHAPE_MESSAGE_TL_LEN
  DUMP_SIMT_CORE_COUNT DUMP_TIME_STAMP_CYCLE_POS DUMP_TIME_STAMP_ID_POS DUMP_TIME_STAMP_LEN DUMP_TIME_STAMP_LEN_POS
  DUMP_TIME_STAMP_PTR_POS DUMP_TIME_STAMP_TOTAL_LEN DUMP_UB_SIZE DUMP_UINTSIZE DUMP_WORKSPACE_SIZE DVPP DYNAMIC_GRAPH
  DYNAMIC_INPUT_TD_NUM DYNAMIC_OUTPUT_TD_NUM DataCopyGM2L1ND2NZ DataCopyGM2UBND2NZ DataCopyGetOffsetList
  DataCopyGetPhyStartIndex DataCopyL1ToUB DataCopyMVType DataCopyMode DataCopyOutParams DataCopyPadWithReduce
  DataCopyWithAtomic DataCopyWithAtomicCom DataCopyWithReduce DataUtils DeInterleave DecompMode DecompressionMode
  DeepNormParams DefaultOpImplSpaceRegistryV2 DefaultOpImplSpaceRegistryV2ImplPtr DefaultType Dequantize
  DequantizeConfig DequantizeParams DequantizePolicy DeviceOpImplRegister DeviceType Dim3 DivAlgo DivConfig
  DivSpecificMode Divs DivsCommon Dn2NzParams DoMatmulBasicBlock DoMatmulIBShareNorm DoMatmulMDL DoMatmulNorm
  DoMatmulSpecialBasicBlock DoMatmulSpecialMDL DropOutParams DualDstMode DualMode_t DumpMessageHead DumpMeta
  DumpShapeMessageHead DumpShapeTlvInfo DumpTensorTlvInfoHead DumpTimeStamp DumpType DynamicInputOutputInfo DynamicType
  EINVAL EINVAL_AND_RESET ELMTWISE_INFER_SHAPEANDTYPE ELTWISEANTIQ_SCALE_SCALAR_CFGBIT ELTWISEANTIQ_SCALE_VECTOR_CFGBIT
  ENABLE_ASSERT ENABLE_ASSERT_DUMP_SIZE ENABLE_DETERMINISTIC ENABLE_FEATURE_FOR_COMPILE ENABLE_FEATURE_FOR_TILING
  ENABLE_FLOAT32_EXECUTION ENABLE_HI_FLOAT32_EXECUTION ENABLE_PRINTF ENABLE_PRINTF_DUMP_SIZE EOVERLAP_AND_RESET ERANGE
  ERANGE_AND_RESET EVENT_NUM EXEC_OPAPI_CMD EagerOpExecutionContext ElemwiseFrame ElemwiseFrameHeader ElemwiseOpBase
  EnUnitFlag EnableGlobalManageQue EncodeTilingKey Engine EngineType ErfAlgo ErfConfig EventToIndex EventToIndexAic
  EventToIndexAiv ExeResGenerationContext ExecuteMode ExpAlgo ExpConfig ExpParams ExpSpecificMode ExpSub ExpandDimsType
  ExtractCacheMode ExtractFP8 ExtractFp8e5m2 ExtractL2CacheGmAddr FAILED_GET_COMPILIE_PARAMS FAILED_UPDATE_OP FE FFTS
  FFTS_COUNTER_NUM FFTS_FLAG_BITS FFTS_FLAG_CONFIG_BIT_POSITION FFTS_MODE_BITS FFTS_MODE_CONFIG_BIT_POSITION
  FFTS_THRESHOLD FLAG_NUM FMK FMK_FUNC_DEV_VISIBILITY FMK_FUNC_HOST_VISIBILITY FMOD_ITERATION_NUM_MAX FORCE_INLINE
  FORMAT_PRINTF FOUR_DIM_DEPTH FP32_EXP_BIAS FP32_EXP_PART_MASK FP32_MAN_LEN FP32_MAN_PART_MASK FP32_MAX_MAN FP32_NAN
  FP32_NEG_INF FP32_POS_INF FP32_SIGN_INDEX FP8E4M3_EXP_BIAS FP8E4M3_EXP_LEN FP8E4M3_MAN_LEN FP8E5M2_ABS_MAKS
  FP8E5M2_EXP_BIAS FP8E5M2_EXP_MASK FP8E5M2_INF FP8E5M2_MAN_HIDE_BIT FP8E5M2_MAN_LEN FP8E5M2_MAN_MASK FP8E5M2_MAX_EXP
  FP8E5M2_MAX_MAN FP8E5M2_T_MAX FP8_MAN_HIDE_BIT FP8_MAX_EXP FP8_MAX_MAN FP8_SIGN_INDEX FP8_T_MAX FP8_T_NAN
  FP8_T_NEG_MAX FPTranslation FRAMEWORK_RESERVED FUNC_CHECK_SUPPORTED FUNC_GET_OP_SUPPORT_INFO FUNC_GET_SPECIFIC_INFO
  FUNC_OP_SELECT_FORMAT FV F_TYPE_BLOCK_NUM_INFO F_TYPE_CROSS_CORE_SYNC F_TYPE_DETERMINISTIC_INFO
  F_TYPE_FUNCTION_ENTRY_INFO F_TYPE_KTYPE F_TYPE_L0_EXCEPTION_DFX F_TYPE_L0_EXCEPTION_DFX_ARGSINFO
  F_TYPE_L0_EXCEPTION_DFX_IS_TIK F_TYPE_MAX F_TYPE_MIX_TASK_RATION FastEncodeTilingKeyDirect FieldInfo FileExit
  FixpipeParamsArch3510 FixpipeParamsC310 FlagAsync FlagPartial FloatToBF16 FloatToUint16 Fma FmaConfig FmodAlgo
  FmodConfig Fp32Constructor Fp4e1m2ToBf16 Fp4e1m2ToBfloat Fp4e2m1ToBf16 Fp4e2m1ToBfloat Fp8e4m3Constructor
  Fp8e4m3ExtracExp Fp8e4m3ExtracMan Fp8e4m3ExtracSign Fp8e4m3IsNan Fp8e4m3ToFp32 Fp8e5m2Constructor Fp8e5m2ExtracExp
  Fp8e5m2ExtracMan Fp8e5m2ExtracSign Fp8e5m2IsInf Fp8e5m2IsNan Fp8e5m2ToFp32 FrameworkRegistry FrameworkType FromGm
  FunLevelCrossCoreType FunLevelKType FunLevelMixCoreType FunMetaCrossCoreType FunMetaKType FunMetaMixCoreType
  FuncMetaDeterministic FuncMetaFunctionEntry FuncMetaNumBlocks FuncMetaSknlMap FuncMetaType FunctionName FusedAbsSub
  FusedExpSub FusedMulsCast FusionParseParamByOpFunc FusionParseParamFunc FusionScopesResult
  GATHER_MASK_MODE_FOR_EXTRACT_INDEX GATHER_MASK_MODE_FOR_INDEX_EVEN GATHER_MASK_MODE_FOR_INDEX_ODD GAVGPooling GEMV
  GEN_LABEL GEN_LABEL_UNIQ_HELPER GET_OP_API_FUNC GE_FUNC_DEV_VISIBILITY GE_FUNC_HOST_VISIBILITY GE_FUNC_VISIBILITY
  GNode GNodePtr GRAPH GRAPH_ADD_OVERFLOW GRAPH_INVALID_IR_DEF GRAPH_MATH_CAL_FAILED GRAPH_MEMCPY_FAILED
  GRAPH_MEMSET_FAILED GRAPH_MEM_OPERATE_FAILED GRAPH_MUL_OVERFLOW GRAPH_NODE_NEED_REPASS GRAPH_NODE_WITHOUT_CONST_INPUT
  GRAPH_NOT_CHANGED GRAPH_NULL_PTR GRAPH_PARAM_OUT_OF_RANGE GRAPH_RoundUp_Overflow GatherB GeluParams Gemm GemmExecMn
  GemmExecMnNopingpong GemmExecMnPingPong GemmExecNm GemmExecNmNopingpong GemmExecNmPingPong GemmTiling GenBlockStr
  GenCoreTypeStr Generator GeneratorFactory GetAclnnArrdByApiName GetAcosMaxMinTmpSize GetAcosTmpBufferFactorSize
  GetAcoshMaxMinTmpSize GetAcoshTmpBufferFactorSize GetAntiQuantizeMaxMinTmpSize GetAntiQuantizeTmpBufferFactorSize
  GetArchVersion GetAscendAntiQuantMaxTmpSize GetAscendAntiQuantMinTmpSize GetAsinMaxMinTmpSize
  GetAsinTmpBufferFactorSize GetAsinhMaxMinTmpSize GetAsinhTmpBufferFactorSize GetAtanMaxMinTmpSize
  GetAtanTmpBufferFactorSize GetAtanhMaxMinTmpSize GetAtanhTmpBufferFactorSize GetAxpyMaxMinTmpSize
  GetAxpyTmpBufferFactorSize GetBaseAddrCpu GetBatchCNum GetBit GetBitwiseAndMaxMinTmpSize
  GetBitwiseAndTmpBufferFactorSize GetBitwiseNotMaxMinTmpSize GetBitwiseNotTmpBufferFactorSize GetBitwiseOrMaxMinTmpSize
  GetBitwiseOrTmpBufferFactorSize GetBitwiseXorMaxMinTmpSize GetBitwiseXorTmpBufferFactorSize GetBroadcastTilingInfo
  GetBufInternal GetBufferLogicPos GetBufferPos GetC0Format GetC0Value GetCannVersion GetCeilMaxMinTmpSize
  GetCeilTmpBufferFactorSize GetClampTmpBufferFactorSize GetComplexElementType GetConv2dTiling GetConvertType
  GetCoreName GetCosMaxMinTmpSize GetCosTmpBufferFactorSize GetCoshMaxMinTmpSize GetCoshTmpBufferFactorSize
  GetCustOpApiLibName GetDefaultPosition GetDequantizeMaxMinTmpSize GetDequantizeTmpBufferFactorSize
  GetDigammaMaxMinTmpSize GetDigammaTmpBufferFactorSize GetDropOutMaxTmpSize GetDropOutMinTmpSize GetDstNzC0Stride
  GetDumpWorkSpacePtr GetDynamicMemStartPos GetEndAddress GetErfMaxMinTmpSize GetErfTmpBufferFactorSize
  GetErfcMaxMinTmpSize GetErfcTmpBufferFactorSize GetExpTmpBufferFactorSize GetFileName GetFloorMaxMinTmpSize
  GetFloorTmpBufferFactorSize GetFmaMaxMinTmpSize GetFmaTmpBufferFactorSize GetFmodMaxMinTmpSize
  GetFmodTmpBufferFactorSize GetFormatFromC0 GetFormatFromSub GetFormatFromSubAndC0 GetFracMaxMinTmpSize
  GetFracTmpBufferFactorSize GetGeGLUMaxMinTmpSize GetGeGLUTmpBufferFactorSize GetGemmTiling GetHardwareName
  GetHcclContext GetHwSecureCVersion GetHypotMaxMinTmpSize GetHypotTmpBufferFactorSize GetICachePreloadStatus
  GetIsInfMaxMinTmpSize GetIsInfTmpBufferFactorSize GetIsNanMaxMinTmpSize GetIsNanTmpBufferFactorSize GetKIter
  GetL0DataType GetL0PingPong GetLayerNormNormalConfig GetLayoutPattern GetLayoutType GetLgammaMaxMinTmpSize
  GetLgammaTmpBufferFactorSize GetLoadDataLocalLen GetLog10MaxMinTmpSize GetLog10TmpBufferFactorSize
  GetLog2TmpBufferFactorSize GetLogMaxMinTmpSize GetLogSoftMaxMaxTmpSize GetLogSoftMaxMinTmpSize
  GetLogTmpBufferFactorSize GetLogicalAndMaxMinTmpSize GetLogicalAndTmpBufferFactorSize GetLogicalAndsMaxMinTmpSize
  GetLogicalAndsTmpBufferFactorSize GetLogicalNotMaxMinTmpSize GetLogicalNotTmpBufferFactorSize
  GetLogicalOrMaxMinTmpSize GetLogicalOrTmpBufferFactorSize GetLogicalOrsMaxMinTmpSize GetLogicalOrsTmpBufferFactorSize
  GetLogicalXorMaxMinTmpSize GetLogicalXorTmpBufferFactorSize GetMIter GetMatmulMode GetMeanTmpBufferFactorSize
  GetMstxDataCopyInfo GetMstxDataCopyPadInfo GetMstxVecBilinearInterpolationInfo GetMstxVecBinaryAddReqReluInfo
  GetMstxVecBinaryCmpInfo GetMstxVecBinaryInfo GetMstxVecBinaryScalarCmpsInfo GetMstxVecBinaryScalarInfo
  GetMstxVecBinarySelInfo GetMstxVecBrcbInfo GetMstxVecCopyInfo GetMstxVecDupInfo GetMstxVecGatherMaskInfo
  GetMstxVecIndexInfo GetMstxVecReduceBlkInfo GetMstxVecReduceComplexInfo GetMstxVecReduceInfo GetMstxVecReducePairInfo
  GetMstxVecReduceRepeatInfo GetMstxVecTransposeInfo GetMstxVecTransposeTempInfo GetMstxVecUnaryCastDeqInfo
  GetMstxVecUnaryCastInfo GetMstxVecUnaryCmpsInfo GetMstxVecUnaryInfo GetMstxVecUnaryTenaryInfo GetNIter GetNameArg
  GetNdNzMask GetOpApiFuncAddr GetOpApiFuncAddrInLib GetOpApiLibHandler GetOpApiLibName GetOpCtImplFunctions
  GetPadValueType GetPingPongBuffer GetPipe GetPipeByPos GetPositionDisplay GetProgramCounter GetQuantizeMaxMinTmpSize
  GetQuantizeTmpBufferFactorSize GetQueEvt GetQueueNum GetReduceAllMaxMinTmpSize GetReduceAnyMaxMinTmpSize
  GetReduceMaxMaxMinTmpSize GetReduceMeanMaxMinTmpSize GetReduceMinMaxMinTmpSize GetReduceProdMaxMinTmpSize
  GetReduceSumMaxMinTmpSize GetRegisteredOpCtNum GetRintMaxMinTmpSize GetRintTmpBufferFactorSize GetRuntimeUBSize
  GetSaturationStrategy GetScalarBitcode GetScalarBitcodeToHalf GetScalarCacheMode GetSelectMaxTmpSize
  GetSelectMinTmpSize GetSelectWithBytesMaskMaxTmpSize GetSelectWithBytesMaskMinTmpSize GetShapeColumns GetShapeRows
  GetShapeType GetSigmoidMaxMinTmpSize GetSignMaxMinTmpSize GetSignTmpBufferFactorSize GetSinCosMaxMinTmpSize
  GetSinCosTmpBufferFactorSize GetSinMaxMinTmpSize GetSinTmpBufferFactorSize GetSingleThreadBuffer GetSinhMaxMinTmpSize
  GetSinhTmpBufferFactorSize GetSoftMaxFlashMaxTmpSize GetSoftMaxFlashMinTmpSize GetSoftMaxGradMaxTmpSize
  GetSoftMaxGradMinTmpSize GetSoftMaxMaxTmpSize GetSoftMaxMinTmpSize GetSpecialBasicConfig GetSpr GetSsbufBaseAddr
  GetStoreAtomicConfig GetStrideColumns GetStrideRows GetStrideType GetSwiGLUTmpBufferFactorSize GetTPositionSuffix
  GetTanMaxMinTmpSize GetTanTmpBufferFactorSize GetTanhMaxMinTmpSize GetTanhTmpBufferFactorSize
  GetTensorSizeByStorageShape GetTid GetTransBDataType GetTruncMaxMinTmpSize GetTruncTmpBufferFactorSize
  GetTypeFromTrait GetTypeSize GetTypeStr GetTypeforC0 GetUBSizeInBytes GetUintDivMagic GetUintDivMagicAndShift
  GetVecLen GetWhereMaxMinTmpSize GetWhereTmpBufferFactorSize GetXorMaxMinTmpSize GetXorTmpBufferFactorSize
  GlobalManageQueConfig GmGetUserSize Graph GraphBuffer GraphImplPtr GraphPtr H128 HCCL HCCL_DATA_TYPE_BFP16
  HCCL_DATA_TYPE_FP16 HCCL_DATA_TYPE_FP32 HCCL_DATA_TYPE_FP64 HCCL_DATA_TYPE_INT128 HCCL_DATA_TYPE_INT16
  HCCL_DATA_TYPE_INT32 HCCL_DATA_TYPE_INT64 HCCL_DATA_TYPE_INT8 HCCL_DATA_TYPE_RESERVED HCCL_DATA_TYPE_UINT16
  HCCL_DATA_TYPE_UINT32 HCCL_DATA_TYPE_UINT64 HCCL_DATA_TYPE_UINT8 HCCL_GROUP_ID_0 HCCL_REDUCE_MAX HCCL_REDUCE_MIN
  HCCL_REDUCE_PROD HCCL_REDUCE_RESERVED HCCL_REDUCE_SUM HCCL_SERVER_TYPE_AICPU HCCL_SERVER_TYPE_END HCCP HDC
  HF32_MODE_BIT HF32_TRANS_MODE_BIT HICAID HIF8_BIT3_INDEX HIF8_BIT4_INDEX HIF8_BIT5_INDEX HIF8_BIT6_INDEX HIF8_BIT_LEN
  HIF8_EXTRACT_BIT3 HIF8_EXTRACT_BIT4 HIF8_EXTRACT_BIT5 HIF8_EXTRACT_BIT6 HIF8_EXTRACT_SIGN HIF8_MAX HIF8_NAN
  HIF8_NEG_INF HIF8_NEG_MAX HIF8_POS_INF HIF8_SIGN_INDEX HLAF_MASK_LEN HSM HSS HSetFlag HWaitFlag Handler HardEventAic
  HardEventAiv HasC0Format HasScalePosition HasSparseIndex Hccl HcclCMDType HcclDataType HcclHandle HcclReduceOp
  HcclServerConfig Hif8ToFloatCommon Hif8ToFp32 HighLowPart Histograms HistogramsBinType HistogramsType HolderType
  HostCPU Hypot IDEDD IMP IMPLEMT_INFERFORMAT_FUNC IMPLEMT_VERIFIER IMPL_INFER_VALUE_RANGE_FUNC IMPL_MODE_IS
  IMPL_OP_COUNTER IMPL_OP_COUNTER_NUMBER IMPL_OP_CT IMPL_OP_CT_COUNTER IMPL_OP_CT_COUNTER_NUMBER IMPL_OP_DEFAULT IMU
  INFER_FORMAT_FUNC INFER_FORMAT_FUNC_REG INFER_VALUE_RANGE_CUSTOM_FUNC_REG INFER_VALUE_RANGE_DEFAULT_REG
  INFER_VALUE_RANGE_FUNC INFER_VERIFY_FUNC INPUT_HAS_VALUE_RANGE INPUT_IS_DYNAMIC INT1_BIT_NUM INT1_EIGHT INT2_BIT_NUM
  INT2_FOUR INT3_BIT_NUM INT4X2_T_STRUCT INTER_BLOCK_MODE INTER_SUBBLOCK_MODE INTRA_GROUP_MODE INTRA_MODE
  INTRINSIC_DTYPE_MAP_KEY_NAME INT_32_MAX INT_64_MAX INVALID_AIPP_ERROR INVALID_ATTR_SIZE INVALID_ATTR_VALUE
  INVALID_BROADCAST_SHAPE INVALID_CONV_ATTR_VALUE INVALID_CONV_SET_ATTR INVALID_CONV_SHAPE INVALID_GET_ATTR
  INVALID_INFER_SHAPE INVALID_INPUT_DTYPE INVALID_INPUT_FORMAT INVALID_INPUT_SHAPE INVALID_INPUT_TYPE INVALID_MISS_INPUT
  INVALID_ONE_INPUT_SHAPE INVALID_ONE_OUTPUT_SHAPE INVALID_OPS_ATTR_VALUE INVALID_SET_ATTR INVALID_SHAPE
  INVALID_SHAPE_DIM INVALID_SHAPE_SIZE INVALID_STATIC_ENQUE_HEAD INVALID_STREAM_ID INVALID_TBUFID
  INVALID_TWO_INPUT_DTYPE INVALID_TWO_INPUT_SHAPE INVALID_VALUE_PADDING_OUTTOUB INVALID_VALUE_PADDING_UBTOUB
  INVALID_VALUE_VA INVLID_MOUDLE_ID ISP ITERATE_SIZE IdentifyPos If ImplyType InHandler IndexOrder InferFormatContext
  InferFormatFunc InferFormatFuncRegister InferShapeFunc InferShapeFuncRegister InferSymbolShapeContext
  InferValueRangeFunc InferValueRangeFuncRegister InferenceContext InferenceContextPtr InitDump InitKfcClient
  InitShareBufEnd InitShareBufStart InitSocVersion InitV2 InitValueNum InitValueType InnerInferenceContext
  InputExternLayout InputHolder InputPhyPosIsGM InputPhyPosIsL1 InputPhyPosIsUB InputTypeTag Int4Setter Int8 IntZero
  IntegerSequence IntegerSubType Interleave Internal IntriInfo IntrinsicAbility IntrinsicTypeKey Introduction
  IsA2B2Shared IsAFullLoad IsAivTscm IsBFullLoad IsBasic IsBasicBlockEnable IsBasicDataCopySupportedType IsBasicK
  IsBasicM IsBasicN IsBf16NeedRound IsBmmBatchScheduler IsBmmEnableScheduler IsBmmSingleScheduler IsContextType
  IsDataCopyPadSupportedType IsDecompMode IsEnableRelu IsFinite IsFp32Inf IsFp32Nan IsFullStaticTiling IsGlobalTensor
  IsGlobalTensorV IsInf IsInfConfig IsInnerDefaultType IsIntrablock IsKdimReorderLoad IsL0ACache IsL0BCache IsL0Cache
  IsL1BNeedTrans IsLite IsLocalTensor IsLocalTensorType IsMaskNorm IsMxDisableUnitFlag IsNan IsNanConfig
  IsNd2NzSupportedType IsNeedC0Align IsNotSame IsSame IsSameTypeV IsScaleTag IsScaleTransWithInlv IsSharedObj
  IsSplitCubePipe IsSplitVectorPipe IsStaticLayout IsStaticPaddingEnable IsStaticTilingEnable IsSupportB32 IsSupportB4
  IsSupportB8 IsSupportMxFp4 IsSupportMxFp8 IsSupportedPipe IsTQuePositionForVec IsTypeOneOf IsTypeOneOfV IsUseBufId
  IsVecPos ItemFindStatus JitCompileMode KEEP_FP16 KERNEL KERNEL_LOG_INTERNAL KERNEL_LOG_KERNEL_DEBUG
  KERNEL_LOG_KERNEL_ERROR KERNEL_LOG_KERNEL_INFO KERNEL_LOG_KERNEL_WARN KERNEL_TYPE_MAX KEXTENSION_B8 KEXTENSION_HALF
  KFC_C310_SSBUF KFC_L1_RESERVER_SIZE KSTARTPT_B8 KSTARTPT_HALF K_TYPE_AIC K_TYPE_AICORE K_TYPE_AIC_ROLLBACK K_TYPE_AIV
  K_TYPE_AIV_ROLLBACK K_TYPE_MAX K_TYPE_MIX_AIC_MAIN K_TYPE_MIX_AIV_MAIN KernelExtendInfo KernelFuncType
  KernelRunContext KernelRunContextHolder KernelSo KernelStatus KernelType KfcCommClient KfcWorkspace L0AUF_SIZE
  L0BUF_SIZE L0C_BUF_BLOCK_LEN L0C_BUF_BLOCK_NUM L128 L12UBDumpCtrlMessage L1_2_UB_DUMP_CTRL_SIGNAL_DUMP L1_DUMP_UB_SIZE
  L2CacheAlter L2Type L2_CACHE_OFFSET L2_CACHE_OFFSET_MASK LABEL_AND_KEYS LAYERNORM_GRAD_B16_BYTE_SIZE
  LAYERNORM_GRAD_B16_DATA_NUM_PER_BLOCK LAYERNORM_GRAD_B32_BYTE_SIZE LAYERNORM_GRAD_B32_DATA_NUM_PER_BLOCK
  LAYERNORM_GRAD_BETA_B16_BYTE_SIZE LAYERNORM_GRAD_BETA_FOUR_BUF_NUM LAYERNORM_GRAD_BETA_INDEX_BLENGTH
  LAYERNORM_GRAD_BETA_INDEX_HLENGTH LAYERNORM_GRAD_BETA_INDEX_ORIGINALHLENGTH LAYERNORM_GRAD_BETA_INDEX_SLENGTH
  LAYERNORM_GRAD_BETA_ONE_BUF_NUM LAYERNORM_GRAD_BETA_TWO_BUF_NUM LAYERNORM_GRAD_DAVID_BUF_NUM
  LAYERNORM_GRAD_FLOAT_BUF_NUM LAYERNORM_GRAD_HALF_BUF_NUM LAYERNORM_GRAD_ONE_BLOCK_SIZE_OF_FLOAT
  LAYERNORM_GRAD_REUSE_FLOAT_BUF_NUM LAYERNORM_GRAD_THREE_TIMES LAYERNORM_GRAD_TWO_TIMES LEAKY_RELU_MODE_BIT LIBMEDIA
  LIB_MATH_KERNEL_OPERATOR_SILU_INTF LIB_MATH_LOG_TILING_INTF LIB_MATH_ROUND LIB_MATH_XOR_TILING
  LIB_MATH_XOR_TILING_INTF LIB_PAD_KERNEL_OPERATOR_PAD_INTF LIB_REDUCE_MEAN_TILING LIB_REDUCE_MEAN_TILING_INTF
  LIB_REGLU_REGLU_KERNEL_OPERATOR_REGLU_INTF LIB_REGLU_REGLU_TILING_INTF LIB_SOFTMAX_SOFTMAX_TILING_INTF
  LIB_SWISH_SWISH_KERNEL_OPERATOR_SWISH_INTF LOAD_DILATION_FILTER_H LOAD_DILATION_FILTER_W LOAD_FILTER_H LOAD_FILTER_W
  LOAD_K_START_POSITION LOAD_L1_TO_L0A_WINOGRAD_V2 LOAD_M_EXTENSION LOAD_M_START_POSITION LOAD_OUT_TO_DST LOAD_STRIDE_H
  LOG_FUNC_VISIBILITY LP LUTActivation LabelAndKey LayerNormGradBetaTilingTmp LayerNormParams LayoutInternal LeakyRELU
  LibAcosInterface LibAcosTilingInterface LibAcoshTilingInterface LibArithProgressionTilingInterface
  LibAscendDequantTilingInterface LibAscendQuantTilingInterface LibAsinInterface LibAsinTilingInterface
  LibAsinhTilingInterface LibAtanInterface LibAtanTilingInterface LibAtanhTilingInterface LibAxpyInterface
  LibAxpyTilingInterface LibBatchNormInterface LibBatchnormTilingInterface LibBroadcastTilingInterface LibCeilInterface
  LibCeilTilingInterface LibClampInterface LibClampTilingInterface LibConfusionTransposeInterface
  LibConfusionTransposeTilingInterface LibCosInterface LibCosTilingInterface LibCoshTilingInterface
  LibCubeResGroupInterface LibCumsumTilingInterface LibDeepNormInterface LibDeepnormTilingInterface
  LibDequantizeTilingInterface LibDigammaInterface LibDigammaTilinginterface LibErfTilingInterface
  LibErfcTilingInterface LibExpInterface LibExpTilingInterface LibFloorInterface LibFloorTilingInterface
  LibFracTilingInterface LibLayernormGradBetaInterface LibLayernormGradBetaTilingInterface
  LibLayernormGradTilingInterface LibLayernormInterface LibLayernormTilingInterface LibLgammaInterface
  LibLgammaTilingInterface LibLogInterface LibLogSoftMaxTilingIntf LibLogTilingInterface LibMathRoundTilingInterface
  LibMeanInterface LibMeanTilingInterface LibPadTilingInterface LibPowerTilingInterface LibQuantizeTilingInterface
  LibRmsnormInterface LibRmsnormTilingInterface LibRoundInterface LibSigmoidTilingInterface LibSignInterface
  LibSignTilingInterface LibSiluTilingInterface LibSinInterface LibSinTilingInterface LibSinhInterface
  LibSinhTilingInterface LibSumInterface LibSumTilingInterface LibSwigluTilingInterface LibSwishTilingInterface
  LibTanInterface LibTanTilingInterface LibTanhInterface LibTanhTilingInterface LibTilingAntiQuantizeTilingInterface
  LibTilingAscendAntiQuantTilingInterface LibTilingDropoutTilingInterface LibTilingGegluTilingInterface
  LibTilingGeluTilingInterface LibTopKInterface LibTopKTilingInterface LibTruncInterface LibWelfordFinalizeInterface
  LibWelfordFinalizeTilingInterface LibXorInterface ListTensorType LnAlgo LnConfig LnSpecificMode Load2DBitModeParam
  Load3DBitModeParam LoadAlign LoadData2DMxParams LoadData2dTransposeParamsV2 LoadData3DParamsV1
  LoadDataRepeatParamWithStride LoadDataUnzip LoadDataWithStride LoadData_2D LoadData_2D_BitMode LoadData_2D_MX
  LoadData_2D_V2 LoadData_3D LoadData_3D_BitMode LoadDist LoadImageToLocal LoadImageToLocalParams LoadL0A
  LoadL0AForConv2D LoadL0AForConv2DV1 LoadL0AForConv2DV2 LoadL0B LoadL0BForConv2D LoadOneTensorForDtypeT
  LoadTwoTensorForDtypeT LoadUnAlign LoadUnAlignOneTensor LoadUnAlignPre LoadUnzipIndex LocalMemBar Log10Algo
  Log10Config Log10SpecificMode Log2Algo Log2Config Log2SpecificMode LogAlgo LogConfig LogLevel LogSpecificMode
  LogicalAnd LogicalAndConfig LogicalAnds LogicalAndsConfig LogicalNot LogicalNotConfig LogicalOr LogicalOrConfig
  LogicalOrs LogicalOrsConfig LogicalXor LogicalXorConfig LoopMode LoopModeParams MASK_ARRAY_SIZE MASK_BIT_MODE
  MASK_COUNT_MODE MASK_PLACEHOLDER_LIST MATMUL_ALLOW_USING MATMUL_ALLOW_USING_PRIVATE MATMUL_ALLOW_USING_TEMPLATE
  MATMUL_ALLOW_USING_TEMPLATE_PRIVATE MATMUL_CAST_TO_CONST_IMPL MATMUL_CAST_TO_CONST_IMPL_OF
  MATMUL_CAST_TO_CONST_PROXY_OF MATMUL_CAST_TO_IMPL MATMUL_CAST_TO_IMPL_OF MATMUL_CAST_TO_PROXY_OF MATMUL_CONST_CONTEXT
  MATMUL_CONST_PARAM_VAR MATMUL_CONTEXT MATMUL_IMPL_TYPE MATMUL_IMPORT_MODULE MATMUL_IMPORT_MODULE_PRIVATE MATMUL_MODULE
  MATMUL_MODULE_IN_POLICY MATMUL_MODULE_IN_PRIVATE MATMUL_PARAM_VAR MATMUL_POLICY_TEMPLATE MATMUL_PRIVATE_TEMPLATE
  MATMUL_SUPPORT_TYPE MATMUL_UB_TO_UB MATMUL_USE_MODULE MATMUL_USE_MODULE_ON MAXPooling MAX_16BITS_STRIDE
  MAX_8BITS_STRIDE MAX_BITS_NUM MAX_BLOCK_COUNT MAX_BLOCK_LEN MAX_CORE_NUM_V220 MAX_LOAD2D_SID MAX_LOAD2D_START_INDEX
  MAX_LOAD3D_C1_IDX MAX_LOAD3D_CHANNEL_SIZE MAX_LOAD3D_CSIZE MAX_LOAD3D_EXTENSION MAX_LOAD3D_FETCH_FILTER
  MAX_LOAD3D_FILTER MAX_LOAD3D_JUMP_STRIDE MAX_LOAD3D_L1 MAX_LOAD3D_LEFT_TOP MAX_LOAD3D_PAD MAX_LOAD3D_REPEAT_MODE
  MAX_LOAD3D_START_PT MAX_LOAD3D_STRIDE MAX_LOADIMANG_L1_HORSIZE MAX_LOADIMANG_L1_HWSTART MAX_LOADIMANG_L1_SHORRES
  MAX_LOADIMANG_L1_VERSIZE MAX_MEM_UCE_INFO_ARRAY_SIZE MAX_MSG_COUNT MAX_MUTEXID MAX_M_K_N_SIZE MAX_PROPOSAL_MODE_NUM
  MAX_SLICE_SIZE MAX_SORT_ELE_LEN MAX_TBUFID MB MC2_BUFFER_LOCATION MD ME METADEF_FUNC_VISIBILITY MEXTENSION_B8
  MEXTENSION_HALF MINDSPORE MIN_BLOCK_COUNT MIN_BLOCK_NUM MIN_BUFFER_BLOCK_SIZE MIN_LOAD2D_SID MIN_LOAD2D_START_INDEX
  MIN_LOAD3D_C1_IDX MIN_LOAD3D_CHANNEL_SIZE MIN_LOAD3D_CSIZE MIN_LOAD3D_DILATION_FILTER MIN_LOAD3D_EXTENSION
  MIN_LOAD3D_FETCH_FILTER MIN_LOAD3D_FILTER MIN_LOAD3D_JUMP_STRIDE MIN_LOAD3D_L1 MIN_LOAD3D_LEFT_TOP MIN_LOAD3D_PAD
  MIN_LOAD3D_REPEAT_MODE MIN_LOAD3D_REPEAT_TIMES MIN_LOAD3D_START_PT MIN_LOAD3D_STRIDE MIN_LOADIMANG_L1_HORSIZE
  MIN_LOADIMANG_L1_HWSTART MIN_LOADIMANG_L1_PADSIZE MIN_LOADIMANG_L1_SHORRES MIN_LOADIMANG_L1_VERSIZE MIN_M_K_N_SIZE
  MIN_PROPOSAL_MODE_NUM MIN_SORT_ELE_LEN MIN_SORT_REPEAT_TIMES MIX_IN_GROUP_CORE_NUM MIX_TYPE MM_LAYOUT_MODE_BIT MODE0
  MODE1 MODE2 MODID_COMMON MOV_L1_TO_OUT_ALIGN MOV_OUT_TO_UB_ALIGN MOV_UB_TO_OUT_ALIGN MSTARTPT_B8 MSTARTPT_HALF
  MSTX_MASK_COUNT MSTX_MASK_FROM_REG MSTX_MASK_NORM MSTX_TENSOR_AT_GM MSTX_TENSOR_AT_L0A MSTX_TENSOR_AT_L0B
  MSTX_TENSOR_AT_L0C MSTX_TENSOR_AT_L1 MSTX_TENSOR_AT_PRIVATE MSTX_TENSOR_AT_UB MakeCoord MakeFrameLayout
  MakeIntegerSequence MakeIntegerSequenceChecked MakeIntegerSequenceNoChecked MakeMemPtr MakePatternLayout
  MakeQualifiedPair MakeShape MakeStride MakeTensor MarkStamp MaskDist MaskGenWithRegTensor MaskMergeMode MaskPattern
  MaskReg MaskSetter MatMulInfo MatTilingType MatmulApiConfig MatmulClientBase MatmulInputAType MatmulInputBType
  MatmulInputCType MatmulInputScaleAType MatmulInputScaleBType MatmulMode MatmulTypeWithScale MatmulVersion
  MatmulWithScalePolicy MatrixL1Addr MatrixOffset MaxValue MaxsCommon Mc2CcTiling Mc2CcTilingConfig Mc2HcommCfg
  Mc2InitTiling Mc2ServerCfg McgShfMode MdlInitScene MemType MemoryT MemoryType Message MicroAPI MinValue MinsCommon
  MmadBitMode MmadBitModeParams MmadFunc MmadFuncForConv2D MmadMx MmadTrait MmadType Mode_Zeroing_Type Move MoveMask
  MrgSort4 MstxDataCopyDesc MstxDataCopyPadDesc MstxGatherMaskMode MstxMaskMode MstxReportType MstxTensor
  MstxTensorAddressSpace MstxTensorDesc MstxVecBilinearInterpolation MstxVecBinaryDesc MstxVecBrcbDesc
  MstxVecCastDeqDesc MstxVecComplexReduceDesc MstxVecCopy MstxVecDupDesc MstxVecGatherMaskDesc MstxVecReduceDesc
  MstxVecSelDesc MstxVecTranspose MstxVecUnaryDesc MstxVecWrapper MstxVectorMask MulDstAdd MulOverflow Mull MulsCast
  MulsCommon MultiCopyConfig MultiCopyLoopInfo MultiCopyParams MultipliesUnaryLeftFold MurmurHash Mutex MutexID
  MxSplitParams NEAREST_PADDING NEAREST_PADDING_Type NONE_MODE NORMAL_LABEL_SIZE NPU NUM_EIGHT NUM_FORTYEIGHT
  NUM_SIXTEEN NUM_THIRTYTWO NZ2DN NZ2ND NZ2NZ N_BUFFER_33_FACTOR NamedAttrs NamedTensor Nd2NzParamsV2 NdDmaConfig
  NdDmaDci NdDmaLoopInfo NdDmaParams Neg NoConv NoConversion NoPooling NoRELU NoREQ NoRelu NoTailK NoTailM NoTailN
  NodeAttrFeature NodeOpTypeFeature NodeUtils NormInitScene NormalRELU NormalRelu Nz2DnParams ONE_BLK_B1_NUM
  ONE_BLK_B2_NUM ONE_BLK_FP4_NUM ONE_BLOCK_SIZE ONE_CORE_DUMP_SIZE ONE_DUMP_BACKUP_SIZE ONE_GIGABYTE ONE_PARAM_SIZE ONNX
  OOMAddAddrForL2Cache OOMCheckAddrInTensorList OOMCheckTensorListRange OOMInit OP_CHECK_FUNC OP_CT_IMPL_MAIM_VERSION
  OP_IMPL_MAIN_VERSION OP_LOGE_FOR_FILE_OPEN OP_LOGE_FOR_FILE_PARSE OP_LOGE_FOR_FILE_PATH OP_LOGE_FOR_INVALID_CONFIG
  OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON OP_LOGE_FOR_INVALID_GRAPH_NODE
  OP_SUBMOD_NAME OP_WITHOUT_IR_DATATYPE_INFER_RULE OTHER_ERROR OomAddrRange OpAICPUDef OpBinInfo OpBytes OpCheckContext
  OpCheckFuncHelper OpContextBuilderBase OpCreator OpCreatorV2 OpCtImplKernelRegistry OpCtImplRegisterV2
  OpCtImplRegistry OpDefCreator OpDefFactory OpDesc OpDescPtr OpExecuteContext OpExecuteInputExtendIndex
  OpExecuteLaunchContext OpExecuteLaunchInputIndex OpExecuteOptions OpExecuteOutputIndex OpExecutePrepareContext
  OpExecutePrepareInputExtendIndex OpExecutePrepareOutputIndex OpHostCPUDef OpIO OpImplKernelRegistry
  OpImplRegistryHolder OpImplSpaceRegistryImplPtr OpImplSpaceRegistryV2 OpImplSpaceRegistryV2Array
  OpImplSpaceRegistryV2Ptr OpInferDataTypeContextBuilder OpInferShapeContextBuilder OpInferShapeRangeContextBuilder
  OpInfo OpKernelContextBuilder OpKernelLib OpLibRegister OpParamTrunk OpProtoGenerator OpReceiver OpReg
  OpRegistrationData OpSystemRunCfg OpTilingContextBuilder OpTilingParseContextBuilder OpTilingRegistry
  OperatorCreatorRegister OperatorFactory OperatorImplPtr OperatorPtr OpkernelLib1 OppImplVersionTag OppPackageUtils
  OppSoDesc OppSoDescImplPtr OptionalInfosImplPtr Ors OrsCommon OutHandler OverrideStrategy PAGE_SIZE
  PAIR_REDUCE_REPEAT_STRIDE_LEN PAIR_REDUCE_SUM_MERGES PARAM_GENERALIZE_FUNC PASTE PF_LOGD PF_LOGE PF_LOGI PF_LOGW
  PHILOX_COUNTER_SIZE PHILOX_KEY_SIZE PIPE_ID PIPE_LSU1 PIPE_LSU2 PIPE_LSU3 PIPE_MTE4 PIPE_MTE5 PIPE_NUM PIPE_V2
  PLD_BUFFER_SIZE POSTREELU_SCALE_SCALAR_CFGBIT POSTREELU_SCALE_VECTOR_CFGBIT POWER_INT32_BITS POWER_MASK_NUM
  POWER_THREE POWER_TWO PRELU PRERELU_SCALE_SCALAR_CFGBIT PRERELU_SCALE_VECTOR_CFGBIT PROCMGR PROFILING PROF_START_EVENT
  PROF_STOP_EVENT Pack PaddingMode PairReduce PairReduceElem ParamStruct ParseOpToGraphFunc ParseParamByOpFunc
  ParseParamFunc ParseSubgraphFunc ParseSubgraphFuncV2 PassReceiver PassRegistrationData PcieCtrl PhiloxCounter
  PhiloxKey PhiloxRandom PhiloxRandomParams PhyMxScalePosIsGM PhyMxScalePosIsL1 PhyMxScalePosIsUB PhyPosIsL1OrUB
  PingPongRealeaseEvent PingPongReleaseEvent PipeBarrierInternal Placement PlatFormInfosImplPtr PlatFormInfosLite
  PlatFormInfosLiteImplPtr PlatformLabel Pointer PolicyType Pool_t PostLiteral PowerAlgo PowerConfig PowerFParams
  PowerIParams Prelu PrintTlvInfoHead ProcessLock Product ProfMarkEvent Promote ProposalConcat ProposalExtract
  ProposalIntriParams QBUFPOOL_MAX_LEN QBUF_L0A_RESERVED_LEN QBUF_L0B_RESERVED_LEN QBUF_MAX_LEN QBUF_TOTAL_RESERVED_LEN
  QF162B8_POST QF162S16_POST QF162S4_POST QF322HIF8_PRE QF322HIF8_PRE_STOCHASTIC QS162B8_POST QS162S16_POST QS162S4_POST
  QUANTPOST_SCALE_SCALAR_CFGBIT QUANTPOST_SCALE_VECTOR_CFGBIT QUANTPRE_SCALE_SCALAR_CFGBIT QUANTPRE_SCALE_VECTOR_CFGBIT
  QUE_MAX_DEPTH QUE_MAX_EVENT QuantCfgBit QuantMode_post Quantize QuantizeConfig QuantizeParams QuantizePolicy
  QueueBarrier REDUCEV2_MODE_ONE REDUCEV2_MODE_SEVEN REDUCEV2_MODE_THREE REDUCEV2_MODE_TWO
  REGION_PROPOSAL_DATA_SIZE_FLOAT_V220 REGION_PROPOSAL_DATA_SIZE_HALF_V220 REGION_PROPOSAL_DATA_SIZE_V200
  REGION_PROPOSAL_LABEL_POSITION REGION_PROPOSAL_SCORE_POSITION REGION_PROPOSAL_Y1_POSITION
  REGISTER_AUTOMAPPING_SUBGRAPH_IO_INDEX_FUNC REGISTER_CUSTOM_OP REGISTER_CUSTOM_OP_UNIQ REGISTER_CUSTOM_OP_UNIQ_HELPER
  REGISTER_CUSTOM_PASS REGISTER_CUSTOM_PASS_UNIQ REGISTER_CUSTOM_PASS_UNIQ_HELPER REGISTER_OP_LIB REGISTER_OP_LIB_UNIQ
  REGISTER_OP_LIB_UNIQ_HELPER REGISTER_SCOPE_FUSION_PASS REGISTER_SCOPE_FUSION_PASS_UNIQ
  REGISTER_SCOPE_FUSION_PASS_UNIQ_HELPER REG_AUTO_MAPPING_OP REQ REQ16 REQUIRED_ATTR_AscendString REQUIRED_ATTR_Bool
  REQUIRED_ATTR_Bytes REQUIRED_ATTR_Float REQUIRED_ATTR_Int REQUIRED_ATTR_ListAscendString REQUIRED_ATTR_ListBool
  REQUIRED_ATTR_ListFloat REQUIRED_ATTR_ListInt REQUIRED_ATTR_ListListInt REQUIRED_ATTR_ListNamedAttrs
  REQUIRED_ATTR_ListString REQUIRED_ATTR_ListTensor REQUIRED_ATTR_ListType REQUIRED_ATTR_NamedAttrs REQUIRED_ATTR_String
  REQUIRED_ATTR_Tensor REQUIRED_ATTR_Type REUSE_BINARY ROCE ROS RPN_COR_IR RTC RUNTIME ReadBinFile ReciprocalAlgo
  ReciprocalConfig ReduceMode ReduceRepeatParams Reg RegLayout RegTensor RegTrait RegTraitNumOne RegTraitNumTwo
  ReleaseConvertTypes ReleaseMutexID ReluMode ReluMode_t Relu_t ReportInnerErrMsg ReportNopWarning ReportNotSupport
  ReportPredefinedErrMsg ReportUserDefinedErrMsg Req_t ResetCacheThreadLocal ResetCtrlSpr ResetLoopModePara
  ResourceContext RingBufReadInfo RingBufWriteInfo Rint RintConfig RlsBufInternal RoundControl RpSort16 RsqrtAlgo
  RsqrtConfig RuntimeAttrsDef SCALE_PERGROUP_CFGBIT SET_DATA_EXP_ONE SET_DATA_EXP_THREE SET_DATA_EXP_TWO
  SET_DATA_EXP_ZERO SET_VALUE_AscendString SET_VALUE_Bool SET_VALUE_Bytes SET_VALUE_Float SET_VALUE_Int
  SET_VALUE_ListAcendString SET_VALUE_ListAscendString SET_VALUE_ListBool SET_VALUE_ListFloat SET_VALUE_ListInt
  SET_VALUE_ListListInt SET_VALUE_ListNamedAttrs SET_VALUE_ListString SET_VALUE_ListTensor SET_VALUE_ListType
  SET_VALUE_NamedAttrs SET_VALUE_String SET_VALUE_Tensor SET_VALUE_Type SET_VA_REG SET_VA_REG_E0 SET_VA_REG_E0_V210
  SET_VA_REG_E0_V300 SET_VA_REG_E2 SET_VA_REG_E2_V210 SET_VA_REG_E2_V300 SET_VA_REG_E4 SET_VA_REG_E4_V210
  SET_VA_REG_E4_V300 SET_VA_REG_E6 SET_VA_REG_E6_V210 SET_VA_REG_E6_V300 SHAPE_RANGE_LOWER_LIMIT SHARED_CO1_BUFFER_SIZE
  SID_L1_TO_OUT SID_OUT_L1 SID_OUT_L1_BIAS SID_OUT_L1_FILTER SID_OUT_L1_IMAGE SID_OUT_L1_SCALE SID_WEIGHT_LLM_DECODER
  SIMT_ONE_CORE_DUMP_SIZE SINGLE_MSG_SIZE SIS SK_AUTO_SYNC_ALL_IS_END_CONFIG_BIT_OFFSET
  SK_AUTO_SYNC_ALL_IS_VALID_CONFIG_BIT_OFFSET SK_AUTO_SYNC_ALL_SYNC_IDX_CONFIG_BIT_OFFSET
  SK_AUTO_SYNC_ALL_SYNC_TYPE_CONFIG_BIT_OFFSET SK_AUTO_SYNC_ALL_VALID_MAGIC_NUM SK_BIND SK_BIND_NAME_CONCAT
  SK_BIND_NAME_CONCAT_IMPL SLOG SOC_INFO SOC_VERSION_STR SOFTWARE_SPEC SORT_LEN SORT_NUM_THREE SORT_NUM_TWO
  SPLIT_CORE_CUBE SPLIT_CORE_VEC SRC_BURST_LEN_SIZE_ELE SRC_GAP_SIZE_BYTE SSBUF_ADDR STAGE_NUM STD_INT_BINARY_OP
  STRIDE_SIZE_MODE SUPPORTED_PIPE SUPPORT_OUT_OF_BOUND_INDEX SYSID_FWK SYSMONITOR SatMode ScalarNum ScalarRelu
  ScalarToString ScalarType ScalarVar Scope ScopeAttrValue ScopeBaseFeature ScopeBasePass ScopeFeature
  ScopeFusionPassRegistrar ScopeFusionPassRegistry ScopeFusionPatterns ScopeGraph ScopePassManager ScopePattern
  ScopeTree ScopeUtil ScopesResult SelectCommon SetAippFunctions SetAippFunctionsImpl0 SetAippFunctionsImpl1
  SetAippFunctionsImpl18 SetAippFunctionsImpl19 SetAippFunctionsImpl2 SetAippFunctionsImpl20 SetAippFunctionsImpl21
  SetAippFunctionsImpl22 SetAippFunctionsImpl3 SetAippFunctionsImpl4 SetAippFunctionsImpl5 SetAippFunctionsImpl6
  SetAippFunctionsImpl7 SetAippFunctionsImpl8 SetAippFunctionsImpl9 SetArgInfoList SetBitOn SetCastOverflowMode
  SetCcTilingV2 SetCommBlockNum SetCommEngine SetConstData SetConstDataWithBF16 SetConstDataWithFloat16 SetDilation
  SetDumpWorkSpacePtr SetEleSrcPara SetFMatrixBitModeParams SetFlagInternal SetFmatrixBitMode SetGCoreType SetGradOutput
  SetGradOutputShape SetGradOutputType SetGroups SetHcclContext SetIndexMatrix SetInputShape SetInputStartPosition
  SetInputType SetLoadDataRepeatWithStride SetLoopModePara SetLreluMode SetModelBiasTensor SetModelDeqTensor
  SetModelGatherbSrc0Tensor SetModelScatterDst0Tensor SetOrgInputShape SetOrgWeightShape SetOutputPadding SetOutputType
  SetQueueNum SetSaturationStrategy SetScalarCacheMode SetSingleOutputShape SetSingleWeightShape SetStartPosition
  SetStoreAtomicConfig SetSysWorkSpace SetSysWorkSpacePtr SetUnzipCompressedLen SetVbiSrc0Param SetWaitFlagMte1ToM
  SetWeight SetWeightShape SetWeightType ShapeAndType ShapeInfoParams ShiftLefts ShiftRights ShmMemT SidOutSMMU Simt
  SimtDumpMeta SinAlgo SinConfig SinCos SinCosConfig SinkTilingFunc Size SkSystemArgs SkipTlvInfo SknlKernelMap
  SknlMapInfo SoCInfo SocInfoKey SoftwareSpec SoftwareSpecKey SpecialPurposeReg SplitMMatmulPolicy SplitNMatmulPolicy
  SplitParams SpmInfo SqrtAlgo SqrtConfig SqrtSpecificMode Squeeze StaticLayoutSize Status StoreAlign StoreDist
  StoreMode StoreOneTensorForDtypeT StoreUnAlign StoreUnAlignOneTensor StoreUnAlignPost StrInfo StreamInfo
  StreamPassContext StringHead StructSizeInfoBase SubC SubgraphBuilder Subs SubsCommon SuperKernel
  SuperKernelAutoSyncAllDcciBarrier SupportMXFP8 SymbolOverrideAdd SymbolOverrideAnd SymbolOverrideCompare
  SymbolOverrideDiv SymbolOverrideMul SymbolOverrideOr SymbolOverrideSub SyncAllConfig SyncCubeWithVec SyncResInfo
  SyncResType TBE TBEPluginManager TBufHandleAux TBufId TBufState TBufType TDT TEEOS TEFUSION TENSORFLOW
  TENSOR_SCALAR_FLOAT_POWER_FACTOR TENSOR_SCALAR_HALF_POWER_FACTOR TENSOR_SCALAR_INT_POWER_FACTOR
  TENSOR_TENSOR_FLOAT_POWER_FACTOR TENSOR_TENSOR_HALF_POWER_FACTOR TENSOR_TENSOR_INT_POWER_FACTOR TEventPool
  THREE_OF_STACK_BUFFER TILING_KEY_ARGS_CONCAT TILING_KEY_ARGS_CONCAT_IMPL TILING_KEY_ARG_COUNT
  TILING_KEY_ARG_COUNT_IMPL TILING_KEY_INDEX_INOUT_1 TILING_KEY_INDEX_INOUT_2 TILING_KEY_INDEX_INOUT_3
  TILING_KEY_INDEX_INOUT_4 TILING_KEY_INDEX_INOUT_5 TILING_KEY_INDEX_INOUT_6 TILING_KEY_INDEX_INOUT_7
  TILING_KEY_INDEX_INOUT_8 TILING_KEY_LIST_INOUT TILING_KEY_LIST_INOUT_IMPL TILING_KEY_VAR TILING_STRUCT_SECTION_INIT
  TILING_STRUCT_SECTION_INIT_BASE TOTAL_SOC_COUNT TPIPE_MAX_TYPE TPRT TPipeBase TPipeBufPool TS TSCM_BUFID_MAX TSDUMP
  TSYNC TShapeType TShareBuf TUNE TWO_BLK_SIZE TWO_DIM_DEPTH TWO_HUNDRED_FIFTY_TWO_REPEAT
  TWO_HUNDRED_FIFTY_TWO_REPEAT_BYTE_SIZE TWO_OF_STACK_BUFFER TWO_TIMES TanhAlgo TanhConfig TanhParams Te
  TensorAddrManager TensorAddress TensorData TensorDescInfo TensorFlowModelParser TensorOperateType TensorV2
  TensorVersion TensorWriteFile Test TilingDataConstructor TilingDataStructBase TilingDeclareParams TilingFunc
  TilingPolicy TilingSelectParams TimeStampId ToCacheModeEnum TopKAlgo TopKConfig TopKOrder Tp TraceId TransUBAddr
  TransformApply TransformParams Truncate TupleApply TypeFromId UB_ADDR UCE_INFO_RESERVED_SIZE UDF UFMode0 UFMode2
  UFMode3 UINT32 UINT_64_HIGHEST_BIT_MASK UINT_64_MAX UNKNOWN_RANK UNKNOWN_SHAPE USER_GE_LOGE USER_GE_LOGI USER_GE_LOGW
  USE_ISA_INS USE_SSBUF USE_WORKSPACE UnPack UnalignReg UnalignRegForLoad UnalignRegForStore UnitFlag UnknowShapeOpType
  Unsqueeze UpdateMask UseAltBufId UseBufIdSync UserDefined Utils VA0_Type VA1_Type VA2_Type VA3_Type VALUE_SET_GET_DEC
  VAL_PAIR VAL_START VAR_UNUSED VAReg0 VAReg1 VAReg2 VAReg3 VA_ARGS_IS_EMPTY VA_ARG_NUM VA_SET VA_VAL_SET
  VECTOR_CORE_INTRINSIC_DTYPE_MAP VECTOR_CORE_MEMORY_RATES VECTOR_CORE_SPEC VECTOR_INNER_ERROR VECTOR_QUANT_MODE
  VECTOR_QUANT_MODE_L1 VECTOR_REG_WIDTH VECTOR_REG_WIDTH_2XVL VERIFY_FUNC_REG VERSION VF_CALL VNCHWCONV VQF162B8_POST
  VQF162S16_POST VQF162S4_POST VQF322HIF8_PRE VQF322HIF8_PRE_STOCHASTIC VQS162B8_POST VQS162S16_POST VQS162S4_POST VREQ
  VREQ16 VSEL_mode_t VSPR_t VectorCoreMemoryRates VectorCoreMemoryRatesKey VectorCoreSpec VectorCoreSpecKey VectorRelu
  VerifyFunc VerifyFuncRegister VersionKey ViewEngine ViewErrorCode WEAK_SYMBOL WHEN_CALL WORKSPACE_PARAM_OFFSET W_3 W_5
  WaitFlagInternal Where WrapperFrom WriteBackOverflow _ASCENDC_HAS_BISHENG_COMPILER __aicpu__ __biasbuf__ __callee__
  __check_sync_alias__ __launch_bounds__ __simd_callee__ __simd_vf__ __simt_callee__ __simt_vf__ __sk__ __ssbuf__
  _aclCreateScalar _aclCreateTensor _aclCreateTensorList _aclDestroyScalar _aclDestroyTensor _aclDestroyTensorList
  aclAppLog aclCANNPackageName aclCANNPackageVersion aclCannAttr aclCreateDataBuffer aclCreateTensorDesc aclDataBuffer
  aclDestroyDataBuffer aclDestroyTensorDesc aclFinalizeCallbackRegister aclFinalizeCallbackUnRegister
  aclFinalizeReference aclGetCannAttribute aclGetCannAttributeList aclGetDataBufferAddr aclGetDataBufferSize
  aclGetDataBufferSizeV2 aclGetTensorDescAddress aclGetTensorDescByIndex aclGetTensorDescDim aclGetTensorDescDimRange
  aclGetTensorDescDimV2 aclGetTensorDescElementCount aclGetTensorDescFormat aclGetTensorDescName aclGetTensorDescNumDims
  aclGetTensorDescSize aclGetTensorDescType aclInitCallbackRegister aclInitCallbackUnRegister aclLogLevel aclMemType
  aclRegisterCallbackType aclSetTensorConst aclSetTensorDescName aclSetTensorDynamicInput aclSetTensorFormat
  aclSetTensorOriginFormat aclSetTensorOriginShape aclSetTensorPlaceMent aclSetTensorShape aclSetTensorShapeRange
  aclSetTensorStorageFormat aclSetTensorStorageShape aclSetTensorValueRange aclSysParamOpt aclTensorDesc
  aclTransTensorDescFormat aclUpdateDataBuffer aclmdlRIAbort aclmdlRIAddCondTask aclmdlRIBindStream aclmdlRIBuildBegin
  aclmdlRIBuildEnd aclmdlRICaptureGetInfo aclmdlRICaptureStatus aclmdlRICaptureTaskGrpBegin aclmdlRICaptureTaskGrpEnd
  aclmdlRICaptureTaskUpdateBegin aclmdlRICaptureTaskUpdateEnd aclmdlRICaptureThreadExchangeMode
  aclmdlRICaptureToModelRIBegin aclmdlRICondHandle aclmdlRICondHandleCreate aclmdlRICondHandleFlag
  aclmdlRICondHandleGetCondPtr aclmdlRICondTaskParams aclmdlRICondTaskType aclmdlRIDebugPrint
  aclmdlRIDestroyRegisterCallback aclmdlRIDestroyUnregisterCallback aclmdlRIEndTask aclmdlRIEventRecordTaskParams
  aclmdlRIEventResetTaskParams aclmdlRIEventWaitTaskParams aclmdlRIExecute aclmdlRIGetId aclmdlRIGetName
  aclmdlRIGetStreams aclmdlRIGetTasksByStream aclmdlRIKernelTaskGetAttribute aclmdlRIKernelTaskParams aclmdlRISetName
  aclmdlRITask aclmdlRITaskDisable aclmdlRITaskGetParams aclmdlRITaskGetSeqId aclmdlRITaskGetType aclmdlRITaskParams
  aclmdlRITaskSetParams aclmdlRITaskType aclmdlRIUnbindStream aclmdlRIUpdate aclmdlRIValueWaitTaskParams
  aclmdlRIValueWriteTaskParams aclrtActiveStream aclrtAicAivTaskUpdateAttr aclrtAicoreErrorType aclrtAllocBuf
  aclrtAllocator aclrtAllocatorAddr aclrtAllocatorBlock aclrtAllocatorDesc aclrtAppendBufChain aclrtAtomicOperation
  aclrtAtomicOperationCapability aclrtBarrierCmoInfo aclrtBarrierTaskInfo aclrtBinary aclrtBinaryGetDevAddress
  aclrtBinaryGetFunctionByEntry aclrtBinaryGetGlobal aclrtBinaryLoad aclrtBinaryLoadFromData aclrtBinaryLoadOption
  aclrtBinaryLoadOptionType aclrtBinaryLoadOptionValue aclrtBinaryLoadOptions aclrtBinarySetExceptionCallback
  aclrtCacheLastTaskExtendInfo aclrtCacheLastTaskOpInfo aclrtCallbackBlockType aclrtCheckArchCompatibility
  aclrtCheckMemType aclrtCmoAsync aclrtCmoAsyncWithBarrier aclrtCmoAsyncWithDesc aclrtCmoGetDescSize aclrtCmoSetDesc
  aclrtCmoType aclrtCmoWaitBarrier aclrtCntNotify aclrtCntNotifyCreate aclrtCntNotifyDestroy aclrtCntNotifyGetId
  aclrtCntNotifyRecord aclrtCntNotifyRecordInfo aclrtCntNotifyRecordMode aclrtCntNotifyReset aclrtCntNotifyWaitInfo
  aclrtCntNotifyWaitMode aclrtCntNotifyWaitWithTimeout aclrtCompareDataType aclrtCondition aclrtCopyBufRef
  aclrtCreateBinary aclrtCreateGroupInfo aclrtCreateLabel aclrtCreateLabelList aclrtCreateNotify
  aclrtCreateStreamConfigHandle aclrtCreateStreamV2 aclrtCtxGetFloatOverflowAddr aclrtCtxGetSysParamOpt
  aclrtCtxSetSysParamOpt aclrtDestroyBinary aclrtDestroyGroupInfo aclrtDestroyLabel aclrtDestroyLabelList
  aclrtDestroyNotify aclrtDestroyStreamConfigHandle aclrtDevFeatureType aclrtDevResLimitType aclrtDeviceCanAccessPeer
  aclrtDeviceDisablePeerAccess aclrtDeviceEnablePeerAccess aclrtDeviceGetBareTgid aclrtDeviceGetByPCIBusId
  aclrtDeviceGetHostAtomicCapabilities aclrtDeviceGetLimit aclrtDeviceGetP2PAtomicCapabilities aclrtDeviceGetPCIBusId
  aclrtDeviceGetStreamPriorityRange aclrtDeviceGetUuid aclrtDeviceL2CacheFlush aclrtDeviceLimit
  aclrtDevicePeerAccessStatus aclrtDeviceSetLimit aclrtDeviceState aclrtDeviceStatus aclrtDeviceTaskAbort
  aclrtDeviceTaskAbortStage aclrtDropoutBitmaskInfo aclrtDrvMemHandle aclrtEngineType aclrtErrorInfo
  aclrtErrorInfoDetail aclrtErrorType aclrtEventStatus aclrtEventWaitStatus aclrtExceptionInfo
  aclrtExceptionInfoCallbackRegister aclrtExceptionInfoCallbackUnregister aclrtFloatOverflowMode aclrtFreeBuf
  aclrtFreeHostWithDevSync aclrtFreePhysical aclrtFreeWithDevSync aclrtFuncAttribute
  aclrtFunctionGetAvailDynUbufPerBlock aclrtFunctionGetBinary aclrtFunctionGetParamCount aclrtFunctionGetParamInfo
  aclrtGetAllGroupInfo aclrtGetArgsFromExceptionInfo aclrtGetBufChainNum aclrtGetBufData aclrtGetBufDataLen
  aclrtGetBufFromChain aclrtGetBufUserData aclrtGetDeviceCapability aclrtGetDeviceIdFromExceptionInfo
  aclrtGetDeviceResLimit aclrtGetDeviceSatMode aclrtGetDeviceUtilizationRate aclrtGetDevicesTopo
  aclrtGetErrorCodeFromExceptionInfo aclrtGetErrorVerbose aclrtGetEventAvailNum aclrtGetEventId
  aclrtGetFloatOverflowStatus aclrtGetFuncBySymbol aclrtGetFuncHandleFromExceptionInfo aclrtGetFunctionAddr
  aclrtGetFunctionAttribute aclrtGetFunctionName aclrtGetFunctionSize aclrtGetGroupCount aclrtGetGroupInfoDetail
  aclrtGetHardwareSyncAddr aclrtGetLogicDevIdByPhyDevId aclrtGetLogicDevIdByUserDevId aclrtGetMemInfo aclrtGetMemUceInfo
  aclrtGetMemUsageInfo aclrtGetMemcpyDescSize aclrtGetNotifyId aclrtGetOpExecuteTimeout aclrtGetOpTimeOutInterval
  aclrtGetOverflowStatus aclrtGetPhyDevIdByLogicDevId aclrtGetPhyDevIdByUserDevId aclrtGetPrimaryCtxState
  aclrtGetResInCurrentThread aclrtGetStreamAttribute aclrtGetStreamAvailableNum aclrtGetStreamIdFromExceptionInfo
  aclrtGetStreamOverflowSwitch aclrtGetStreamResLimit aclrtGetSymbolAddress aclrtGetSymbolSize aclrtGetSysParamOpt
  aclrtGetTaskIdFromExceptionInfo aclrtGetThreadIdFromExceptionInfo aclrtGetThreadLastTaskId
  aclrtGetUserDevIdByLogicDevId aclrtGetUserDevIdByPhyDevId aclrtGetVersion aclrtGroupAttr aclrtGroupInfo aclrtHacType
  aclrtHostGetDevicePointer aclrtHostMemMapCapabilities aclrtHostMemMapCapability aclrtHostRegister
  aclrtHostRegisterType aclrtHostRegisterV2 aclrtHostUnregister aclrtIpcEventHandle aclrtIpcGetEventHandle
  aclrtIpcMemAttrType aclrtIpcMemClose aclrtIpcMemGetExportKey aclrtIpcMemImportByKey aclrtIpcMemImportPidInterServer
  aclrtIpcMemSetAttr aclrtIpcMemSetImportPid aclrtIpcOpenEventHandle aclrtKernelArgsAppendPlaceHolder
  aclrtKernelArgsGetHandleMemSize aclrtKernelArgsGetMemSize aclrtKernelArgsGetPlaceHolderBuffer
  aclrtKernelArgsInitByUserMem aclrtKernelType aclrtLabel aclrtLabelList aclrtLaunchCallback aclrtLaunchKernel
  aclrtLaunchKernelAttr aclrtLaunchKernelAttrId aclrtLaunchKernelAttrValue aclrtLaunchKernelCfg aclrtLaunchKernelV2
  aclrtLaunchKernelWithArgsArray aclrtLaunchKernelWithHostArgs aclrtLaunchSIMTKernelWithArgsArray
  aclrtLaunchSIMTKernelWithHostArgs aclrtMallocAttrType aclrtMallocAttrValue aclrtMallocAttribute aclrtMallocConfig
  aclrtMallocForTaskScheduler aclrtMallocHostWithCfg aclrtMallocPhysical aclrtMallocWithCfg aclrtMapMem aclrtMbuf
  aclrtMemAccessDesc aclrtMemAccessFlags aclrtMemAllocManaged aclrtMemAllocationType aclrtMemAttr
  aclrtMemExportToShareableHandle aclrtMemExportToShareableHandleV2 aclrtMemFabricHandle aclrtMemFlush aclrtMemGetAccess
  aclrtMemGetAddressRange aclrtMemGetAllocationGranularity aclrtMemGetAllocationPropertiesFromHandle
  aclrtMemGranularityOptions aclrtMemHandleType aclrtMemImportFromShareableHandle aclrtMemImportFromShareableHandleV2
  aclrtMemInvalidate aclrtMemLinkType aclrtMemLocation aclrtMemLocationType aclrtMemManagedAdvise
  aclrtMemManagedAdviseType aclrtMemManagedGetAttr aclrtMemManagedGetAttrs aclrtMemManagedLocation
  aclrtMemManagedLocationType aclrtMemManagedPrefetchAsync aclrtMemManagedPrefetchBatchAsync
  aclrtMemManagedRangeAttribute aclrtMemMapNoAccess aclrtMemMapSelectedLink aclrtMemMapSetLink aclrtMemP2PMap
  aclrtMemRetainAllocationHandle aclrtMemSetAccess aclrtMemSetPidToShareableHandle aclrtMemSetPidToShareableHandleV2
  aclrtMemSharedHandleType aclrtMemUceInfo aclrtMemUceInfoArray aclrtMemUceRepair aclrtMemUsageInfo
  aclrtMemcpyAsyncWithCondition aclrtMemcpyAsyncWithDesc aclrtMemcpyAsyncWithOffset aclrtMemcpyBatch
  aclrtMemcpyBatchAsync aclrtMemcpyBatchAsyncV2 aclrtMemcpyBatchAttr aclrtMemcpyBatchV2 aclrtMemcpyFromSymbol
  aclrtMemcpyFromSymbolAsync aclrtMemcpyToSymbol aclrtMemcpyToSymbolAsync aclrtMemsetD32 aclrtMemsetD32Async
  aclrtNormalDisInfo aclrtNotify aclrtNotifyBatchReset aclrtNotifyGetExportKey aclrtNotifyImportByKey
  aclrtNotifySetImportPid aclrtNotifySetImportPidInterServer aclrtNpuClearFloatOverFlowStatus
  aclrtNpuGetFloatOverFlowStatus aclrtPersistentTaskClean aclrtPhysicalMemProp aclrtPlaceHolderInfo
  aclrtPointerGetAttributes aclrtProcessHostFunc aclrtProcessReport aclrtProcessState aclrtProfTrace aclrtPtrAttributes
  aclrtQueryDeviceStatus aclrtQueryEvent aclrtQueryEventWaitStatus aclrtRandomNumAsync aclrtRandomNumFuncParaInfo
  aclrtRandomNumFuncType aclrtRandomNumTaskInfo aclrtRandomParaInfo aclrtRandomTaskUpdateAttr aclrtRecordEventWithFlag
  aclrtRecordNotify aclrtReduceAsync aclrtReduceKind aclrtRegDeviceStateCallback aclrtRegStreamStateCallback
  aclrtRegisterCpuFunc aclrtReleaseMemAddress aclrtRepairError aclrtReserveMemAddress aclrtReserveMemAddressNoUCMemory
  aclrtResetDeviceResLimit aclrtResetFloatOverflowStatus aclrtResetOverflowStatus aclrtResetStreamResLimit
  aclrtServerPid aclrtSetBufDataLen aclrtSetBufUserData aclrtSetDeviceResLimit aclrtSetDeviceSatMode
  aclrtSetDeviceTaskAbortCallback aclrtSetExceptionInfoCallback aclrtSetGroup aclrtSetLabel aclrtSetMemcpyDesc
  aclrtSetOpExecuteTimeOut aclrtSetOpExecuteTimeOutV2 aclrtSetOpExecuteTimeOutWithMs aclrtSetOpWaitTimeout
  aclrtSetStreamAttribute aclrtSetStreamConfigOpt aclrtSetStreamOverflowSwitch aclrtSetStreamResLimit
  aclrtSetSysParamOpt aclrtSetTsDevice aclrtSnapShotBackupArgs aclrtSnapShotCallbackRegister
  aclrtSnapShotCallbackUnregister aclrtSnapShotProcessBackup aclrtSnapShotProcessLock aclrtSnapShotProcessRestore
  aclrtSnapShotProcessUnlock aclrtSnapShotRestoreArgs aclrtSnapShotStage aclrtStreamAbort aclrtStreamAttr
  aclrtStreamAttrValue aclrtStreamConfigAttr aclrtStreamConfigHandle aclrtStreamGetFlags aclrtStreamGetPriority
  aclrtStreamState aclrtStreamStop aclrtStreamWaitEventWithFlag aclrtStreamWaitEventWithTimeout aclrtSubscribeHostFunc
  aclrtSubscribeReport aclrtSwitchLabelByIndex aclrtSwitchStream aclrtTaskGrp aclrtTaskUpdateAsync aclrtTaskUpdateInfo
  aclrtTimeoutUs aclrtTsId aclrtUnSubscribeHostFunc aclrtUnSubscribeReport aclrtUniformDisInfo aclrtUnmapMem
  aclrtUnuseStreamResInCurrentThread aclrtUpdateTaskAttrId aclrtUpdateTaskAttrVal aclrtUseStreamResInCurrentThread
  aclrtUtilizationExtendInfo aclrtUtilizationInfo aclrtUuid aclrtValueWait aclrtValueWrite aclrtWaitAndResetNotify
  add_const_t add_cv_t add_lvalue_reference_t add_pointer_t add_rvalue_reference_t add_volatile_t atomic_op_t
  atomic_type_t b16 b32 bfloat16x2_t bisheng bm_t castTrait castTraitB162B32 castTraitB162Int8 castTraitB322B16
  castTraitB322Int16 castTraitB322Int32 cce ceil ceil_align ceil_division check class_name clear_overflow_status clock
  complex128 complex32 complex64 conditional_impl context_ascendc copy_cbuf_to_bt copy_cbuf_to_fbuf copy_cbuf_to_gm
  copy_gm_to_cbuf copy_gm_to_cbuf_multi_nd2nz_b16 copy_gm_to_cbuf_multi_nd2nz_b32s copy_gm_to_cbuf_multi_nd2nz_b8
  copy_matrix_cbuf_to_cc copy_matrix_cc_to_cbuf copy_matrix_cc_to_gm cos create_ca_matrix create_ca_matrix_bf16
  create_cb_matrix create_cb_matrix_bf16 create_cbuf_matrix create_cbuf_matrix_bf16 csize_t defaultAtanConfig
  defaultBufIDSize defaultCosConfig defaultErfConfig defaultGahterMaskMode defaultGatherMaskMode defaultSinConfig dim3
  divide domi domiTensorFormat_t even0_7_t exp f16 f32 fallback falseType fix_matrix_cc_to_cbuf_dualout
  fix_matrix_cc_to_cbufubuf_dualout fix_winograd_cc_to_cbuf_dualout float2 float4 float4_e1m2x2_t float4_e2m1x2_t
  float8_e4m3_t float8_e4m3x2_t float8_e5m2_t float8_e5m2x2_t float8_e8m0_t floatSortedDataSize floor fmix
  forward_as_tuple fp4x2_e1m2_t fp4x2_e2m1_t fp8_e4m3fn_t fp8_e5m2_t fp8_e8m0_t fscanf_s fwscanf_s gCO1Config gCO1Que
  gCO1QueType gert_TilingContextBuilder_SetDeterministicLevel gert_TilingContextBuilder_SetSimtBlockDim
  gert_TilingContextBuilder_SetSimtGridDim get_arch_ver get_condition_flag get_coreid get_ffts_base_addr get_fpc
  get_icache_prl_st get_l2_in_main get_l2_vaddr_base get_lpcnt get_overflow_status get_para_base get_pc
  get_st_atomic_cfg get_stack_phy_base get_status get_thread_dim get_thread_id get_vms4_sr gets_s google gridDim half2
  halfSortedDataSize hash hifloat4x2_t hifloat8_t hifloat8x2_t icache_preload ignore ignore_t img2colv2_cbuf_to_ca
  img2colv2_cbuf_to_ca_s4 img2colv2_cbuf_to_cb img2colv2_cbuf_to_ub impl_mode int1b_t int2b_t int4x2_t integer_sub_type
  isMxMatmul isNormDisableScheduler isNormEnableScheduler is_array_v is_base_of_v is_const_v is_constant is_function_v
  is_lvalue_reference_v is_one_of_value is_one_of_value_v is_reference_v is_rvalue_reference_v is_same_uncvref
  is_union_v is_void_v isfinite isinf isnan kBitNumOfOneByte kBitThreeBytes kDefaultMultiCopyConfig kDefaultNdDmaConfig
  kFreeTensor kFusionDisableIndex kGetTensorAddress kInput kInputFromFusionScope kInvalid kMaxNameLength kOutput
  kOutputToFusionScope kPlacementDevice kPlacementEnd kPlacementHost kPlusShareCount kScopeInvalidType
  kScopeToMultiNodes kTensorOperateType kTensorPlacementEnd kTensorV1 kTensorV2 l2_in_main l2_vaddr_base ldva
  load_cbuf_to_ca load_cbuf_to_ca_s4 load_cbuf_to_ca_transpose load_cbuf_to_cb load_cbuf_to_cb_s4 load_cbuf_to_cb_sp
  load_cbuf_to_cb_transpose load_cbuf_to_cb_transpose_s4 load_gm_to_ca load_gm_to_cb load_gm_to_cbuf load_image_to_cbuf
  log10 mad_s4 mad_sp make_index_sequence_helper mem_t memcpy_sOptAsm memcpy_sOptTc memcpy_sp memset_sOptAsm
  memset_sOptTc memset_sp metrics_prof_start metrics_prof_stop mx_fp8_e4m3_t mx_fp8_e5m2_t mx_fp8_e8m0_t nddma_desc
  nesting_depth nesting_depth_v pow protobuf remove_const_t remove_extent_t remove_pointer_t remove_volatile_t rtStream
  s32 scanf_s set_aipp_spr_0 set_aipp_spr_1 set_aipp_spr_10 set_aipp_spr_11 set_aipp_spr_12 set_aipp_spr_13
  set_aipp_spr_14 set_aipp_spr_15 set_aipp_spr_16 set_aipp_spr_17 set_aipp_spr_18 set_aipp_spr_19 set_aipp_spr_2
  set_aipp_spr_20 set_aipp_spr_21 set_aipp_spr_22 set_aipp_spr_23 set_aipp_spr_24 set_aipp_spr_3 set_aipp_spr_4
  set_aipp_spr_5 set_aipp_spr_6 set_aipp_spr_7 set_aipp_spr_8 set_aipp_spr_9 set_condition_flag set_data_exp_0
  set_data_exp_1 set_data_exp_2 set_data_exp_3 set_fmatrix set_fmatrix_b set_fpc set_l0_set_value_bf16
  set_l0_set_value_h set_l0a_2d set_l0b_2d set_l1_2d set_l1_3d_size set_l3d_rpt set_lpcnt set_lrelu_alpha set_nd_para
  set_padding set_pcie_rd_ctrl set_quant_pre set_st_atomic_cfg sin snprintf_truncated_s sscanf_s st_atomic std_utils
  strcat_sp strcpy_error strcpy_sp strncat_s strncat_sp strncpy_error strncpy_sp strtok_s sub_block_idx swprintf_s
  swscanf_s tagDomiTensorFormat tag_ai_core_memory_rates tag_ai_core_spec tag_cpu_cache tag_optional_info
  tag_platform_info tag_so_c_info tag_software_spec tag_str_info tag_vector_core_memory_rates tag_vector_core_spec tan
  tanh threadIdx trueType tuple_constraints tuple_sequence tuple_static_assert uint1b_t uint2b_t uint3b_t uint4b_t
  ulong_2 unit_flag_t unwrap_decay_t unwrap_refwrapper using_deprecated_header_h va_args_get va_args_num vaadd
  vector_address vector_align vector_bf16 vector_bit_t vector_bool vector_f16 vector_f32 vector_s16 vector_s32
  vector_s64 vector_s8 vector_u16 vector_u32 vector_u64 vector_u8 vfscanf_s vfwscanf_s viou vmergech voidT vpart_t vrpac
  vscanf_s vscatter vsnprintf_truncated_s vsprintf_s vsscanf_s vswprintf_s vswscanf_s vtype_t vwscanf_s w_size_t
  warpSize wcscat_s wcscpy_s wcsncat_s wcsncpy_s wcstok_s wmemcpy_s wmemmove_s wscanf_s
