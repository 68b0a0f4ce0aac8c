// Dtypes, formats and shapes as text.
#include "op_common/log/log.h"

namespace opgen_model::helpers {

namespace {

// Each by its code.
const char* const DTYPES[] = {"DT_FLOAT", "DT_FLOAT16", "DT_INT8", "DT_INT32", "DT_UINT8", "UNDEFINED", "DT_INT16",
    "DT_UINT16", "DT_UINT32", "DT_INT64", "DT_UINT64", "DT_DOUBLE", "DT_BOOL", "DT_STRING", "DT_DUAL_SUB_INT8",
    "DT_DUAL_SUB_UINT8", "DT_COMPLEX64", "DT_COMPLEX128", "DT_QINT8", "DT_QINT16", "DT_QINT32", "DT_QUINT8",
    "DT_QUINT16", "DT_RESOURCE", "DT_STRING_REF", "DT_DUAL", "DT_VARIANT", "DT_BFLOAT16", "DT_UNDEFINED", "DT_INT4",
    "DT_UINT1", "DT_INT2", "DT_UINT2", "DT_COMPLEX32", "DT_HIFLOAT8", "DT_FLOAT8_E5M2", "DT_FLOAT8_E4M3FN",
    "DT_FLOAT8_E8M0", "DT_FLOAT6_E3M2", "DT_FLOAT6_E2M3", "DT_FLOAT4_E2M1", "DT_FLOAT4_E1M2"};

#define OPGEN_NAMED(name) {ge::FORMAT_##name, #name}
const struct {
    ge::Format format;
    const char* name;
} FORMATS[] = {OPGEN_NAMED(NCHW), OPGEN_NAMED(NHWC), OPGEN_NAMED(ND), OPGEN_NAMED(NC1HWC0), OPGEN_NAMED(FRACTAL_Z),
    OPGEN_NAMED(CHWN), OPGEN_NAMED(HWCN), OPGEN_NAMED(NDHWC), OPGEN_NAMED(FRACTAL_NZ), OPGEN_NAMED(NCDHW),
    OPGEN_NAMED(DHWCN), OPGEN_NAMED(NDC1HWC0), OPGEN_NAMED(FRACTAL_Z_3D), OPGEN_NAMED(NC), OPGEN_NAMED(NCL)};

} // namespace

const char* NameOf(ge::DataType type) { return type < ge::DT_MAX ? DTYPES[type] : "UNDEFINED"; }

const char* NameOf(ge::Format format)
{
    for (const auto& each : FORMATS) {
        if (each.format == format) {
            return each.name;
        }
    }
    return "RESERVED";
}

ge::DataType DataTypeNamed(const std::string& name)
{
    for (int code = 0; code < ge::DT_MAX; ++code) {
        if (name == DTYPES[code]) {
            return static_cast<ge::DataType>(code);
        }
    }
    return ge::DT_UNDEFINED;
}

ge::Format FormatNamed(const std::string& name)
{
    for (const auto& each : FORMATS) {
        if (name == each.name) {
            return each.format;
        }
    }
    return ge::FORMAT_RESERVED;
}

std::string ToString(ge::DataType type) { return NameOf(type); }
std::string ToString(ge::Format format) { return NameOf(format); }

std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        text += (i == 0 ? "" : ", ") + std::to_string(shape[i]);
    }
    return "[" + text + "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes)
{
    std::string text;
    for (const gert::Shape* shape : shapes) {
        text += (text.empty() ? "" : ", ") + ToString(*shape);
    }
    return "[" + text + "]";
}

} // namespace opgen_model::helpers
