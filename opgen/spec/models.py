"""The structure of a spec. The same models check it and give editors its JSON Schema."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetJsonSchemaHandler, WithJsonSchema

from opgen.hardware import DTYPES
from opgen.signature import ATTR_TYPES


def _one_or_many(examples: list[str]) -> tuple[BeforeValidator, WithJsonSchema]:
    item = {"type": "string", "examples": examples}
    return (
        BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
        WithJsonSchema({"anyOf": [item, {"type": "array", "items": item, "minItems": 1}]}),
    )


def _shorthand(key: str) -> Callable[[Any], Any]:
    return lambda value: value if isinstance(value, dict) else {} if value is None else {key: value}


class _OrShorthand:
    """Tells the schema that a mapping may be written as the value of its main key."""

    def __init__(self, shorthand: dict[str, Any]) -> None:
        self._shorthand = shorthand

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [self._shorthand, handler(schema)]}


_LOWER = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_DTYPES = _one_or_many(list(DTYPES))
_FORMATS = _one_or_many(["ND", "NCHW", "NHWC"])
_CHIPS = _one_or_many(["ascend910b", "ascend910_93", "ascend310b", "ascend310p", "ascend950"])
Dtypes = Annotated[list[str], Field(min_length=1), _DTYPES[0], _DTYPES[1]]
Formats = Annotated[list[str], Field(min_length=1), _FORMATS[0], _FORMATS[1]]
Chips = Annotated[list[str], Field(min_length=1), _CHIPS[0], _CHIPS[1]]
CALLERS = ("tensorflow", "onnx", "aclnn", "pytorch")
_CALLERS = _one_or_many(list(CALLERS))
Callers = Annotated[list[str], _CALLERS[0], _CALLERS[1]]
ShapeText = Annotated[
    Any, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": ["string", "integer"]}}]})
]

FILTER_KEYS = ("dtypes", "formats")  # in the order of a Row
FLAGS = {
    "dynamic_compile_static": "DynamicCompileStaticFlag",
    "dynamic_format": "DynamicFormatFlag",
    "dynamic_rank_support": "DynamicRankSupportFlag",
    "dynamic_shape_support": "DynamicShapeSupportFlag",
    "need_check_support": "NeedCheckSupportFlag",
    "precision_reduce": "PrecisionReduceFlag",
}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _item_or_list(item: dict[str, Any]) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [item, {"type": "array", "items": item}]})


# These are read from the document, in dispatch.py.
_TEXT = {"type": "string"}
_FILTERS = {key: {"type": "object", "additionalProperties": {"type": ["string", "array"]}} for key in FILTER_KEYS}
_CONFIG = _object({**{key: {"type": "boolean"} for key in FLAGS}, **_FILTERS, "extend": {"type": "object"}})
Demands = Annotated[Any, _item_or_list({"anyOf": [_TEXT, _object({"require": _TEXT, "reason": _TEXT})]})]
Selections = Annotated[Any, _item_or_list(_object({"when": _TEXT, **_FILTERS}))]
Configs = Annotated[Any, WithJsonSchema({"type": "object", "additionalProperties": _CONFIG})]
Size = Annotated[Any, WithJsonSchema({"type": ["string", "integer"]})]


def _words(*words: str) -> WithJsonSchema:
    return WithJsonSchema({"enum": [True, False, *words]})


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class TensorModel(_Model):
    dtype: Dtypes = Field(
        description="A dtype, a type variable, or a list that pairs by position across tensors. "
        "On an output also same(x), promote(a, b) or attr(name)."
    )
    format: Formats = Field(["ND"], description="A format, or a list that pairs by position across tensors.")
    unknown_format: Formats = Field([], description="The format for unknown shapes. Default: `format`.")
    shape: ShapeText = Field(None, description="A rule such as same(x) or reduce(x, axes), or dims such as [N, 2 * C].")
    optional: bool = Field(False, description="Whether a caller may leave it out.")
    is_list: bool = Field(False, alias="list", description="Whether it is a list of tensors.")
    value_depend: Annotated[str, _LOWER, _words("required", "optional", "tiling")] = Field(
        "", description="On an input: the host reads its value."
    )


class AttrModel(_Model):
    type: str = Field(json_schema_extra={"enum": list(ATTR_TYPES)})
    default: Any = Field(None, description="Without a default the attribute is required.")
    choices: list[Any] = Field([], description="The only values that are accepted.")


TensorEntry = Annotated[TensorModel, BeforeValidator(_shorthand("dtype")), _OrShorthand(_DTYPES[1].json_schema or {})]
AttrEntry = Annotated[AttrModel, BeforeValidator(_shorthand("type")), _OrShorthand({"enum": list(ATTR_TYPES)})]


class SpecModel(_Model):
    """One Ascend C operator."""

    model_config = ConfigDict(title="opgen spec")

    op: str = Field(description="The operator type, in CamelCase.")
    description: str = Field("", description="Free text.")
    renamed_from: str | None = Field(None, description="The operator's former name.")
    soc: Chips = Field(["ascend910b"], description="One chip or a list.")
    types: dict[str, Dtypes] = Field({}, description="Type variables. Several give every combination.")
    inputs: dict[str, TensorEntry] = Field({}, description="In order.")
    outputs: dict[str, TensorEntry] = Field({}, description="In order. One that is named as an input overwrites it.")
    attrs: dict[str, AttrEntry] = Field({}, description="In order.")
    compute: str | None = Field(None, description="Lines of `name = expression`. Without it the kernel is a skeleton.")
    unknown_dims: Annotated[Literal["keep", "resolve"], _LOWER] = Field(
        "keep", description="What -1 broadcast against 3 gives: -1 (keep) or 3 (resolve)."
    )
    empty_axes: Annotated[Literal["all", "none"], _LOWER] = Field(
        "all", description="Which axes a reduction over [] covers."
    )
    callers: Callers = Field([], description="What to write code for that calls the operator.")
    support: Demands = Field(None, description="Conditions that a call must meet, such as x.shape[-1] % 16 == 0.")
    select: Selections = Field(
        None, description="Rules for the dtypes and formats to offer. The first that holds wins."
    )
    workspace: Size = Field(None, description="The bytes of workspace that a skeleton's kernel gets.")
    config: Configs = Field(None, description="Flags, dtypes and formats for a chip, or for `all`.")
    legacy: Annotated[str, _LOWER, _words("typed", "common")] = Field(
        "", description="Also write a REG_OP prototype, with IMPLEMT_INFERFUNC (typed) or IMPLEMT_COMMON_INFERFUNC."
    )


def keys_of(model: type[BaseModel]) -> list[str]:
    return [info.alias or name for name, info in model.model_fields.items()]


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **SpecModel.model_json_schema()}
