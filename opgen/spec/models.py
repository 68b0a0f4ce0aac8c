"""The structure of a spec. From these models pydantic checks it, and gives editors its JSON Schema."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema, WithJsonSchema
from pydantic.json_schema import JsonSchemaValue

from opgen.base.signature import ATTR_TYPES
from opgen.hardware import DEFAULT_FAMILY, DTYPES, FAMILIES

CALLERS = ("tensorflow", "onnx", "aclnn", "pytorch")
FILTER_KEYS = ("dtypes", "formats")  # in the order of a Row
FLAGS = {
    "dynamic_compile_static": "DynamicCompileStaticFlag",
    "dynamic_format": "DynamicFormatFlag",
    "dynamic_rank_support": "DynamicRankSupportFlag",
    "dynamic_shape_support": "DynamicShapeSupportFlag",
    "need_check_support": "NeedCheckSupportFlag",
    "precision_reduce": "PrecisionReduceFlag",
}


def _object(properties: JsonSchemaValue) -> JsonSchemaValue:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _item_or_list(item: JsonSchemaValue, **limits: int) -> JsonSchemaValue:
    return {"anyOf": [item, {"type": "array", "items": item, **limits}]}


def _names(*examples: str) -> JsonSchemaValue:
    return _item_or_list({"type": "string", "examples": list(examples)}, minItems=1)


def _flag_or(*words: str) -> WithJsonSchema:
    return WithJsonSchema({"enum": [True, False, *words]})


def _shorthand(key: str) -> Callable[[object], object]:
    """A mapping may be written as the value of its main key."""
    return lambda value: value if isinstance(value, dict) else {} if value is None else {key: value}


def _also_allows(schema: JsonSchemaValue) -> GetPydanticSchema:
    return GetPydanticSchema(get_pydantic_json_schema=lambda checks, handler: {"anyOf": [schema, handler(checks)]})


_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_SHAPE = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": ["string", "integer"]}}]}
_ENDS = {"type": "array", "items": {"type": ["string", "number"]}, "minItems": 2, "maxItems": 2}
Names = Annotated[list[str], Field(min_length=1), _ONE_OR_MANY]
Dtypes = Annotated[Names, WithJsonSchema(_names(*DTYPES))]
Formats = Annotated[Names, WithJsonSchema(_names("ND", "NCHW", "NHWC"))]
Chips = Annotated[Names, WithJsonSchema(_names(*FAMILIES))]
Callers = Annotated[list[str], _ONE_OR_MANY, WithJsonSchema(_names(*CALLERS))]
ShapeText = Annotated[Any, WithJsonSchema(_SHAPE)]
Ends = Annotated[Any, WithJsonSchema(_ENDS)]

# These are read from the document, in dispatch.py.
_TEXT = {"type": "string"}
_FILTERS = {key: {"type": "object", "additionalProperties": {"type": ["string", "array"]}} for key in FILTER_KEYS}
_CONFIG = _object({**{key: {"type": "boolean"} for key in FLAGS}, **_FILTERS, "extend": {"type": "object"}})
_DEMAND = {"anyOf": [_TEXT, _object({"require": _TEXT, "reason": _TEXT})]}
Demands = Annotated[Any, WithJsonSchema(_item_or_list(_DEMAND))]
Selections = Annotated[Any, WithJsonSchema(_item_or_list(_object({"when": _TEXT, **_FILTERS})))]
Configs = Annotated[Any, WithJsonSchema({"type": "object", "additionalProperties": _CONFIG})]
Size = Annotated[Any, WithJsonSchema({"type": ["string", "integer"]})]
Sizes = Annotated[Any, WithJsonSchema({"type": "object", "additionalProperties": {"type": ["string", "integer"]}})]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


class TensorModel(Section):
    dtype: Dtypes = Field(
        description="A dtype, a type variable, or a list that pairs by position across tensors. "
        "On an output also same(x), promote(a, b) or attr(name)."
    )
    format: Formats = Field(["ND"], description="A format, or a list that pairs by position across tensors.")
    unknown_format: Formats = Field([], description="The format for unknown shapes. Default: `format`.")
    shape: ShapeText = Field(
        None,
        description="A rule such as same(x) or reduce(x, axes), or dims such as [N, 2 * C]. "
        "In [..., H, D], `...` is any leading dims, the same wherever it is written.",
    )
    optional: bool = Field(False, description="Whether a caller may leave it out.")
    is_list: bool = Field(False, alias="list", description="Whether it is a list of tensors.")
    value_depend: Annotated[str, _ANY_CASE, _flag_or("required", "optional", "tiling")] = Field(
        "", description="On an input: the host reads its value."
    )
    values: Ends = Field(None, description="On an input: the range of its data, ends included, such as [0, V - 1].")


class AttrModel(Section):
    type: str = Field(json_schema_extra={"enum": list(ATTR_TYPES)})
    default: Any = Field(None, description="Without a default the attribute is required.")
    choices: list[Any] = Field([], description="The only values that are accepted.")


TensorEntry = Annotated[TensorModel, BeforeValidator(_shorthand("dtype")), _also_allows(_names(*DTYPES))]
AttrEntry = Annotated[AttrModel, BeforeValidator(_shorthand("type")), _also_allows({"enum": list(ATTR_TYPES)})]


class SpecModel(Section):
    op: str = Field(description="The operator type, in CamelCase.")
    description: str = Field("", description="Free text.")
    renamed_from: str | None = Field(None, description="The operator's former name.")
    soc: Chips = Field([DEFAULT_FAMILY.name], description="One chip or a list.")
    types: dict[str, Dtypes] = Field({}, description="Type variables. Several give every combination.")
    inputs: dict[str, TensorEntry] = Field({}, description="In order.")
    outputs: dict[str, TensorEntry] = Field({}, description="In order. One that is named as an input overwrites it.")
    attrs: dict[str, AttrEntry] = Field({}, description="In order.")
    compute: str | None = Field(None, description="Lines of `name = expression`. Without it the kernel is a skeleton.")
    schedule: Annotated[str | None, _ANY_CASE] = Field(
        None, description="How the kernel cuts up its work: `auto` (the default), or a schedule's name to pin it."
    )
    unknown_dims: Annotated[Literal["keep", "resolve"], _ANY_CASE] = Field(
        "keep", description="What -1 broadcast against 3 gives: -1 (keep) or 3 (resolve)."
    )
    empty_axes: Annotated[Literal["all", "none"], _ANY_CASE] = Field(
        "all", description="Which axes a reduction over [] covers."
    )
    callers: Callers = Field([], description="What to write code for that calls the operator.")
    gradient: str | None = Field(None, description="The operator of the same project that gives PyTorch the gradient.")
    task: str | None = Field(
        None, description="The task of cann-bench that it does, such as softmax or strided_slice(begin_mask=1)."
    )
    support: Demands = Field(None, description="Conditions that a call must meet, such as x.shape[-1] % 16 == 0.")
    select: Selections = Field(
        None, description="Rules for the dtypes and formats to offer. The first that holds wins."
    )
    workspace: Size = Field(None, description="The bytes of workspace that a skeleton's kernel gets.")
    work_buffers: Sizes = Field(
        None, description="A skeleton's UB buffers: how many for a `tile` and a `result`, and any other by its length."
    )
    config: Configs = Field(None, description="Flags, dtypes and formats for a chip, or for `all`.")
    legacy: Annotated[str, _ANY_CASE, _flag_or("typed", "common")] = Field(
        "", description="Also write a REG_OP prototype, with IMPLEMT_INFERFUNC (typed) or IMPLEMT_COMMON_INFERFUNC."
    )


def json_schema() -> JsonSchemaValue:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **SpecModel.model_json_schema(),
        "title": "opgen spec",
        "description": "One Ascend C operator.",
    }
