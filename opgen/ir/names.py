"""Names that the toolkit's build cannot take. It turns them into C++ and Python identifiers."""

from __future__ import annotations

import keyword
import re
from collections.abc import Sequence

from opgen.base.text import lookalike_hint
from opgen.hardware import snake_case
from opgen.ir.reserved_words import is_taken_class, is_taken_entry, why_type_is_taken

MAX_NAME_LENGTH = 64

CPP_KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t class compl const
    const_cast constexpr continue decltype default delete do double dynamic_cast else enum explicit export extern false
    float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t
    while xor xor_eq""".split()  # noqa: SIM905
)
_BUILD_VARIABLES = frozenset(
    """arg ascendc_src_dir ascendc_src_dir_ex ascendc_src_file attr bisheng bisheng_path code_channel
    compile_op custom_all_compile_options custom_all_compile_options_soc custom_compile_options
    custom_compile_options_soc get_code_channel get_current_build_config get_dtype_fmt_options get_kernel_source
    impl_mode isinstance kernel_name op_info op_type options origin_func_name os result shutil soc_short
    soc_version src tikcpp_path""".split()  # noqa: SIM905
)
# The Python function that compiles a kernel takes each attribute as a parameter, which would hide one of these.
ADAPTER_GLOBALS = frozenset(
    """AscendCLogLevel CommonUtility OpInfo PYF_PATH check_op_cap get_shortsoc_compile_option get_soc_spec
    get_src_file_from_dict json len list locals re tuple""".split()  # noqa: SIM905
)
# What the body of an aclnn function declares or uses, and the compiler's own words.
_ACLNN_VARIABLE = re.compile(
    r"""aclInExecutor | aclOpExecutor | acl(Tensor|TensorList|(Bool|Float|Int)Array) | aclnnStatus | attrDesc | dfxId
    | executorSpace | inContWorkspaceSize | inUnContTensors | inputDesc | kNnopbase(Bool|Float|Int|String)
    | nnopExecutor | opType | outputDesc | soc(Name|Support)List(Len)? | strlen | supportList | tilingId | timeStamp
    | tmp\d+ | viewcopyExecutor | viewcopyWsSize | errno | linux | typeof | unix""",
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


def camel_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))


def operator_problem(name: str) -> tuple[str, str] | None:
    """A message and a hint, if an operator cannot have this name."""
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]*", name) or len(name) > MAX_NAME_LENGTH:
        better = camel_case(name)
        hint = f"Did you mean '{better}'?" if better[:1].isalpha() and len(better) <= MAX_NAME_LENGTH else ""
        rule = f"a capital, then letters and digits, {MAX_NAME_LENGTH} at most"
        return f"'{name[:80]}' is not an operator type: that is {rule}", lookalike_hint(name) or hint
    if reason := why_type_is_taken(name):
        return f"the toolkit cannot build an operator named '{name}', a name that {reason}", f"Try '{name}Custom'"
    return None


def entry_name(op: str) -> str:
    """The kernel's entry function has the operator's name in snake form, unless that word is taken."""
    name = snake_case(op)
    return f"{name}_kernel" if name in CPP_KEYWORDS or keyword.iskeyword(name) or is_taken_entry(name) else name


def kernel_class_name(op: str) -> str:
    return f"Kernel{op}Op" if is_taken_class(f"Kernel{op}") else f"Kernel{op}"


def parameter_problem(name: str, role: str) -> tuple[str, str] | None:
    """A message and a hint, if an `input`, `output` or `attribute` cannot have this name."""
    if not _IDENTIFIER.fullmatch(name) or name.endswith("_") or "__" in name or len(name) > MAX_NAME_LENGTH:
        rule = f"a letter, then letters, digits and single underscores inside, {MAX_NAME_LENGTH} at most"
        return f"'{name[:80]}' cannot name an {role}: a name is {rule}", lookalike_hint(name)
    if role == "attribute" and (keyword.iskeyword(name) or name in _BUILD_VARIABLES):
        reason = "makes it a Python variable" if keyword.iskeyword(name) else "uses that name itself"
        return f"'{name}' cannot name an attribute: the toolkit's build {reason}", f"Try '{name}_value'"
    return None


def aclnn_name(name: str) -> str:
    return name[0].lower() + re.sub(r"_(.)", lambda found: found[1].upper(), name[1:])


def is_aclnn_variable(name: str) -> bool:
    return bool(_ACLNN_VARIABLE.fullmatch(name))


def aclnn_problem(parameters: Sequence[str]) -> str:
    """Why a C++ function cannot have these parameters beside aclnn's own. Empty if it can."""
    for index, name in enumerate(parameters):
        if name in CPP_KEYWORDS:
            return f"aclnn would name a parameter '{name}', which is a C++ keyword"
        if name in (*parameters[:index], "workspaceSize", "executor"):
            return f"aclnn would name two parameters '{name}'"
    return ""
