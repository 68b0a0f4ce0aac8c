"""Words that the identifiers made from an operator's name would collide with.

They were found by compiling each identifier of the headers of CANN 8.1, 8.5 and 9.1, and of the model, in the place of
ours. The device compiler's own headers and the build's Python were read. The C library's functions are not among them:
the toolkit's own kernels are called `abs`, `pow` and `sqrt`.
"""

from __future__ import annotations

import errno
import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The build makes the entry's name a macro before any header is read, and the name of a Python function.
_ENTRIES = (
    # The language, the compiler and the C library.
    _words(
        """assert defined errno final i386 linux main offsetof override std stderr stdin stdout typeof unix
        aligned always_inline annotate deprecated format noinline noreturn overloadable packed section used weak"""
    )
    # The device compiler.
    | _words(
        """aicore bisheng block_idx block_num cce debug_assert detail dim3 get_imm host l2_in_main l2_vaddr_base vnopxn
        check_sync_alias copy_value device_immutable ext_vector_type in_pipe inout_pipe no_specialization out_pipe
        sync_alias sync_in sync_noalias sync_out"""
    )
    # The kernel's headers, and the wrapper that calls the entry.
    | _words(
        """ascendc_assert b16 b32 b8 bfloat16 bhalf2 check conditional dec e0 e2 e4 e6 f05 f07 f1 f15 f16 f2 f3 f32 f58
        ffts_addr float16 fmix fn05 fn1 fn2 fn3 g_gm_overflow_check g_super_kernel_early_start_config half hifloat8 i16
        i2 i4 i6 i7 impl_mode inc integer_sub_type is_layout is_layout_v likely nesting_depth nesting_depth_v params007
        params0715 params153 params58 s32 s8 sk sub_block_idx t0 t01 t12 t4 t5 tiling tuple_sequence type unlikely value
        workspace"""
    )
    # Our own namespaces.
    | _words("box_gather box_operand box_reducer op_stages op_tiles opgen_model")
    # The Python that compiles a kernel.
    | _words(
        """add_dtype_fmt_option_single check_op_cap check_supported compile_op enumerate get_code_channel
        get_current_build_config get_dtype_fmt_options get_kernel_source get_op_specific_info get_op_support_info
        get_shortsoc_compile_option get_soc_spec get_src_file_from_dict isinstance json len list locals
        op_select_format os para_check re set shutil tbe_register tuple"""
    )
)
_ENTRY_TYPES = re.compile(
    r"""\w+_t | (u?(char|short|int|long|longlong)|float|half)[1-4] | float[48]_e\dm\d | cce_\w+
    | w?vector_(address|align|align_data|bool|(b?f|hif|s|u)\d\w*)""",
    re.VERBOSE,
)
_KERNEL_CLASSES = _words("KernelFuncType KernelMetaType KernelMode KernelPrintLock KernelRaise KernelType")

# The toolkit takes an operator's type from the name of its class, so these cannot be worked around.
_TYPES = {
    "its OpDef uses": _words(
        """AICore Attr AttrDataType CommentSection DYNAMIC DependScope FollowType FormatCheckOption FormatMatchMode
        HcclServerType IGNORE InitValueNum InitValueType Input ItemFindStatus OPTIONAL OpAICPUDef OpAICoreConfig
        OpAICoreDef OpAttrDef OpDef OpDefCreator OpDefFactory OpDefFuncPtr OpHostCPUDef OpMC2Def OpParamDef Option
        Output REQUIRED ScalarNum ScalarType ScalarVar SetInferDataType SetInferShape SetInferShapeRange VIRTUAL"""
    ),
    "its graph prototype uses": _words(
        """AscendString ConvertToAscendString N OpBool OpFloat OpInt OpListBool OpListFloat OpListInt OpListListInt
        OpReg OpString Operator OperatorCreatorRegister TensorDesc TensorType"""
    ),
    "its headers define as a macro": frozenset(name for name in dir(errno) if name.isupper())
    | _words(
        """ATTR BUFSIZ CSIGNAL DATATYPE EHWPOISON EOF EOK GRAPH INFINITY INPUT MAXFLOAT NAN NFDBITS NULL OUTPUT PASTE
        SNAN SNANF SNANF128 SNANF32 SNANF32X SNANF64 SNANF64X SNANL WCONTINUED WEOF WEXITED WEXITSTATUS WIFCONTINUED
        WIFEXITED WIFSIGNALED WIFSTOPPED WNOHANG WNOWAIT WSTOPPED WSTOPSIG WTERMSIG WUNTRACED"""
    ),
    "has tiling data of its own": _words("Conv3DBackpropFilter Conv3DBackpropInput WelfordFinalize"),
}


def is_taken_entry(name: str) -> bool:
    return name in _ENTRIES or bool(_ENTRY_TYPES.fullmatch(name))


def is_taken_class(name: str) -> bool:
    return name in _KERNEL_CLASSES


def why_type_is_taken(name: str) -> str:
    """Completes "a name that ...". Empty if it is free."""
    return next((reason for reason, names in _TYPES.items() if name in names), "")
