"""The structure of a spec. From these models pydantic checks it, and gives editors its JSON Schema."""

import functools
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from opgen.base.signature import ATTR_TYPES
from opgen.hardware import DTYPES
from opgen.spec.written import Schema, Written, fields_by_key

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def _one_or_many(examples: list[str], *, filled: bool = True) -> Written:
    item = {"type": "string", "examples": examples}
    schema = {"anyOf": [item, {"type": "array", "items": item, "minItems": 1}]}
    return Written(lambda value: [value] if isinstance(value, str) else value, filled=filled, schema=schema)


def _shorthand(key: str) -> Callable[[Any], Any]:
    """A mapping may be written as the value of its main key."""
    return lambda value: value if isinstance(value, dict) else {} if value is None else {key: value}


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


CALLERS = ("tensorflow", "onnx", "aclnn", "pytorch")
_DTYPES = _one_or_many(list(DTYPES))
_SHAPE = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": ["string", "integer"]}}]}
Dtypes = Annotated[list[str], _DTYPES]
Formats = Annotated[list[str], _one_or_many(["ND", "NCHW", "NHWC"])]
Chips = Annotated[list[str], _one_or_many(["ascend910b", "ascend910_93", "ascend310b", "ascend310p", "ascend950"])]
Callers = Annotated[list[str], _one_or_many(list(CALLERS), filled=False)]
ShapeText = Annotated[Any, Written(schema=_SHAPE)]
Ends = Annotated[
    Any, Written(schema={"type": "array", "items": {"type": ["string", "number"]}, "minItems": 2, "maxItems": 2})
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


def _item_or_list(item: dict[str, Any]) -> Written:
    return Written(schema={"anyOf": [item, {"type": "array", "items": item}]})


# These are read from the document, in dispatch.py.
_TEXT = {"type": "string"}
_FILTERS = {key: {"type": "object", "additionalProperties": {"type": ["string", "array"]}} for key in FILTER_KEYS}
_CONFIG = _object({**{key: {"type": "boolean"} for key in FLAGS}, **_FILTERS, "extend": {"type": "object"}})
Demands = Annotated[Any, _item_or_list({"anyOf": [_TEXT, _object({"require": _TEXT, "reason": _TEXT})]})]
Selections = Annotated[Any, _item_or_list(_object({"when": _TEXT, **_FILTERS}))]
Configs = Annotated[Any, Written(schema={"type": "object", "additionalProperties": _CONFIG})]
Size = Annotated[Any, Written(schema={"type": ["string", "integer"]})]


def _words(*words: str) -> Written:
    return Written(_lower, schema={"enum": [True, False, *words]})


def _key(default: Any = MISSING, **options: Any) -> Any:
    """The options are those of pydantic's `Field`."""
    if isinstance(default, list | dict):
        options["json_schema_extra"] = {"default": default}
        return field(default_factory=lambda: default, metadata=options)
    return field(default=default, metadata=options)


class _Model:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}


@dataclass(frozen=True)
class TensorModel(_Model):
    dtype: Dtypes = _key(
        description="A dtype, a type variable, or a list that pairs by position across tensors. "
        "On an output also same(x), promote(a, b) or attr(name)."
    )
    format: Formats = _key(["ND"], description="A format, or a list that pairs by position across tensors.")
    unknown_format: Formats = _key([], description="The format for unknown shapes. Default: `format`.")
    shape: ShapeText = _key(None, description="A rule such as same(x) or reduce(x, axes), or dims such as [N, 2 * C].")
    optional: bool = _key(False, description="Whether a caller may leave it out.")
    is_list: bool = _key(False, alias="list", description="Whether it is a list of tensors.")
    value_depend: Annotated[str, _words("required", "optional", "tiling")] = _key(
        "", description="On an input: the host reads its value."
    )
    values: Ends = _key(None, description="On an input: the range of its data, ends included, such as [0, V - 1].")


@dataclass(frozen=True)
class AttrModel(_Model):
    type: str = _key(json_schema_extra={"enum": list(ATTR_TYPES)})
    default: Any = _key(None, description="Without a default the attribute is required.")
    choices: list[Any] = _key([], description="The only values that are accepted.")


TensorEntry = Annotated[TensorModel, Written(_shorthand("dtype"), shorthand=_DTYPES.schema)]
AttrEntry = Annotated[AttrModel, Written(_shorthand("type"), shorthand={"enum": list(ATTR_TYPES)})]


@dataclass(frozen=True)
class SpecModel(_Model):
    op: str = _key(description="The operator type, in CamelCase.")
    description: str = _key("", description="Free text.")
    renamed_from: str | None = _key(None, description="The operator's former name.")
    soc: Chips = _key(["ascend910b"], description="One chip or a list.")
    types: dict[str, Dtypes] = _key({}, description="Type variables. Several give every combination.")
    inputs: dict[str, TensorEntry] = _key({}, description="In order.")
    outputs: dict[str, TensorEntry] = _key({}, description="In order. One that is named as an input overwrites it.")
    attrs: dict[str, AttrEntry] = _key({}, description="In order.")
    compute: str | None = _key(None, description="Lines of `name = expression`. Without it the kernel is a skeleton.")
    unknown_dims: Annotated[Literal["keep", "resolve"], Written(_lower)] = _key(
        "keep", description="What -1 broadcast against 3 gives: -1 (keep) or 3 (resolve)."
    )
    empty_axes: Annotated[Literal["all", "none"], Written(_lower)] = _key(
        "all", description="Which axes a reduction over [] covers."
    )
    callers: Callers = _key([], description="What to write code for that calls the operator.")
    support: Demands = _key(None, description="Conditions that a call must meet, such as x.shape[-1] % 16 == 0.")
    select: Selections = _key(None, description="Rules for the dtypes and formats to offer. The first that holds wins.")
    workspace: Size = _key(None, description="The bytes of workspace that a skeleton's kernel gets.")
    config: Configs = _key(None, description="Flags, dtypes and formats for a chip, or for `all`.")
    legacy: Annotated[str, _words("typed", "common")] = _key(
        "", description="Also write a REG_OP prototype, with IMPLEMT_INFERFUNC (typed) or IMPLEMT_COMMON_INFERFUNC."
    )

    @property
    def model_fields_set(self) -> set[str]:
        """The keys that do not hold their default object. A list that the spec gives never is that object."""
        defaults = SpecModel(self.op)
        return {name for name, value in vars(self).items() if value is not getattr(defaults, name)}


def keys_of(model: type) -> list[str]:
    return list(fields_by_key(model))


@functools.cache
def spec_adapter() -> "TypeAdapter[SpecModel]":
    from pydantic import TypeAdapter

    return TypeAdapter(SpecModel)


def json_schema() -> Schema:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **spec_adapter().json_schema(),
        "title": "opgen spec",
        "description": "One Ascend C operator.",
    }
