#pragma once

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace opgen_model {
namespace helpers {
const char* NameOf(ge::DataType type);
const char* NameOf(ge::Format format);
ge::DataType DataTypeNamed(const std::string& name);
ge::Format FormatNamed(const std::string& name);
} // namespace helpers
} // namespace opgen_model

namespace ge {

inline const char* GetFormatName(Format format) { return opgen_model::helpers::NameOf(format); }

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType type, uint32_t& length)
    {
        const int size = GetSizeByDataType(type);
        length = size > 0 ? static_cast<uint32_t>(size) : length;
        return size > 0;
    }
    static std::string DataTypeToSerialString(DataType type) { return opgen_model::helpers::NameOf(type); }
    static std::string FormatToSerialString(Format format) { return opgen_model::helpers::NameOf(format); }
    static AscendString DataTypeToAscendString(DataType type) { return opgen_model::helpers::NameOf(type); }
    static AscendString FormatToAscendString(Format format) { return opgen_model::helpers::NameOf(format); }
    static DataType SerialStringToDataType(const std::string& name)
    {
        return opgen_model::helpers::DataTypeNamed(name);
    }
    static Format SerialStringToFormat(const std::string& name) { return opgen_model::helpers::FormatNamed(name); }
};

} // namespace ge
